// The pilot's switches, from RC_CHANNELS. What may be a move is kept apart from what is surely one.
import { decode } from '../../kernel/mavlink/codec.js';
import { common } from '../../kernel/mavlink/dialect.js';
import type { Frame } from '../../kernel/mavlink/frame.js';
import type { Layout, Switch } from './switches.js';

/** RC_MIN_LIMIT_PWM and RC_MAX_LIMIT_PWM in ArduPilot's RC_Channel.h. */
const isPulse = (us: number) => us > 800 && us < 2200;
/** Past ArduCopter's 200 ms of debouncing, with time for a heartbeat to show the mode. */
const SETTLED_MS = 500;
const SILENCE_NS = 1e9;
const CHANNELS = Array.from({ length: 18 }, (_, index) => `chan${index + 1}Raw` as 'chan1Raw');
/** MAV_SYS_STATUS_SENSOR_RC_RECEIVER. */
const RECEIVER = 0x10000;
/** The first four channels are the sticks. */
const FIRST_SWITCH = 4;

type Pulses = readonly number[];

const positionOf = (each: Switch, pulses: Pulses) => each.positionAt(pulses[each.channel - 1] ?? NaN);

export class Radio {
  /** Undefined while the parameters are unknown. Any channel may then be a switch, and none is proved one. */
  layout: Layout | undefined;
  #heardNs = -Infinity;
  /** The last from a live radio. */
  #pulses: Pulses | undefined;
  /** Where the switches last stayed put, if the radio has been live ever since. */
  #rest: Pulses | undefined;
  #stirredMs = NaN;
  /** The autopilot's clock in the last sample, and as it last said nothing against its receiver. */
  #bootMs = NaN;
  #soundMs = NaN;
  /** A settled move that may still prove to be a lost receiver's preset. */
  #unproved: number | undefined;
  #isReceiverFailed = false;

  isLive(nowNs: number): boolean {
    return !this.#isReceiverFailed && nowNs - this.#heardNs <= SILENCE_NS;
  }

  /** The mode that a switch has surely been moved to, in the half second before it counts as settled. */
  get movingTo(): number | undefined {
    const [from, to] = [this.#rest, this.#pulses];
    if (!from || !to) return undefined;
    const moved = this.layout?.switches.filter((each) => positionOf(each, from) !== positionOf(each, to));
    const [only, another] = moved ?? [];
    if (!only || another || positionOf(only, from) === undefined) return undefined;
    return only.modeAt(positionOf(only, to) ?? NaN);
  }

  /** Whether some switch may stand at this mode. */
  mayChoose(mode: number): boolean {
    const pulses = this.#pulses;
    if (!pulses || !this.layout) return true;
    return this.layout.switches.some((each) => {
      const position = positionOf(each, pulses);
      return position === undefined || each.modeAt(position) === mode;
    });
  }

  /** A lost receiver may go on with its last values, or with preset ones. Only SYS_STATUS then shows it. */
  hearStatus(frame: Frame): void {
    const status = decode(common.SysStatus, frame);
    this.#isReceiverFailed =
      (status.onboardControlSensorsEnabled & ~status.onboardControlSensorsHealth & RECEIVER) !== 0;
    if (!this.#isReceiverFailed) this.#soundMs = this.#bootMs;
  }

  /** `stirred`: a switch may have moved. `chose`: one has moved to that mode, and has stayed there. */
  hear(frame: Frame, timeNs: number): { stirred?: true; chose?: number } {
    const fields = decode(common.RcChannels, frame);
    const pulses = CHANNELS.slice(0, fields.chancount).map((name) => fields[name]);
    const wasLive = this.isLive(timeNs);
    const isLive = this.#showsLiveRadio(pulses);
    this.#heardNs = isLive ? timeNs : -Infinity;
    this.#bootMs = fields.timeBootMs;
    if (!isLive || !wasLive)
      [this.#rest, this.#unproved, this.#stirredMs] = [undefined, undefined, fields.timeBootMs];
    if (!isLive) return {};

    const before = this.#pulses;
    this.#pulses = pulses;
    if (before && this.#mayDiffer(before, pulses)) {
      [this.#unproved, this.#stirredMs] = [undefined, fields.timeBootMs];
      return { stirred: true };
    }
    if (!(fields.timeBootMs - this.#stirredMs >= SETTLED_MS)) return {};
    const chose = this.movingTo ?? this.#unproved;
    const waitMs = this.layout?.lossShowsAfterMs;
    const isProved = waitMs === undefined || this.#soundMs - this.#stirredMs >= waitMs;
    [this.#rest, this.#unproved] = [pulses, isProved ? undefined : chose];
    return isProved ? { chose } : {};
  }

  #showsLiveRadio(pulses: Pulses): boolean {
    const { loss, switches: [main] = [] } = this.layout ?? {};
    if (loss && (pulses[loss.channel - 1] ?? 0) < loss.underUs) return false;
    return main ? isPulse(pulses[main.channel - 1] ?? 0) : pulses.some(isPulse);
  }

  #mayDiffer(before: Pulses, now: Pulses): boolean {
    if (!this.layout) return now.some((pulse, index) => index >= FIRST_SWITCH && pulse !== before[index]);
    return this.layout.switches.some((each) => {
      if (before[each.channel - 1] === now[each.channel - 1]) return false;
      const position = positionOf(each, now);
      return position === undefined || position !== positionOf(each, before);
    });
  }
}
