import { common } from '../mavlink/dialect.js';
import type { Notice } from '../../schema/records.js';
import { record, type Step } from '../step.js';
import { TEXT_PREFIX } from './routing.js';
import { mayCommand, send } from './wire.js';

const { CRITICAL, WARNING, INFO } = common.MavSeverity;
const SEVERITIES: Record<Notice['severity'], number> = { critical: CRITICAL, warning: WARNING, info: INFO };

const headline = (message: string) => message.replace(/;.*/, '');

/** A STATUSTEXT holds 50 bytes, and the rest is cut. */
export function sendText(step: Step, link: string, severity: Notice['severity'], text: string): void {
  const prefix = mayCommand(step) ? TEXT_PREFIX : `${TEXT_PREFIX} monitor`;
  // MAVProxy shows no text but the autopilot's own. ArduPilot forwards none that comes under its ids.
  const componentId = step.links.operator.includes(link)
    ? step.state.vehicle?.identity.componentId
    : undefined;
  const fields = { severity: SEVERITIES[severity], text: `${prefix}: ${text}` };
  send(step, link, common.StatusText, fields, { componentId: componentId ?? step.config.component_id });
}

/** For the log and the record. */
export function notify(step: Step, severity: Notice['severity'], code: string, message: string): void {
  record(step, { topic: '/notices', message: { severity, code, message } });
}

/** Also tells operators, in the words before the message's first semicolon. */
export function tellOperators(step: Step, severity: Notice['severity'], code: string, message: string): void {
  notify(step, severity, code, message);
  // Most ground stations are on the autopilot's own radio, and it forwards the text to them.
  const relays = step.state.vehicle && mayCommand(step) ? step.links.autopilot : [];
  for (const link of [...step.links.operator, ...relays]) sendText(step, link, severity, headline(message));
}

/** Also tells operators and agents. */
export function announce(step: Step, severity: Notice['severity'], code: string, message: string): void {
  tellOperators(step, severity, code, message);
  for (const link of step.links.agent) sendText(step, link, severity, headline(message));
}
