// The kernel over a recorded flight. It assesses as it does live, but whoever really flew kept the
// vehicle, so nothing is commanded, yielded or latched.
import { forgetPredictions } from './detection/detector.js';
import { showsDrift, summarise } from './detection/history.js';
import type { KernelEvent } from '../schema/events.js';
import { fresh, isOnGround } from './vehicle/state.js';
import { NOT_READY } from './supervisor/cycle.js';
import { adopt, takeSample } from './input/intake.js';
import type { Decision } from './supervisor/signals.js';
import { type Flight, flightOf, type Step } from './step.js';

/** The reasons of a cycle in a flight by hand with no position: as it is, and once the vehicle tumbles or a motor fails. */
export const [NO_POSITION, OUT_OF_CONTROL] = ['no_position', 'out_of_control'];
/** About as long as a bad outcome stays in the window. */
const OUT_OF_CONTROL_S = 3;

export function observe(step: Step, event: Extract<KernelEvent, { type: 'boot' | 'sample' | 'gap' }>): void {
  const { state, nowS } = step;
  const flight = flightOf(step);
  if (event.type === 'boot') {
    const { autopilot, rotors } = event;
    adopt(step, { autopilot, rotors, systemId: 1, componentId: 1, airframe: 'recorded', multicopter: true });
    state.loggedGpsStepS = event.gpsStepS;
  } else if (event.type === 'gap') {
    state.foundS = nowS;
    forgetPredictions(state.detector);
  } else if (flight) {
    takeSample(flight, event.sample);
  }
}

/** After a start or a gap, each stream has as long as its limit to show up. */
function isCatchingUp({ state, vehicle, config, nowS }: Flight): boolean {
  const streams = [
    [vehicle.attitude, config.level.max_attitude_age_s],
    [vehicle.position, config.level.max_position_age_s],
    [vehicle.estimator, config.level.max_estimator_age_s],
  ] as const;
  return streams.some(
    ([reading, limitS]) => !(reading && reading.atS >= state.foundS) && nowS - state.foundS <= limitS,
  );
}

/** A position that is lost in flight is a fault. One that a pilot took off without is not. */
function followPosition({ state, vehicle, autopilot, nowS }: Flight): void {
  const hasPosition = fresh(vehicle.position, nowS) !== undefined && vehicle.estimator?.valid === true;
  const kind = Number.isNaN(vehicle.mode) ? 'manual' : autopilot.modeKind(vehicle.mode);
  if (isOnGround(vehicle)) state.observedPosition = 'not_yet';
  else if (
    state.level === 'known' ||
    (hasPosition && !state.levelReason.endsWith('_sigma')) ||
    kind === 'setpoint'
  )
    state.observedPosition = 'needed';
  else if (state.observedPosition !== 'needed' && kind === 'manual') state.observedPosition = 'by_hand';
}

/** `hold` marks each airborne cycle in which the guard would not have let an agent proceed. */
export function decideAsObserver(flight: Flight): Decision {
  followPosition(flight);
  const { level, detector, observedPosition } = flight.state;
  if (level === 'known') return { kind: 'proceed', reason: 'overall_known' };
  if (isOnGround(flight.vehicle)) return { kind: 'abstain_uncertain', reason: 'on_ground' };
  if (observedPosition === 'by_hand') {
    const { attitude, motors } = detector.suspectedS;
    const isOutOfControl =
      flight.nowS - Math.max(attitude, motors) <= OUT_OF_CONTROL_S &&
      showsDrift(summarise(detector.history), flight.config.baud);
    return isOutOfControl
      ? { kind: 'hold', reason: OUT_OF_CONTROL }
      : { kind: 'abstain_uncertain', reason: NO_POSITION };
  }
  return isCatchingUp(flight) ? NOT_READY : { kind: 'hold', reason: `overall_${level}` };
}
