// Decoded telemetry, live or from a log, on its way into the vehicle's state and the drift channels.
import { forgetPredictions, scoreSample } from '../detection/detector.js';
import type { Sample } from '../../schema/samples.js';
import { AUTOPILOTS, type Identity } from '../vehicle/identity.js';
import { applySample, isAloft, isOnGround, isRedundant, newVehicle } from '../vehicle/state.js';
import { followVehicle, standDown } from '../authority.js';
import { notify } from '../output/notices.js';
import { type Flight, flightOf, isDue, record, type Step } from '../step.js';
import { newUpkeep } from '../upkeep/requests.js';

const LOCATION_PERIOD_S = 0.45;
const SLOWEST_GPS_STEP_S = 1;
/** Further back than any reordering on a link. */
const REBOOT_STEP_S = 2;

/** Starts afresh with a vehicle, or with one that has restarted. */
export function adopt(step: Step, identity: Identity): void {
  const { state } = step;
  const previous = flightOf(step);
  if (previous) standDown(previous);
  const { title, parameters } = AUTOPILOTS[identity.autopilot];
  state.vehicle = newVehicle(identity);
  state.upkeep = newUpkeep(parameters);
  state.foundS = step.nowS;
  state.notReady = 'starting';
  forgetPredictions(state.detector);
  notify(
    step,
    'info',
    'autopilot_found',
    `found ${title}, ${identity.airframe}, system ${identity.systemId}`,
  );
  const fittedTo = step.profile?.autopilot ?? identity.autopilot;
  if (fittedTo !== identity.autopilot) {
    const message = `the profile was fitted to ${AUTOPILOTS[fittedTo].title}, but this is ${title}`;
    notify(step, 'warning', 'profile_mismatch', message);
  }
  if (!identity.multicopter && !step.config.monitor) {
    notify(step, 'critical', 'not_multicopter', 'only multicopters can be guarded; run with --monitor');
  }
}

function recordContext(step: Step, sample: Sample): void {
  if (sample.type === 'global' && isDue(step, 'location', LOCATION_PERIOD_S)) {
    const { latitudeDeg, longitudeDeg, altitudeAmslM } = sample;
    if (latitudeDeg === 0 && longitudeDeg === 0) return;
    record(step, { topic: '/vehicle/location', message: { latitudeDeg, longitudeDeg, altitudeAmslM } });
  } else if (sample.type === 'clock') {
    const unixUs = sample.unixUs > 0 && Number.isSafeInteger(sample.unixUs) ? sample.unixUs : null;
    const message = { stamp_ns: step.timeNs, autopilot_boot_ms: sample.bootMs, autopilot_unix_us: unixUs };
    record(step, { topic: '/clock', message });
  }
}

export function takeSample(flight: Flight, sample: Sample): void {
  const { state, vehicle, autopilot, nowS } = flight;
  if (isRedundant(vehicle, sample, nowS)) return;
  // A vehicle that restarts comes back disarmed, and its heartbeat says so before its clock is believed.
  if (
    sample.type === 'attitude' &&
    !vehicle.armed &&
    sample.bootS < (vehicle.highestBootS ?? 0) - REBOOT_STEP_S
  ) {
    adopt(flight, vehicle.identity);
    state.vehicle = { ...newVehicle(vehicle.identity), heartbeatS: vehicle.heartbeatS, mode: vehicle.mode };
    return;
  }

  const before = {
    armed: vehicle.armed,
    mode: vehicle.mode,
    intendedMode: vehicle.intendedMode,
    modeS: vehicle.modeS,
    failsafe: vehicle.failsafe,
  };
  applySample(vehicle, sample, nowS);
  if (!flight.analysis && (sample.type === 'heartbeat' || sample.type === 'mode'))
    followVehicle(flight, before);
  // Someone on another link may have changed a parameter without our hearing of it.
  if (vehicle.armed && !before.armed) state.upkeep.unread = [...autopilot.parameters];
  if (sample.type === 'parameter')
    state.upkeep.unread = state.upkeep.unread.filter((name) => name !== sample.name);
  const { armed, identity } = vehicle;
  const situation = {
    nowS,
    armed,
    airborne: !isOnGround(vehicle),
    aloft: isAloft(vehicle),
    rotors: identity.rotors,
    maxGpsAgeS: flight.config.level.max_position_age_s + SLOWEST_GPS_STEP_S,
  };
  scoreSample(state.detector, sample, situation, flight.profile);
  recordContext(flight, sample);
}
