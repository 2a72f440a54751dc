import { decode } from '../mavlink/codec.js';
import { common, RESULT } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { identify, type Identity } from '../vehicle/identity.js';
import { sampleIn } from '../vehicle/telemetry.js';
import { commandRefused } from '../authority.js';
import { adopt, takeSample } from './intake.js';
import { notify } from '../output/notices.js';
import { autopilotIsSilent } from '../upkeep/readiness.js';
import { ECHO_ID, takeEcho } from '../upkeep/side-setpoints.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { countFrame, newUpkeep } from '../upkeep/requests.js';
import { linkState, route } from '../output/wire.js';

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
  if (frame.messageId === ECHO_ID) takeEcho(flight, frame);
  const sample = sampleIn(frame);
  if (sample) takeSample(flight, sample);
}
