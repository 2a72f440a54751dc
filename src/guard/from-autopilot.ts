import { forgetPredictions, scoreSample } from '../drift/detector.js';
import { decode } from '../mavlink/codec.js';
import { common, RESULT } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import type { Sample } from '../schema/samples.js';
import { AUTOPILOTS, identify, type Identity } from '../vehicle/identity.js';
import { applySample, isOnGround, isRedundant, newVehicle } from '../vehicle/state.js';
import { sampleIn } from '../vehicle/telemetry.js';
import { commandRefused, followVehicle, standDown } from './authority.js';
import { notify } from './notices.js';
import { autopilotIsSilent } from './readiness.js';
import { type Flight, flightOf, isDue, record, type Step } from './step.js';
import { countFrame, newUpkeep } from './upkeep.js';
import { linkState, route } from './wire.js';

const LOCATION_PERIOD_S = 0.45;
/** Further back than any reordering on a link. */
const REBOOT_STEP_S = 2;

/** Starts afresh with a vehicle, or with one that has restarted. */
function adopt(step: Step, identity: Identity): void {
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
  if (!identity.multicopter && !step.config.monitor) {
    notify(step, 'critical', 'not_multicopter', 'only multicopters can be guarded; run with --monitor');
  }
}

function isFrom({ systemId, componentId }: Identity, frame: Frame): boolean {
  return frame.systemId === systemId && frame.componentId === componentId;
}

function discover(step: Step, frame: Frame): void {
  const flight = flightOf(step);
  if (flight && !autopilotIsSilent(flight)) return;
  const identity = identify(frame);
  if (!identity || identity.systemId !== (step.config.vehicle_system_id ?? identity.systemId)) return;
  if (!flight?.vehicle.armed) {
    adopt(step, identity);
  } else if (isFrom(flight.vehicle.identity, frame)) {
    // A vehicle that was flying when its link dropped keeps its hold, its latch and its holder.
    step.state.upkeep = newUpkeep(flight.autopilot.parameters);
    notify(step, 'info', 'autopilot_found', 'the autopilot is back');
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

function takeSample(flight: Flight, sample: Sample): void {
  const { state, vehicle, autopilot, nowS } = flight;
  if (isRedundant(vehicle, sample, nowS)) return;
  // A vehicle that restarts comes back disarmed, and its heartbeat says so before its clock is believed.
  if (
    sample.type === 'attitude' &&
    !vehicle.armed &&
    sample.bootS < (vehicle.attitude?.bootS ?? 0) - REBOOT_STEP_S
  ) {
    adopt(flight, vehicle.identity);
    state.vehicle = { ...newVehicle(vehicle.identity), heartbeatS: vehicle.heartbeatS, mode: vehicle.mode };
    return;
  }

  const before = { armed: vehicle.armed, mode: vehicle.mode, intendedMode: vehicle.intendedMode };
  applySample(vehicle, sample, nowS);
  if (sample.type === 'heartbeat' || sample.type === 'mode') followVehicle(flight, before);
  // Someone on another link may have changed a parameter without our hearing of it.
  if (vehicle.armed && !before.armed) state.upkeep.unread = [...autopilot.parameters];
  if (sample.type === 'parameter')
    state.upkeep.unread = state.upkeep.unread.filter((name) => name !== sample.name);
  scoreSample(state.detector, sample, { nowS, armed: vehicle.armed, airborne: !isOnGround(vehicle) });
  recordContext(flight, sample);
}

/** Returns whether the acknowledgement was addressed to the guard. */
function takeAcknowledgement(flight: Flight, frame: Frame): boolean {
  const { command, result, targetSystem, targetComponent } = decode(common.CommandAck, frame);
  const ours = targetSystem === frame.systemId && targetComponent === flight.config.component_id;
  if (result !== RESULT.ACCEPTED && result !== RESULT.IN_PROGRESS) {
    const { modeChange } = flight.state;
    // MAVLink 1 acknowledgements name no target.
    if (modeChange?.command === command && (ours || targetSystem === 0)) modeChange.refused = true;
    commandRefused(flight, command);
  }
  return ours;
}

/** Everything on the autopilot's link goes to the other links, but only its own component is telemetry. */
export function fromAutopilot(step: Step, link: string, frame: Frame): void {
  discover(step, frame);
  const flight = flightOf(step);
  const telemetry = flight !== undefined && isFrom(flight.vehicle.identity, frame);
  const consumed =
    telemetry && frame.messageId === common.CommandAck.MSG_ID && takeAcknowledgement(flight, frame);
  const to = consumed ? [] : [...step.links.agent, ...step.links.operator];
  route(step, { link, to, verdict: consumed ? 'consumed' : 'passed', bytes: frame.bytes });
  if (!telemetry) return;

  linkState(step, link).version = frame.version;
  countFrame(flight, frame.messageId);
  const sample = sampleIn(frame);
  if (sample) takeSample(flight, sample);
}
