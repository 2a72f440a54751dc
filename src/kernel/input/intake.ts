// Decoded telemetry, live or from a log, on its way into the vehicle's state and the drift channels.
import { expectFix, forgetPredictions, scoreSample } from '../detection/detector.js';
import type { Frame } from '../mavlink/frame.js';
import type { Sample } from '../../schema/samples.js';
import { AUTOPILOTS, type Identity } from '../vehicle/identity.js';
import { verticalRangeM } from '../vehicle/ground.js';
import { motorsIn } from '../mavlink/motors.js';
import {
  applySample,
  dateSample,
  groundClearanceM,
  isAloft,
  isOnGround,
  isRedundant,
  newVehicle,
} from '../vehicle/state.js';
import { visionIn } from '../vehicle/telemetry.js';
import { tellReading, tellSwitches } from '../control/readings.js';
import { startOver } from '../control/tell.js';
import { reckonImu, reckonSample } from '../hold/reckoning.js';
import { mayCommand } from '../output/wire.js';
import { latchOf } from '../supervisor/state.js';
import { notify } from '../output/notices.js';
import { type Flight, isDue, record, type Step } from '../step.js';
import { readParametersAgain } from '../upkeep/requests.js';
import { newUpkeep } from '../upkeep/state.js';

const LOCATION_PERIOD_S = 0.45;
export const SLOWEST_GPS_STEP_S = 1;
/** Further back than any reordering on a link. */
const REBOOT_STEP_S = 2;

/** Starts afresh with a vehicle, or with one that has restarted. */
export function adopt(step: Step, identity: Identity): void {
  const { state } = step;
  startOver(step, latchOf(state.supervisor.state));
  const { title, parameters } = AUTOPILOTS[identity.autopilot];
  state.vehicle = newVehicle(identity);
  state.upkeep = newUpkeep(parameters);
  state.foundS = step.nowS;
  state.raw.mission = state.raw.download = state.resumedPulsesUs = undefined;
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
  if (!identity.multicopter && mayCommand(step)) {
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

function supervise(flight: Flight, sample: Sample, atS: number): void {
  if (sample.type === 'radio') tellSwitches(flight, sample, atS);
  if (sample.type === 'battery' && sample.radioIsLost) tellSwitches(flight, undefined, atS);
  if (sample.type === 'heartbeat' || sample.type === 'mode' || sample.type === 'landed') tellReading(flight);
}

export function takeSample(flight: Flight, sample: Sample): void {
  const { state, vehicle, nowS } = flight;
  if (sample.type === 'imu') {
    if (!flight.analysis) reckonImu(flight, sample, dateSample(vehicle, sample, nowS));
    return;
  }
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

  const { armed: wasArmed, mode: lastMode, heartbeatS } = vehicle;
  // A log's own stamps are all the time that it has.
  const atS = flight.analysis ? nowS : dateSample(vehicle, sample, nowS);
  applySample(vehicle, sample, atS);
  if (sample.type === 'heartbeat') vehicle.heartbeatS = nowS;
  if (vehicle.mode !== lastMode) state.paused = false;
  if (!flight.analysis) supervise(flight, sample, atS);
  if (vehicle.armed && !wasArmed) {
    readParametersAgain(flight);
    if (heartbeatS === -Infinity && state.persisted?.memory.flight?.uses_gps) expectFix(state.detector, nowS);
  }
  if (sample.type === 'parameter')
    state.upkeep.unread = state.upkeep.unread.filter((name) => name !== sample.name);
  const { armed, identity, parameters, attitude } = vehicle;
  const evidence =
    sample.type === 'outputs'
      ? motorsIn(flight.autopilot.wiring, sample, {
          parameters,
          rotors: identity.rotors,
          seen: vehicle.motorOutput,
        })
      : sample;
  const situation = {
    nowS,
    armed,
    airborne: !isOnGround(vehicle),
    aloft: isAloft(vehicle, nowS),
    clearanceM: groundClearanceM(vehicle, nowS),
    rangeHeightM: sample.type === 'range' ? verticalRangeM(sample.distanceM, attitude?.attitude) : NaN,
    maxGpsAgeS:
      flight.config.level.max_position_age_s + Math.max(SLOWEST_GPS_STEP_S, state.loggedGpsStepS ?? 0),
  };
  if (evidence) scoreSample(state.detector, evidence, situation, flight.profile);
  if (!flight.analysis) reckonSample(flight, sample);
  recordContext(flight, sample);
}

/** For a frame that is not the autopilot's own. A vision system's word to it is a witness too. */
export function takeVision(flight: Flight, frame: Frame): void {
  const sample = visionIn(frame);
  if (sample) takeSample(flight, sample);
}
