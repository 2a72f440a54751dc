import { common } from '../mavlink/dialect.js';
import type { Notice } from '../schema/records.js';
import { record, type Step } from './step.js';
import { send } from './wire.js';

const { CRITICAL, WARNING, INFO } = common.MavSeverity;
const SEVERITIES: Record<Notice['severity'], number> = { critical: CRITICAL, warning: WARNING, info: INFO };

/** A STATUSTEXT holds 50 bytes, and the rest is cut. */
export function sendText(step: Step, link: string, severity: Notice['severity'], text: string): void {
  const prefix = step.config.monitor ? 'baudguard monitor' : 'baudguard';
  send(step, link, common.StatusText, { severity: SEVERITIES[severity], text: `${prefix}: ${text}` });
}

/** For the log and the record. */
export function notify(step: Step, severity: Notice['severity'], code: string, message: string): void {
  record(step, { topic: '/notices', message: { severity, code, message } });
}

/** Also tells operators and agents, in the words before the message's first semicolon. */
export function announce(step: Step, severity: Notice['severity'], code: string, message: string): void {
  notify(step, severity, code, message);
  const audience = [...step.links.operator, ...(step.config.monitor ? [] : step.links.agent)];
  for (const link of audience) sendText(step, link, severity, message.replace(/;.*/, ''));
}

export const inWords = (code: string): string => code.replaceAll('_', ' ');
