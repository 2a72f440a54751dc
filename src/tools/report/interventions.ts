// Each stretch in which the guard kept the agent from flying an armed vehicle, or would have.
import type { LoggedCycle } from '../../record/entries.js';
import { type Controller, isUnheard } from './control.js';
import { Refusals } from './refusals.js';

/** A prediction that misses by this many sigmas is a bad outcome. */
export const SCORE_LIMIT = 3;
const MAX_INTERVENTIONS = 100;
const MAX_STEPS = 30;
const MAX_RECENT_MISSES = 1024;

export type Action =
  'level' | 'steady' | 'descend' | 'brake' | 'land' | 'return' | 'kill' | 'refuse' | 'other_command';

export type Step = { timeS: number } & (
  | { type: 'action'; action: Action; detail: string }
  | { type: 'latch' | 'mode' | 'loss'; detail: string }
  | { type: 'touchdown' | 'silence'; detail: '' }
);

export interface Intervention {
  /** From 1. */
  number: number;
  startS: number;
  endS: number;
  first: LoggedCycle;
  /** The worst score of each channel whose misses were counted as drift at the start, worst first. */
  misses: [channel: string, score: number][];
  steps: Step[];
  unlistedSteps: number;
  refusals: Refusals;
  /** Who had the vehicle next. Undefined if the record ends first. */
  next: Controller | undefined;
}

export class Interventions {
  /** The first of them, if there are too many to read. */
  readonly listed: Intervention[] = [];
  count = 0;
  totalS = 0;
  current: Intervention | undefined;
  #outcomes = 0;
  readonly #recentMisses: { outcome: number; scores: [string, number][] }[] = [];
  /** The latest step of each type in the current intervention, as text. */
  readonly #told = new Map<Step['type'], string>();
  #previous: LoggedCycle | undefined;

  add(timeS: number, cycle: LoggedCycle, controller: Controller): void {
    this.#noteMisses(cycle);
    // A cycle whose actuation is lost neither begins nor ends one.
    if (controller === 'missing') return;
    if (this.current) {
      this.totalS += timeS - this.current.endS;
      this.current.endS = timeS;
    }
    if (controller === 'guard' || controller === 'unguarded') {
      this.current ??= this.#begin(timeS, cycle);
      for (const step of stepsOf(timeS, cycle, this.#previous)) this.#tell(step);
    } else if (this.current) {
      this.current.next = controller;
      this.current = undefined;
    }
    this.#previous = cycle;
  }

  noteLoss(timeS: number, message: string): void {
    this.#tell({ type: 'loss', timeS, detail: message });
  }

  #noteMisses({ scores }: LoggedCycle): void {
    const entries = Object.entries(scores);
    if (entries.length > 0) this.#outcomes++;
    const missed = entries.filter(([, score]) => score >= SCORE_LIMIT);
    if (missed.length === 0) return;
    const held = this.#recentMisses.push({ outcome: this.#outcomes, scores: missed });
    if (held > MAX_RECENT_MISSES) this.#recentMisses.shift();
  }

  #begin(timeS: number, first: LoggedCycle): Intervention {
    const oldest = this.#outcomes - first.assessment.calibration_history.outcomes_considered;
    const inWindow = this.#recentMisses.filter(({ outcome }) => outcome > oldest);
    const ascending = inWindow.flatMap(({ scores }) => scores).sort((a, b) => a[1] - b[1]);
    const intervention = {
      number: ++this.count,
      startS: timeS,
      endS: timeS,
      first,
      misses: [...new Map(ascending)].sort((a, b) => b[1] - a[1]),
      steps: [],
      unlistedSteps: 0,
      refusals: new Refusals(),
      next: undefined,
    };
    if (this.listed.length < MAX_INTERVENTIONS) this.listed.push(intervention);
    this.#told.clear();
    return intervention;
  }

  #tell(step: Step): void {
    const text = `${step.type === 'action' ? step.action : ''} ${step.detail}`;
    if (!this.current || this.#told.get(step.type) === text) return;
    // An actuation names a mode only in the cycle that asks for it, so a quiet cycle after it is no news.
    if (step.type === 'action' && step.action === 'refuse' && this.#told.has('action')) return;
    this.#told.set(step.type, text);
    if (this.current.steps.length < MAX_STEPS) this.current.steps.push(step);
    else this.current.unlistedSteps++;
  }
}

function stepsOf(timeS: number, cycle: LoggedCycle, previous: LoggedCycle | undefined): Step[] {
  const { latch, vehicle } = cycle.situation;
  const before = previous?.situation.vehicle;
  const steps: Step[] = [];
  if (vehicle?.mode && before && vehicle.mode !== before.mode) {
    steps.push({ type: 'mode', timeS, detail: vehicle.mode });
  }
  if (vehicle?.landed_state === 'on_ground' && before?.landed_state && before.landed_state !== 'on_ground') {
    steps.push({ type: 'touchdown', timeS, detail: '' });
  }
  if (isUnheard(cycle)) steps.push({ type: 'silence', timeS, detail: '' });
  if (latch) steps.push({ type: 'latch', timeS, detail: latch });
  const action = actionOf(cycle);
  const detail = action === 'other_command' ? (cycle.actuation?.reason ?? '') : '';
  if (action) steps.push({ type: 'action', timeS, action, detail });
  return steps;
}

function actionOf({ actuation }: LoggedCycle): Action | undefined {
  if (!actuation) return undefined;
  const { decision, actuator_command: command, mode_request: mode, reason } = actuation;
  if (decision.kind === 'engage_kill') return 'kill';
  if (decision.kind === 'engage_land' && reason === 'attitude_hold_steady' && !mode) return 'descend';
  // The agent's own landing goes on, with nothing sent.
  if (decision.kind === 'engage_land' && decision.reason !== 'landing') return 'land';
  if (decision.kind === 'engage_rtl') return 'return';
  if (mode === 'brake') return 'brake';
  if (!command) return 'refuse';
  if (reason === 'attitude_hold_steady') return 'steady';
  return reason === 'attitude_hold_hold' ? 'level' : 'other_command';
}
