// Who had the vehicle, by the guard's record of each cycle.
import type { LoggedCycle, LoggedOpening } from '../../record/entries.js';

export const CONTROLLERS = [
  'agent',
  /** An analysis doesn't know who flew. */
  'someone',
  'guard',
  /** The guard would have had it, but was only watching. */
  'unguarded',
  'pilot',
  'operator',
  'failsafe',
  /** The guard had not found the autopilot, or was not ready for a vehicle that was already armed. */
  'starting',
  /** Telemetry had stopped, so nobody can say. */
  'unheard',
  'nobody',
  'missing',
] as const;
export type Controller = (typeof CONTROLLERS)[number];

export interface Span {
  controller: Controller;
  startS: number;
  endS: number;
}

const MAX_SPANS = 2000;

/** What such a cycle says of the vehicle is only what was last heard. */
export const isUnheard = ({ assessment, situation }: LoggedCycle): boolean =>
  assessment.raw_assessment.reason === 'attitude_stale' && situation.vehicle?.armed === true;

export function controllerOf(
  { situation, actuation }: LoggedCycle,
  opening: LoggedOpening | undefined,
): Controller {
  // Until the guard has found the autopilot, it records no mode, and `armed` is a guess.
  if (situation.vehicle?.armed === false) return situation.vehicle.mode === null ? 'starting' : 'nobody';
  if (!actuation) return 'missing';
  const { kind, reason } = actuation.decision;
  // After a gap in a log, its streams get a moment to come back.
  if (opening?.analysis && reason === 'not_ready') return 'missing';
  if (opening?.analysis) return kind === 'hold' ? 'unguarded' : 'someone';
  if (kind === 'proceed') return 'agent';
  if (reason === 'not_ready') return 'starting';
  if (kind !== 'yield_to_pilot') return opening?.enforced === false ? 'unguarded' : 'guard';
  return situation.holder === 'operator' || situation.holder === 'failsafe' ? situation.holder : 'pilot';
}

export class ControlTimeline {
  /** The first of them, if there are too many to draw. */
  readonly spans: Span[] = [];
  /** Counts every span, listed or not. */
  readonly totalsS = new Map<Controller, number>();
  unlisted = 0;
  #current: Span | undefined;

  /** From `timeS` on, `controller` has the vehicle. */
  add(timeS: number, controller: Controller): void {
    this.#extendTo(timeS);
    if (this.#current?.controller === controller) return;
    this.#current = { controller, startS: timeS, endS: timeS };
    if (this.spans.length < MAX_SPANS) this.spans.push(this.#current);
    else this.unlisted++;
    this.#extendTo(timeS);
  }

  /** Nothing is known from the last cycle until the next. */
  addSilence(): void {
    if (this.#current) this.add(this.#current.endS, 'missing');
  }

  #extendTo(timeS: number): void {
    if (!this.#current) return;
    const { controller, endS } = this.#current;
    this.totalsS.set(controller, (this.totalsS.get(controller) ?? 0) + timeS - endS);
    this.#current.endS = timeS;
  }
}
