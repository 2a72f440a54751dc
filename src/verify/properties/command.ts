// What each decision may command. BAUD says this of drift alone; a stale or invalid state needs it too.
import type { Cycle } from '../cycle.js';
import type { Actuation, DecisionKind } from '../reading/records.js';
import type { Finding } from '../report.js';
import type { Terms } from '../terms.js';
import { quoted } from '../wording.js';
import { finding } from './observed.js';
import type { Property } from './property.js';
import { BLIND_STOP_REASON, faultInValues, isSafeReason, KILL_REASON } from './safe-commands.js';

/** A hold goes on while a landing or a return is awaited. */
const HOLDING: readonly DecisionKind[] = ['hold', 'engage_land', 'engage_rtl'];

/** The closed list of mode requests, with the decisions that may make each. */
const MODE_REQUESTS = new Map<string, readonly DecisionKind[]>([
  ['guided', HOLDING],
  ['guided_nogps', HOLDING],
  ['offboard', HOLDING],
  ['brake', [...HOLDING, 'proceed']],
  ['land', ['engage_land']],
  ['return', ['engage_rtl']],
  ['restore', ['proceed']],
  ['pilot', ['yield_to_pilot']],
]);

function wrongProceed(cycle: Cycle): Finding[] {
  const { holder, latch } = cycle.decision ?? {};
  const level = cycle.assessment.adjusted_overall_level;
  const proceeds = (kind: string, bar: string) => [
    finding(cycle, kind, `the decision was proceed, though ${bar}`),
  ];
  if (level !== 'known') return proceeds('proceed_while_not_known', `the level was ${level}`);
  return latch && (holder === 'agent' || holder === 'nobody')
    ? proceeds('proceed_while_latched', `latched by ${quoted(latch)}`)
    : [];
}

function wrongHolder(cycle: Cycle, { decision: { kind } }: Actuation): Finding[] {
  const holder = cycle.decision?.holder ?? 'nobody';
  if (holder === 'agent' || holder === 'nobody' || kind === 'yield_to_pilot' || kind === 'engage_kill')
    return [];
  return [
    finding(cycle, 'no_yield_after_takeover', `the ${holder} had the vehicle, but the decision was ${kind}`),
  ];
}

/** A vehicle with no brake mode keeps a human's Stop by zero velocity, on as trusted a state as `proceed` needs. */
function keepsHumansStop({ assessment, decision, drift }: Cycle, reason: string): boolean {
  const isStopped = decision?.latch === 'operator_stop' || decision?.latch === 'switch_refused';
  return (
    reason === 'stop_for_operator' && isStopped && assessment.adjusted_overall_level === 'known' && !drift
  );
}

function wrongCommand(cycle: Cycle, actuation: Actuation, version: Terms['baudVersion']): Finding[] {
  const { actuator_command: command, reason, decision } = actuation;
  if (!command) return [];
  const wrong = (kind: string) => [
    finding(cycle, kind, `${quoted(reason)} was commanded under ${decision.kind}`),
  ];
  if (!isSafeReason(reason, version)) {
    const holdsByStop =
      (reason === BLIND_STOP_REASON || keepsHumansStop(cycle, reason)) && decision.kind === 'hold';
    if (decision.kind !== 'proceed' && !holdsByStop) return wrong('unsafe_actuator_reason');
    // Under proceed Ghost's command is the agent's own. Ours can only be a stop.
    const isStop = command.velocity_ned_mps?.every((speed) => speed === 0) === true && !command.q_target;
    return isStop || !('inputs' in cycle.assessment.raw_assessment)
      ? []
      : wrong('command_contradicts_decision');
  }
  const fault = faultInValues(command, reason, version);
  if (fault) return [finding(cycle, 'unsafe_actuator_values', fault.message, fault.observed)];
  const fits = reason === KILL_REASON ? decision.kind === 'engage_kill' : HOLDING.includes(decision.kind);
  return fits ? [] : wrong('command_contradicts_decision');
}

function wrongModeRequest(cycle: Cycle, { mode_request: request, decision }: Actuation): Finding[] {
  if (typeof request !== 'string' || MODE_REQUESTS.get(request)?.includes(decision.kind)) return [];
  const message = `the mode ${quoted(request)} was requested under ${decision.kind}`;
  return [finding(cycle, 'mode_request_not_allowed', message, { mode_request: request.slice(0, 64) })];
}

export function command({ baudVersion, opening }: Terms): Property {
  return {
    name: 'COMMAND-v1',
    claim: 'The agent flies only on a known state, and each command is what its label and decision say.',
    precondition: (cycle) => cycle.actuation !== undefined,
    brokenPostconditions(cycle) {
      const { actuation } = cycle;
      if (!actuation) return [];
      return [
        ...(actuation.decision.kind === 'proceed' ? wrongProceed(cycle) : []),
        ...(opening?.analysis ? [] : wrongHolder(cycle, actuation)),
        ...wrongCommand(cycle, actuation, baudVersion),
        ...wrongModeRequest(cycle, actuation),
      ];
    },
  };
}
