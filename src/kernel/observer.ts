// The kernel over a recorded flight. It assesses as it does live, but whoever really flew kept the
// vehicle, so nothing is commanded, yielded or latched.
import { forgetPredictions } from './detection/detector.js';
import type { KernelEvent } from '../schema/events.js';
import { isOnGround } from './vehicle/state.js';
import { NOT_READY } from './supervisor/cycle.js';
import { adopt, takeSample } from './input/intake.js';
import type { Decision } from './supervisor/signals.js';
import { type Flight, flightOf, type Step } from './step.js';

export function observe(step: Step, event: Extract<KernelEvent, { type: 'boot' | 'sample' | 'gap' }>): void {
  const { state, nowS } = step;
  const flight = flightOf(step);
  if (event.type === 'boot') {
    const { autopilot, rotors } = event;
    adopt(step, { autopilot, rotors, systemId: 1, componentId: 1, airframe: 'recorded', multicopter: true });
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

/** `hold` marks each airborne cycle in which the guard would not have let an agent proceed. */
export function decideAsObserver(flight: Flight): Decision {
  const { level } = flight.state;
  if (level === 'known') return { kind: 'proceed', reason: 'overall_known' };
  if (isOnGround(flight.vehicle)) return { kind: 'abstain_uncertain', reason: 'on_ground' };
  return isCatchingUp(flight) ? NOT_READY : { kind: 'hold', reason: `overall_${level}` };
}
