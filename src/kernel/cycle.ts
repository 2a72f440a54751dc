import { takeOutcome } from './detection/detector.js';
import { assess, calibrate, positionIsKnown } from './detection/level.js';
import { length } from '../geometry/vector.js';
import type { CalibratedAssessment, MessageOf, RawAssessment } from '../schema/records.js';
import { watchHoverThrust } from './hold/attitude-hold.js';
import { tendDownload } from './contracts/mission-download.js';
import { reviewAim, watchLimits } from './contracts/watch.js';
import { actuate } from './control/actuation.js';
import { cycleFacts } from './control/facts.js';
import { reviewOutcomes } from './control/outcomes.js';
import { tell } from './control/tell.js';
import { reviewOwnLanding } from './gate/own-landing.js';
import { tendGpsSwitch } from './hold/gps-switch.js';
import { reckon } from './hold/reckoning.js';
import { NOT_READY } from './supervisor/cycle.js';
import type { Decision } from './supervisor/signals.js';
import { holderOf, latchCauseOf } from './supervisor/view.js';
import { reviewFlows } from './flows/review.js';
import { decideAsObserver } from './observer.js';
import { tellAdvisories } from './output/advisories.js';
import { reviewReadiness } from './upkeep/readiness.js';
import { noteWhatSteers, SUSPICION_S } from './hold/response.js';
import { watchForSideSetpoints } from './upkeep/side-setpoints.js';
import { noteScores, watchStatus } from './status/watch.js';
import { type Flight, flightOf, record, type Step } from './step.js';
import { keepUp } from './upkeep/requests.js';

/** Stands in for a sigma that is not a number, which JSON cannot hold. It is over every threshold. */
const WORST_STD = 1e6;
const POLICY_ID = 'baudguard_v1';

const rounded = (value: number) => Math.round(value * 1e3) / 1e3;

function levelInputs({ state: { vehicle }, nowS }: Step): RawAssessment['inputs'] {
  const age = (reading: { atS: number } | undefined) => (reading ? rounded(nowS - reading.atS) : null);
  const std = (value: number | undefined) =>
    value === undefined ? null : value < WORST_STD ? rounded(value) : WORST_STD;
  const position = vehicle?.position;
  const finite =
    !position || Number.isFinite(length(position.positionNedM) + length(position.velocityNedMps));
  return {
    attitude_age_s: age(vehicle?.attitude),
    position_age_s: age(position),
    estimator_age_s: age(vehicle?.estimator),
    estimate_valid: finite && vehicle?.estimator?.valid === true,
    position_std_m: std(position?.quality?.positionStdM),
    velocity_std_mps: std(position?.quality?.velocityStdMps),
  };
}

function describeVehicle(flight: Flight | undefined): MessageOf<'/decisions'>['vehicle'] {
  if (!flight) return { armed: false, mode: null, landed_state: null, height_m: null };
  const { armed, mode, landed, heightM } = flight.vehicle;
  return {
    armed,
    mode: flight.autopilot.modeName(mode),
    landed_state: landed?.state ?? null,
    height_m: heightM === undefined ? null : Math.round(heightM * 10) / 10,
  };
}

function decide(flight: Flight, assessment: CalibratedAssessment): Decision {
  reckon(flight);
  noteWhatSteers(flight);
  reviewAim(flight);
  reviewOwnLanding(flight);
  const facts = cycleFacts(flight, assessment, watchLimits(flight));
  const decision = tell(flight, { type: 'cycle', facts }) ?? NOT_READY;
  tendGpsSwitch(flight);
  return decision;
}

/** Outcome, history, level, decision, actuation, record: BAUD-v1 holds because these are one step. */
export function runCycle(step: Step, trigger: 'tick' | 'frame'): void {
  const { state, config, timeNs, nowS } = step;
  const outcome = takeOutcome(state.detector, config.baud, timeNs);
  const raw = assess(levelInputs(step), config.level, timeNs);
  const assessment = calibrate(raw, state.detector.history, config.baud);
  state.level = assessment.adjusted_overall_level;
  state.levelReason = raw.reason;
  if (outcome) noteScores(step, outcome);
  state.positionTrusted =
    positionIsKnown(raw.inputs, config.level) && nowS - state.detector.suspectedS.position > SUSPICION_S;

  if (!step.analysis) reviewReadiness(step);
  const flight = flightOf(step);
  const decided = flight ? (step.analysis ? decideAsObserver : decide)(flight, assessment) : NOT_READY;
  state.decision = decided.kind;
  const actuation = actuate(flight, decided);

  const decision = { kind: decided.kind, decision_stamp_sim_ns: timeNs, reason: decided.reason };
  if (outcome) record(step, { topic: '/predictions/outcomes', message: outcome });
  record(step, { topic: '/self_assessment/calibrated', message: assessment });
  record(step, {
    topic: '/decisions',
    message: {
      belief_stamp_sim_ns: timeNs,
      decision,
      policy_id: POLICY_ID,
      cycle: state.cycles++,
      trigger,
      holder: holderOf(state.supervisor),
      latch: latchCauseOf(state.supervisor),
      vehicle: describeVehicle(flight),
    },
  });
  record(step, {
    topic: '/actuations',
    message: { directive_stamp_sim_ns: timeNs, decision, policy_id: POLICY_ID, ...actuation },
  });
  tellAdvisories(step);

  if (step.analysis) return;
  if (flight) watchStatus(flight);
  if (flight) reviewOutcomes(flight);
  reviewFlows(step);
  if (flight) watchHoverThrust(flight);
  if (flight) watchForSideSetpoints(flight);
  if (flight) tendDownload(flight);
  keepUp(step);
}
