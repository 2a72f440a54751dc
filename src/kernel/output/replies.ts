// Answers to frames that the autopilot never sees.
import { MESSAGE_CLASSES } from '../mavlink/class-table.js';
import { decode } from '../mavlink/codec.js';
import { common, MESSAGES, RESULT } from '../mavlink/dialect.js';
import { isFtpReply, nakOf } from '../mavlink/ftp.js';
import { addressOf, type Request } from '../mavlink/request.js';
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

/** The refusals that asking again will not change. */
const FINAL_RESULTS: Partial<Record<Refusal, number>> = {
  never_allowed: RESULT.DENIED,
  other_vehicle: RESULT.DENIED,
  borrowed_ids: RESULT.DENIED,
  unsupported_command: RESULT.UNSUPPORTED,
  unknown_field_value: RESULT.DENIED,
  forced_arming: RESULT.DENIED,
  forced_disarming: RESULT.DENIED,
  not_a_known_mode: RESULT.DENIED,
  guard_needs_the_stream: RESULT.DENIED,
  too_much_telemetry: RESULT.DENIED,
};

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

function denyFileRequest(step: Step, link: string, { frame }: Request): void {
  const fields = { targetSystem: frame.systemId, targetComponent: frame.componentId, payload: nakOf(frame) };
  const addressee = addressOf(frame)?.component ?? 0;
  const componentId = addressee === 0 ? autopilotComponent(step) : addressee;
  send(step, link, common.FileTransferProtocol, fields, { componentId });
}

/** Answers at once where the protocol has a "no". */
function deny(step: Step, link: string, request: Request, result: number): void {
  const { messageId } = request.frame;
  if (request.command || messageId === common.SetMode.MSG_ID) {
    acknowledge(step, replyAddress(step, link, request), result);
  } else if (MESSAGE_CLASSES.get(messageId) === 'mission_upload') {
    denyMissionWrite(step, link, request);
  } else if (messageId === common.FileTransferProtocol.MSG_ID && !isFtpReply(request.frame)) {
    denyFileRequest(step, link, request);
  }
}

/** Denies a frame that the gate refused, and says why at a limited rate. */
export function explainRefusal(step: Step, link: string, request: Request, refusal: Refusal): void {
  deny(step, link, request, FINAL_RESULTS[refusal] ?? RESULT.TEMPORARILY_REJECTED);
  if (!isDue(step, `refused ${link} ${refusal}`, REPEAT_S)) return;
  const why = refusal === 'not_ready' ? `not ready, ${step.state.notReady ?? 'starting'}` : inWords(refusal);
  sendText(step, link, 'warning', refusal === 'not_ready' ? why : `refused, ${why}`);
  const ways = refusal === 'latched' ? WAYS_IN_SHORT : refusal === 'killed' ? WAYS_IN_SHORT.slice(0, 1) : [];
  for (const text of ways) sendText(step, link, 'info', text);
  const remedy = refusal === 'latched' ? `; ${WAYS_TO_END_A_LATCH}` : '';
  notify(step, 'warning', 'refused', `refused ${request.name} from ${link}: ${why}${remedy}`);
}

/** Once for each link and kind of message. */
export function explainDrop(step: Step, link: string, { frame, name }: Request, why: string): void {
  const kind = MESSAGES.has(frame.messageId) ? name : 'unknown ids';
  if (isDue(step, `dropped ${link} ${kind}`, Infinity))
    notify(step, 'info', 'dropped', `${name} from ${link} is kept from the autopilot: ${inWords(why)}`);
}

/** Denies a frame that a contract refused. A STATUSTEXT has room for the rule alone, so the rest goes to the log. */
export function explainFinding(step: Step, link: string, request: Request, finding: Reason): void {
  const { code, rule = inWords(code), message } = finding;
  deny(step, link, request, code === 'vehicle_busy' ? RESULT.TEMPORARILY_REJECTED : RESULT.DENIED);
  if (!isDue(step, `refused ${link} ${rule}`, REPEAT_S)) return;
  sendText(step, link, 'warning', `refused, ${rule}`);
  notify(step, 'warning', 'refused', `refused ${request.name} from ${link}: ${message}`);
}
