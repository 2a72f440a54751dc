// What the guard could have known: the frames that really reached it, and how old they really were.
import { common, minimal } from 'node-mavlink';
import { MODE_CHANNEL, THROTTLE_CHANNEL } from '../../src/sim/pilot/radio.js';
import type { AutopilotName } from '../../src/sim/simulated-vehicle.js';
import type { Parcel } from '../../src/tools/closed-loop/line.js';
import { idOf, modeNamed } from './wire.js';

/** Where each field is in a frame. Decoding every frame in full would slow the flights. */
const AT = { customMode: 10, intendedMode: 14, baseMode: 16, systemStatus: 17, channel0: 12 };
const CRITICAL: number = minimal.MavState.CRITICAL;
const LIVE_THROTTLE_US = 975;

/** It may end the frame, whose trailing zeros are left out. */
const intendedIn = (frame: Buffer) => Buffer.concat([frame.subarray(AT.intendedMode, -2)], 4).readUInt32LE();

export interface ModeReading {
  mode: string;
  /** The reading before it showed another mode. */
  isNew: boolean;
  isArmed: boolean;
  isCritical: boolean;
  sentS: number;
}

export class Evidence {
  reading: ModeReading = {
    mode: 'unknown',
    isNew: false,
    isArmed: false,
    isCritical: false,
    sentS: -Infinity,
  };
  /** The last frame to show the mode switch in a new place. */
  switchMove = { sentS: -Infinity, heardS: -Infinity };
  /** When the newest frame that the autopilot has read was sent. */
  deliveredSentS = 0;
  /** Until when frames were lost or held up, or the guard was not running. */
  troubledUntilS = 0;
  readonly #autopilot: AutopilotName;
  #switchUs: number | undefined;

  constructor(autopilot: AutopilotName) {
    this.#autopilot = autopilot;
  }

  noteStart(): void {
    this.#switchUs = undefined;
  }

  noteTrouble(untilS: number): void {
    this.troubledUntilS = Math.max(this.troubledUntilS, untilS);
  }

  /** Returns what the frame was news of. */
  hear({ bytes, sentS }: Parcel, nowS: number): 'mode' | 'switch' | undefined {
    const id = idOf(bytes);
    const frame = bytes as Buffer;
    if (id === minimal.Heartbeat.MSG_ID || id === common.CurrentMode.MSG_ID) {
      const last = this.reading;
      const custom = frame.readUInt32LE(AT.customMode);
      const mode = modeNamed(this.#autopilot, custom);
      const isHeartbeat = id === minimal.Heartbeat.MSG_ID;
      this.reading = {
        mode,
        isNew: mode !== last.mode,
        isArmed: isHeartbeat
          ? (frame.readUInt8(AT.baseMode) & minimal.MavModeFlag.SAFETY_ARMED) !== 0
          : last.isArmed,
        isCritical: isHeartbeat
          ? frame.readUInt8(AT.systemStatus) === CRITICAL
          : last.isCritical || custom !== intendedIn(frame),
        sentS,
      };
      return 'mode';
    }
    if (id !== common.RcChannels.MSG_ID) return undefined;
    const pulseUs = (channel: number) => frame.readUInt16LE(AT.channel0 + 2 * channel);
    if (pulseUs(THROTTLE_CHANNEL) < LIVE_THROTTLE_US) return undefined;
    const hasMoved = this.#switchUs !== undefined && this.#switchUs !== pulseUs(MODE_CHANNEL);
    this.#switchUs = pulseUs(MODE_CHANNEL);
    if (!hasMoved) return undefined;
    this.switchMove = { sentS, heardS: nowS };
    return 'switch';
  }
}
