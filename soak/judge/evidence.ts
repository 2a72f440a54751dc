// What the guard could have known: the frames that really reached it, and how old they really were.
import { common, minimal } from 'node-mavlink';
import { MODE_CHANNEL, THROTTLE_CHANNEL } from '../../src/sim/pilot/radio.js';
import type { AutopilotName } from '../../src/sim/simulated-vehicle.js';
import type { Parcel } from '../../src/tools/closed-loop/line.js';
import { idOf, modeNamed } from './wire.js';

/** Where each field is in a frame. Decoding every frame in full would slow the flights. */
const AT = { customMode: 10, baseMode: 16, systemStatus: 17, channel0: 12 };
const LIVE_THROTTLE_US = 975;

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
    if (id !== minimal.Heartbeat.MSG_ID && id !== common.RcChannels.MSG_ID) return undefined;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    if (id === minimal.Heartbeat.MSG_ID) {
      const mode = modeNamed(this.#autopilot, view.getUint32(AT.customMode, true));
      this.reading = {
        mode,
        isNew: mode !== this.reading.mode,
        isArmed: (view.getUint8(AT.baseMode) & minimal.MavModeFlag.SAFETY_ARMED) !== 0,
        isCritical: view.getUint8(AT.systemStatus) === Number(minimal.MavState.CRITICAL),
        sentS,
      };
      return 'mode';
    }
    const pulseUs = (channel: number) => view.getUint16(AT.channel0 + 2 * channel, true);
    if (pulseUs(THROTTLE_CHANNEL) < LIVE_THROTTLE_US) return undefined;
    const hasMoved = this.#switchUs !== undefined && this.#switchUs !== pulseUs(MODE_CHANNEL);
    this.#switchUs = pulseUs(MODE_CHANNEL);
    if (!hasMoved) return undefined;
    this.switchMove = { sentS, heardS: nowS };
    return 'switch';
  }
}
