// Every frame leaves the kernel through this file, and is recorded as it does.
import { encode, type Fields, type Message } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import type { Header } from '../mavlink/frame.js';
import type { FrameEntry } from '../../schema/records.js';
import type { OutgoingCommand } from '../vehicle/autopilot.js';
import type { VehicleState } from '../vehicle/state.js';
import { noteSteering } from '../upkeep/steering.js';
import { type Flight, record, type Step } from '../step.js';

const DEFAULT_SYSTEM_ID = 1;

/** Sends a frame's original bytes on each link of `entry.to`, which may be none. */
export function route(step: Step, entry: FrameEntry): void {
  const own = entry.link === 'guard';
  for (const link of entry.to) step.effects.push({ type: 'send', link, bytes: entry.bytes, own });
  if (entry.to.some((link) => step.links.autopilot.includes(link))) noteSteering(step, entry.bytes);
  record(step, { topic: '/mavlink/frames', message: entry });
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

export function sendToAutopilot<T>(
  step: Step,
  message: Message<T>,
  fields: Partial<Fields<T>>,
  overrides?: Partial<Header>,
): void {
  for (const link of step.links.autopilot) send(step, link, message, fields, overrides);
}

export function commandFields({ vehicle }: Flight, { id, params }: OutgoingCommand) {
  const [_param1, _param2, _param3, _param4, _param5, _param6, _param7] = params;
  return { ...targetOf(vehicle), command: id, _param1, _param2, _param3, _param4, _param5, _param6, _param7 };
}

export function sendCommand(flight: Flight, command: OutgoingCommand): void {
  sendToAutopilot(flight, common.CommandLong, commandFields(flight, command));
}
