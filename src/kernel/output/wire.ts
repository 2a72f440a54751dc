// Every frame leaves the kernel through this file, and is recorded as it does.
import { encode, type Fields, type Message } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import { type Header, parseFrame } from '../mavlink/frame.js';
import { type Request, requestIn } from '../mavlink/request.js';
import type { FrameEntry } from '../../schema/records.js';
import type { OutgoingCommand } from '../vehicle/autopilot.js';
import type { VehicleState } from '../vehicle/state.js';
import { noteSteering } from '../upkeep/steering.js';
import { type Flight, record, type Step } from '../step.js';

const DEFAULT_SYSTEM_ID = 1;

/** A velocity of zero, and no turn. */
export const STOP_FIELDS = { coordinateFrame: common.MavFrame.LOCAL_NED, typeMask: 0b0101_1100_0111 };

/** Whether anything that the guard decides reaches the vehicle. Others ask only so as to promise nothing in vain. */
export const mayCommand = ({ config }: Step): boolean => !config.monitor;

/**
 * All that `--monitor` changes on the wire. What the gate refuses passes all the same. Of the guard's own frames,
 * only those that ask for telemetry reach the autopilot, and none reaches an agent.
 */
function underMonitor(
  { links }: Step,
  entry: FrameEntry,
  request: Request | undefined,
): FrameEntry | undefined {
  if (entry.verdict === 'refused') return { ...entry, to: [...links.autopilot], verdict: 'would_refuse' };
  if (entry.verdict === 'dropped') return { ...entry, to: [...links.autopilot], verdict: 'passed' };
  if (entry.link !== 'guard') return entry;
  const isHarmless = request
    ? request.class === 'read' || request.class === 'stream_rate'
    : !entry.to.some((link) => links.agent.includes(link));
  return isHarmless ? entry : undefined;
}

/**
 * Sends a frame's original bytes on each link of `wanted.to`, and returns whether there was any.
 * `request` is what a frame for the autopilot asks of it.
 */
export function route(step: Step, wanted: FrameEntry, request?: Request): boolean {
  const entry = mayCommand(step) ? wanted : underMonitor(step, wanted, request);
  if (!entry) return false;
  const own = entry.link === 'guard';
  for (const link of entry.to) step.effects.push({ type: 'send', link, bytes: entry.bytes, own });
  if (request && entry.to.length > 0) noteSteering(step.state.steering, request, step.nowS);
  record(step, { topic: '/mavlink/frames', message: entry });
  return entry.to.length > 0;
}

export function linkState({ state }: Step, link: string) {
  return (state.links[link] ??= { version: 2, sequence: 0 });
}

/** A frame of the guard's own, in the MAVLink version that the link speaks. */
export function encodeFor<T>(
  step: Step,
  link: string,
  message: Message<T>,
  fields: Partial<Fields<T>>,
  overrides: Partial<Header> = {},
): Uint8Array {
  const spoken = linkState(step, link);
  const bytes = encode(message, fields, {
    ...spoken,
    systemId: step.state.vehicle?.identity.systemId ?? step.config.vehicle_system_id ?? DEFAULT_SYSTEM_ID,
    componentId: step.config.component_id,
    ...overrides,
  });
  spoken.sequence = (spoken.sequence + 1) & 0xff;
  return bytes;
}

export function send<T>(
  step: Step,
  link: string,
  message: Message<T>,
  fields: Partial<Fields<T>>,
  overrides?: Partial<Header>,
): void {
  const bytes = encodeFor(step, link, message, fields, overrides);
  route(step, { link: 'guard', to: [link], verdict: 'sent', bytes });
}

export function targetOf({ identity }: VehicleState) {
  return { targetSystem: identity.systemId, targetComponent: identity.componentId };
}

export const setpointFields = ({ vehicle, timeNs }: Flight) => ({
  ...targetOf(vehicle),
  timeBootMs: Math.floor(timeNs / 1e6),
});

/** Returns whether it left. `dfid` is the flow that it flies. */
export function sendToAutopilot<T>(
  step: Step,
  message: Message<T>,
  fields: Partial<Fields<T>>,
  { dfid, ...overrides }: Partial<Header> & { dfid?: string } = {},
): boolean {
  const [link] = step.links.autopilot;
  if (link === undefined) return false;
  const bytes = encodeFor(step, link, message, fields, overrides);
  return route(
    step,
    { link: 'guard', to: [link], verdict: 'sent', dfid, bytes },
    requestIn(parseFrame(bytes)),
  );
}

export function commandFields({ vehicle }: Flight, { id, params }: OutgoingCommand) {
  const [_param1, _param2, _param3, _param4, _param5, _param6, _param7] = params;
  return { ...targetOf(vehicle), command: id, _param1, _param2, _param3, _param4, _param5, _param6, _param7 };
}

export function sendCommand(flight: Flight, command: OutgoingCommand, dfid?: string): boolean {
  return sendToAutopilot(flight, common.CommandLong, commandFields(flight, command), { dfid });
}
