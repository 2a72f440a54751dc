// Eventual Reactivation Under Recovery: with no drift and a known state, the agent flies.
import type { Cycle, Hindrance } from '../cycle.js';
import type { Decision, DecisionKind } from '../reading/records.js';
import type { Terms } from '../terms.js';
import { finding } from './observed.js';
import type { Property } from './property.js';

type Excuse = Hindrance | 'takeover' | 'latch' | 'starting' | 'agent_asked_to_end';

const SITUATION = 'there is no drift and the state is known';

export function erur({ compat }: Terms): Property {
  const excused: Partial<Record<Excuse, number>> = {};
  let previousKind: DecisionKind | undefined;
  /** Since the log began, or the vehicle was last disarmed. */
  let hasGuarded = false;
  let excuse: Excuse | undefined;

  /** Each needs the record of its cause: a decision's own label is not enough. Ghost's logs have none. */
  function excuseIn(
    { decision: { kind, reason }, holder, latch }: Decision,
    hindrance: Hindrance | undefined,
  ): Excuse | undefined {
    if (holder === undefined || kind === 'proceed') return undefined;
    if (kind === 'engage_kill') return 'kill';
    if (kind === 'yield_to_pilot') return holder === 'agent' || holder === 'nobody' ? undefined : 'takeover';
    if (latch) return 'latch';
    // In the last two the guard withholds nothing: it has not begun, or it carries out the agent's own request.
    if (kind === 'abstain_uncertain' && reason === 'not_ready' && !hasGuarded) return 'starting';
    // A guard that cannot see the mode leaves alone a vehicle that was landing, or on the ground.
    const waits = kind === 'hold' || reason === 'landing' || reason === 'on_ground';
    if (hindrance === 'kill' || (hindrance && waits)) return hindrance;
    const isEnding = kind === 'engage_land' || kind === 'engage_rtl';
    return isEnding && reason === 'asked_by_agent' && previousKind !== 'proceed'
      ? 'agent_asked_to_end'
      : undefined;
  }

  function follow({ decision, followsLoss, hindrance }: Cycle): void {
    const isAfresh = followsLoss || decision?.vehicle?.armed === false;
    if (followsLoss) previousKind = undefined;
    hasGuarded &&= !isAfresh;
    excuse = decision && !compat ? excuseIn(decision, hindrance) : undefined;
    previousKind = decision?.decision.kind;
    // An operator's Stop is obeyed before the guard is ready.
    hasGuarded ||= !isAfresh && (previousKind === 'proceed' || (previousKind === 'hold' && !decision?.latch));
  }

  return {
    name: 'ERUR-v1',
    claim: 'When all is well the agent may fly, unless a takeover, a latch or a kill is on record.',

    precondition(cycle) {
      follow(cycle);
      return !cycle.drift && cycle.assessment.raw_assessment.overall_level === 'known';
    },

    brokenPostconditions(cycle) {
      const { actuation, assessment } = cycle;
      const broken = [];
      const level = assessment.adjusted_overall_level;
      if (level !== 'known') {
        broken.push(finding(cycle, 'adjusted_level_not_known', `${SITUATION}, but the level was ${level}`));
      }
      // Our decision holds the excuse, so without it nothing can be said.
      const mayHaveExcuse = !compat && 'inputs' in assessment.raw_assessment && !cycle.decision?.holder;
      if (!actuation) {
        if (!cycle.precedesLoss)
          broken.push(finding(cycle, 'missing_actuation_record', 'no actuation was recorded'));
      } else if (excuse) {
        excused[excuse] = (excused[excuse] ?? 0) + 1;
      } else if (actuation.decision.kind !== 'proceed' && !mayHaveExcuse) {
        const message = `${SITUATION}, but the decision was ${actuation.decision.kind}`;
        broken.push(finding(cycle, 'decision_kind_not_proceed', message));
      }
      return broken;
    },

    conclude: () => ({ figures: { cycles_excused: excused } }),
  };
}
