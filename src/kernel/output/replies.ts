// Answers to frames that the autopilot never sees.
import { MESSAGE_CLASSES } from '../mavlink/class-table.js';
import { decode } from '../mavlink/codec.js';
import { common, MESSAGES, RESULT } from '../mavlink/dialect.js';
import type { Request } from '../mavlink/request.js';
import type { Reason } from '../../schema/flow.js';
import type { Refusal } from '../gate/gate.js';
import type { ReplyAddress } from '../control/pending.js';
import { inWords } from '../supervisor/signals.js';
import { WAYS_TO_END_A_LATCH } from '../supervisor/view.js';
import { notify, sendText } from './notices.js';
import { isDue, type Step } from '../step.js';
import { send } from './wire.js';

const REPEAT_S = 2;
/** Each fits in a STATUSTEXT. */
const WAYS_IN_SHORT = ['a human must Resume (baudguard resume)', 'or switch to Guided or Offboard'];

export function replyAddress(step: Step, link: string, { frame, command }: Request): ReplyAddress {
  const addressee = command?.targetComponent ?? 0;
  return {
    link,
    // ArduPilot acknowledges SET_MODE under its message id, and clients know that.
    command: command?.id ?? frame.messageId,
    targetSystem: frame.systemId,
    targetComponent: frame.componentId,
    fromComponent: addressee === 0 ? autopilotComponent(step) : addressee,
  };
}

function autopilotComponent({ state }: Step): number {
  return state.vehicle?.identity.componentId ?? 1;
}

/** Clients match an acknowledgement by its source, so it comes from the component that they addressed. */
export function acknowledge(
  step: Step,
  { link, fromComponent, ...fields }: ReplyAddress,
  result: number,
): void {
  send(step, link, common.CommandAck, { ...fields, result }, { componentId: fromComponent });
}

function denyMissionWrite(step: Step, link: string, { frame }: Request): void {
  const { missionType } = decode(MESSAGES.get(frame.messageId) as typeof common.MissionCount, frame);
  const target = { targetSystem: frame.systemId, targetComponent: frame.componentId };
  const fields = { ...target, missionType, type: common.MavMissionResult.DENIED };
  send(step, link, common.MissionAck, fields, { componentId: autopilotComponent(step) });
}

/** Answers at once where the protocol has a "no". */
function deny(step: Step, link: string, request: Request, isTemporary: boolean): void {
  const { messageId } = request.frame;
  if (request.command || messageId === common.SetMode.MSG_ID) {
    const result = isTemporary ? RESULT.TEMPORARILY_REJECTED : RESULT.DENIED;
    acknowledge(step, replyAddress(step, link, request), result);
  } else if (MESSAGE_CLASSES.get(messageId) === 'mission_upload') {
    denyMissionWrite(step, link, request);
  }
}

/** Denies a frame that the gate refused, and says why at a limited rate. */
export function explainRefusal(step: Step, link: string, request: Request, refusal: Refusal): void {
  deny(step, link, request, refusal !== 'never_allowed' && refusal !== 'other_vehicle');
  if (!isDue(step, `refused ${link} ${refusal}`, REPEAT_S)) return;
  const why = refusal === 'not_ready' ? `not ready, ${step.state.notReady ?? 'starting'}` : inWords(refusal);
  sendText(step, link, 'warning', refusal === 'not_ready' ? why : `refused, ${why}`);
  const ways = refusal === 'latched' ? WAYS_IN_SHORT : refusal === 'killed' ? WAYS_IN_SHORT.slice(0, 1) : [];
  for (const text of ways) sendText(step, link, 'info', text);
  const remedy = refusal === 'latched' ? `; ${WAYS_TO_END_A_LATCH}` : '';
  notify(step, 'warning', 'refused', `refused ${request.name} from ${link}: ${why}${remedy}`);
}

/** The same for a contract. A STATUSTEXT has room for the rule alone, so the rest goes to the log. */
export function explainFinding(step: Step, link: string, request: Request, finding: Reason): void {
  const { code, rule = inWords(code), message } = finding;
  deny(step, link, request, code === 'vehicle_busy');
  if (!isDue(step, `refused ${link} ${rule}`, REPEAT_S)) return;
  sendText(step, link, 'warning', `refused, ${rule}`);
  notify(step, 'warning', 'refused', `refused ${request.name} from ${link}: ${message}`);
}
