// Who is on which link, so that operators and companions reach each other as they would through a router.
import { REPORTS } from '../mavlink/class-table.js';
import { decode } from '../mavlink/codec.js';
import { common, minimal } from '../mavlink/dialect.js';
import { CHECKSUM_BYTES, type Frame, HEADER_BYTES } from '../mavlink/frame.js';
import { carriesFileData, FTP, ftpRequestIn, isFtpReply, SECRET_FILES } from '../mavlink/ftp.js';
import { addressOf, type Request } from '../mavlink/request.js';
import { SECRETS } from '../mavlink/secrets.js';
import type { Step } from '../step.js';

/** Each of the guard's texts begins with it. */
export const TEXT_PREFIX = 'baudguard';

const MAX_COMPONENTS = 32;
const MAX_RELAYED = 128;
const ECHO_S = 5;
/** For the rest of a burst to arrive. */
const FILE_CLOSES_S = 10;
/** ArduPilot's default MAV_GCS_SYSID. */
const GROUND_STATION_SYSTEM_ID = 255;
const GROUND_STATION_TYPE: number = minimal.MavType.GCS;
const { MavAutopilot, MavType } = minimal;
const [NO_AUTOPILOT, COMPANION_TYPES]: [number, number[]] = [
  MavAutopilot.INVALID,
  [MavType.ONBOARD_CONTROLLER, MavType.CAMERA, MavType.GIMBAL],
];

const idOf = (systemId: number, componentId: number) => systemId * 256 + componentId;

/** Call with each frame that may come from a component other than the autopilot. */
export function noteComponent({ state }: Step, link: string, { systemId, componentId }: Frame): void {
  const known = (state.routing.components[link] ??= []);
  const id = idOf(systemId, componentId);
  if (!known.includes(id) && known.push(id) > MAX_COMPONENTS) known.shift();
}

/** The components of one system that have been heard on a link. */
export function componentsOn({ state }: Step, link: string, systemId: number): number[] {
  return (state.routing.components[link] ?? []).flatMap((id) => (id >> 8 === systemId ? id & 0xff : []));
}

function isUnderGuardsIds({ state, config }: Step, { systemId, componentId }: Frame): boolean {
  const ours = state.vehicle?.identity.systemId ?? config.vehicle_system_id ?? systemId;
  return systemId === ours && componentId === config.component_id;
}

/** Under the ids of the autopilot or the guard. Until the autopilot has been found, any component 1 may be it. */
export function hasBorrowedIds(step: Step, frame: Frame): boolean {
  const { systemId = frame.systemId, componentId = 1 } = step.state.vehicle?.identity ?? {};
  return (frame.systemId === systemId && frame.componentId === componentId) || isUnderGuardsIds(step, frame);
}

export function beatsAsGroundStation(frame: Frame): boolean {
  if (frame.messageId !== minimal.Heartbeat.MSG_ID) return false;
  return (
    decode(minimal.Heartbeat, frame).type === GROUND_STATION_TYPE ||
    frame.systemId === GROUND_STATION_SYSTEM_ID
  );
}

/** What a component says of itself, or answers. No autopilot acts on it, so it may go where the gate does not. */
export function isReport({ frame, class: frameClass }: Request): boolean {
  return frameClass === 'read' && (REPORTS.has(frame.messageId) || isFtpReply(frame));
}

/** A ground station's heartbeat feeds a failsafe, and a vehicle's would show as a second vehicle. */
export function isForOperators(request: Request): boolean {
  const { frame } = request;
  if (frame.messageId !== minimal.Heartbeat.MSG_ID) return isReport(request);
  const { type, autopilot } = decode(minimal.Heartbeat, frame);
  return !beatsAsGroundStation(frame) && (autopilot === NO_AUTOPILOT || COMPANION_TYPES.includes(type));
}

/** Its source, sequence number, id and checksum. */
function fingerprint({ bytes, version, payload, systemId, componentId, sequence, messageId }: Frame): string {
  const end = HEADER_BYTES[version] + payload.length;
  return [systemId, componentId, sequence, messageId, ...bytes.subarray(end, end + CHECKSUM_BYTES)].join();
}

/** Call as an agent's frame goes to the operators. */
export function noteRelayed({ state: { routing }, nowS }: Step, frame: Frame): void {
  routing.relayed = routing.relayed.filter(({ atS }) => nowS - atS < ECHO_S).slice(1 - MAX_RELAYED);
  routing.relayed.push({ fingerprint: fingerprint(frame), atS: nowS });
}

/** A report that left here and has come back. Where an operator's link leads to the autopilot, it would circle for ever. */
export function isEcho(step: Step, frame: Frame): boolean {
  if (!REPORTS.has(frame.messageId) && !isFtpReply(frame)) return false;
  if (isUnderGuardsIds(step, frame)) return true;
  if (hasBorrowedIds(step, frame))
    return (
      frame.messageId === common.StatusText.MSG_ID &&
      decode(common.StatusText, frame).text.startsWith(TEXT_PREFIX)
    );
  const mark = fingerprint(frame);
  return step.state.routing.relayed.some(
    (each) => each.fingerprint === mark && step.nowS - each.atS < ECHO_S,
  );
}

/** Call with each frame of an operator's that goes to the autopilot. */
export function noteOperatorsFile({ state: { routing }, nowS }: Step, frame: Frame): void {
  if (frame.messageId !== common.FileTransferProtocol.MSG_ID) return;
  const { opcode, path } = ftpRequestIn(frame);
  if (opcode === FTP.openToRead && SECRET_FILES.test(path)) routing.secretFileUntilS = Infinity;
  else if (opcode === FTP.terminate || opcode === FTP.reset)
    routing.secretFileUntilS = Math.min(routing.secretFileUntilS, nowS + FILE_CLOSES_S);
}

/** The links that a frame from the autopilot's side goes to. */
export function linksTold({ state, links, nowS }: Step, frame: Frame): string[] {
  const isSecret = nowS < state.routing.secretFileUntilS && carriesFileData(frame);
  return isSecret ? [...links.operator] : [...links.agent, ...links.operator];
}

/**
 * The links that an operator's frame goes to. ArduPilot obeys a frame for a component that it can't send it on
 * to, so one that names a companion, and nobody on the autopilot's side, is kept from it.
 */
export function linksAddressedBy(
  { state, links }: Step,
  frame: Frame,
): { to: string[]; isForAutopilot: boolean } {
  const address = addressOf(frame);
  // A signing key for every component is not for an agent's eyes.
  if (!address || SECRETS.has(frame.messageId)) return { to: [...links.autopilot], isForAutopilot: true };
  const { system, component } = address;
  const hasAddressee = (link: string) =>
    (state.routing.components[link] ?? []).some(
      (id) => (system === 0 || system === id >> 8) && (component === 0 || component === (id & 0xff)),
    );
  const companions = links.agent.filter(hasAddressee);
  const mayBeAutopilot = system === 0 || component <= 1 || component === state.vehicle?.identity.componentId;
  const isForAutopilot = companions.length === 0 || mayBeAutopilot || links.autopilot.some(hasAddressee);
  return { to: isForAutopilot ? [...links.autopilot, ...companions] : companions, isForAutopilot };
}
