// How the vehicle was seen to come down, and when it was not seen at all.
import type { LoggedCycle } from '../../record/entries.js';
import { isUnheard } from './control.js';
import type { Moment } from './track.js';

/** Motors that stop lower than this have ended a landing. */
const TOUCHDOWN_M = 2;
/** In a longer silence it may have landed. */
export const UNSEEN_S = 2;
/** After a silence, what a heartbeat said is old for up to this long. */
const HEARTBEAT_S = 1.5;
/** A landing that keeps within this for so long stands on something, whatever height it reports. */
const [RESTING_M, RESTING_S] = [0.25, 0.8];

type Vehicle = NonNullable<LoggedCycle['situation']['vehicle']>;

export class Ending {
  /** The vehicle at the last cycle that had telemetry. */
  lastSeen: (Vehicle & { timeS: number }) | undefined;
  /** The last time that it was seen in the air, and whether its readings were then trusted. */
  lastAirborne: Moment | undefined;
  /** When it was first seen down after that. */
  downS: number | undefined;
  /** The first time that its motors stopped in the air. */
  fall: Moment | undefined;
  /** The longest that ended, of an armed vehicle. */
  silence: { startS: number; lengthS: number } | undefined;
  #wasUnheard = false;
  #heardAgainS = -Infinity;
  #killed: Moment | undefined;
  #levelSince: Moment | undefined;
  #rests = false;

  add(moment: Moment, cycle: LoggedCycle, isEnforced: boolean): void {
    const { vehicle } = cycle.situation;
    this.#wasUnheard ||= isUnheard(cycle);
    if (!vehicle?.mode || isUnheard(cycle)) return;
    const { timeS } = moment;
    const startS = this.lastSeen?.timeS ?? timeS;
    const lengthS = timeS - startS;
    if (this.#wasUnheard && lengthS > (this.silence?.lengthS ?? UNSEEN_S)) this.silence = { startS, lengthS };
    if (this.#wasUnheard && lengthS > UNSEEN_S) this.#heardAgainS = timeS;
    this.#wasUnheard = false;
    this.lastSeen = { ...vehicle, timeS };

    if (vehicle.armed && vehicle.landed_state !== 'on_ground') {
      if (timeS - this.#heardAgainS < HEARTBEAT_S) return;
      this.#noteAirborne(moment, vehicle, isEnforced ? cycle.actuation?.decision.kind : undefined);
    } else if (this.lastAirborne && this.downS === undefined) {
      this.downS = timeS;
      const stopped = this.#killed ?? (vehicle.armed || this.#rests ? undefined : this.lastAirborne);
      const wasSeen = timeS - this.lastAirborne.timeS <= UNSEEN_S;
      if (stopped && stopped.heightM > TOUCHDOWN_M && wasSeen) this.fall ??= stopped;
    }
  }

  #noteAirborne(moment: Moment, { landed_state: landed }: Vehicle, decision: string | undefined): void {
    [this.lastAirborne, this.downS] = [moment, undefined];
    this.#killed = decision === 'engage_kill' ? (this.#killed ?? moment) : undefined;
    if (!this.#levelSince || Math.abs(moment.heightM - this.#levelSince.heightM) > RESTING_M)
      this.#levelSince = moment;
    const mayBeLanding = landed !== 'in_air' || decision === 'engage_land';
    this.#rests = mayBeLanding && moment.timeS - this.#levelSince.timeS >= RESTING_S;
  }
}
