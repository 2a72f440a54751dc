import { common, minimal, type MavLinkData } from 'node-mavlink';
import type { Firmware, Mode } from '../firmware/firmware.js';
import { command, heartbeat } from '../mavlink/messages.js';
import { Peer } from '../mavlink/peer.js';
import { every } from './clock.js';
import { GUARD_PORTS } from './guard.js';
import { COMPONENTS } from './tap.js';

const SETPOINT_PERIOD_S = 0.1;

/** Autonomy software that knows nothing of the guard, and notices no fault. */
export class Agent {
  readonly link: Peer;
  /** Every frame that it has sent. */
  readonly sent: Buffer[] = [];
  readonly #firmware: Firmware;
  readonly #stopHeartbeat: () => void;
  #stopStream: (() => void) | undefined;

  constructor(firmware: Firmware) {
    const { vehicle } = firmware.sideLink;
    const self = { system: vehicle.system, component: COMPONENTS.agent };
    this.#firmware = firmware;
    this.link = Peer.overUdp(self, vehicle, GUARD_PORTS.agent, (bytes) => this.sent.push(bytes));
    this.#stopHeartbeat = every(1, () => this.link.send(heartbeat(minimal.MavType.ONBOARD_CONTROLLER)));
  }

  /** Repeats this setpoint, in place of the last one. */
  stream(setpoint: MavLinkData): void {
    this.stopStream();
    this.#stopStream = every(SETPOINT_PERIOD_S, () => this.link.send(setpoint));
  }

  stopStream(): void {
    this.#stopStream?.();
  }

  quit(): void {
    this.stopStream();
    this.#stopHeartbeat();
  }

  modeRequest(mode: Mode): MavLinkData {
    return command(common.MavCmd.DO_SET_MODE, this.#firmware.modeParams(mode));
  }

  /** Throws unless it is accepted. */
  setMode(mode: Mode): Promise<void> {
    return this.link.command(common.MavCmd.DO_SET_MODE, this.#firmware.modeParams(mode));
  }
}
