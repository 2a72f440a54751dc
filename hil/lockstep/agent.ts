import { common, minimal, type MavLinkData } from 'node-mavlink';
import { decode, type Fields, type Message } from '../../src/kernel/mavlink/codec.js';
import { MESSAGES } from '../../src/kernel/mavlink/dialect.js';
import type { Frame } from '../../src/kernel/mavlink/frame.js';
import * as ardupilot from '../firmware/ardupilot.js';
import type { Autopilot, Mode } from '../firmware/firmware.js';
import * as px4 from '../firmware/px4.js';
import { command, heartbeat } from '../mavlink/messages.js';
import { SLICE_S, VEHICLE } from './aircraft.js';
import { framesFrom } from './wire.js';

const COMPANION = { system: VEHICLE.system, component: 191 };
const SETPOINT_SLICES = 0.1 / SLICE_S;
const HEARTBEAT_SLICES = 1 / SLICE_S;

/** Autonomy software on simulated time. It knows nothing of the guard, and notices no fault. */
export class LockstepAgent {
  /** Asked ten times a second for the setpoint to send. */
  steer: (() => MavLinkData) | undefined;
  readonly #modes: typeof px4 | typeof ardupilot;
  readonly #frame = framesFrom(COMPANION);
  readonly #latest = new Map<number, Frame>();
  readonly #unsent: Uint8Array[] = [];
  #slices = 0;

  constructor(autopilot: Autopilot) {
    this.#modes = { px4, ardupilot }[autopilot];
  }

  get mode(): Mode {
    return this.#modes.modeOf(this.latest(minimal.Heartbeat)?.customMode ?? NaN);
  }

  get armed(): boolean {
    return ((this.latest(minimal.Heartbeat)?.baseMode ?? 0) & minimal.MavModeFlag.SAFETY_ARMED) !== 0;
  }

  latest<T>(message: Message<T> | ((new () => T) & { MSG_ID: number })): Fields<T> | undefined {
    const frame = this.#latest.get(message.MSG_ID);
    return frame && decode(MESSAGES.get(message.MSG_ID) as Message<T>, frame);
  }

  send(message: MavLinkData): void {
    this.#unsent.push(this.#frame(message));
  }

  requestMode(mode: Mode): void {
    this.send(command(common.MavCmd.DO_SET_MODE, this.#modes.modeParams(mode)));
  }

  requestStreams(ratesHz: Iterable<readonly [messageId: number, hz: number]>): void {
    for (const [id, hz] of ratesHz) this.send(command(common.MavCmd.SET_MESSAGE_INTERVAL, [id, 1e6 / hz]));
  }

  hear(frame: Frame): void {
    if (frame.componentId === VEHICLE.component) this.#latest.set(frame.messageId, frame);
  }

  /** Call it once a slice. Returns the frames that it sends. */
  act(): Uint8Array[] {
    this.#slices++;
    if (this.#slices % HEARTBEAT_SLICES === 0) this.send(heartbeat(minimal.MavType.ONBOARD_CONTROLLER));
    if (this.steer && this.#slices % SETPOINT_SLICES === 0) this.send(this.steer());
    return this.#unsent.splice(0);
  }
}
