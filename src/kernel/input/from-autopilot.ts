import { decode } from '../mavlink/codec.js';
import { CMD, common, RESULT } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { identify, type Identity } from '../vehicle/identity.js';
import { sampleIn } from '../vehicle/telemetry.js';
import { hearComplaint } from '../vehicle/arming.js';
import { takePayloadReport } from '../flows/camera.js';
import { executingFlow } from '../flows/table.js';
import { noteRefusal } from '../control/outcomes.js';
import { tell } from '../control/tell.js';
import { noteAnswered } from '../vehicle/link-clock.js';
import { takeClockEcho } from '../vehicle/state.js';
import { adopt, takeSample, takeVision } from './intake.js';
import { notify } from '../output/notices.js';
import { mayBeSameFlight, ownVehicleIn } from './own-vehicle.js';
import { takeDownloaded } from '../contracts/mission-download.js';
import { ECHO_ID, takeEcho } from '../upkeep/side-setpoints.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { hastenedStreams } from '../upkeep/haste.js';
import { noteTransfer, noteUpload } from '../upkeep/transfers.js';
import { countFrame } from '../upkeep/requests.js';
import { newUpkeep } from '../upkeep/state.js';
import { isEcho, linksTold, noteComponent } from '../output/routing.js';
import { linkState, route } from '../output/wire.js';

function isFrom({ systemId, componentId }: Identity, frame: Frame): boolean {
  return frame.systemId === systemId && frame.componentId === componentId;
}

function discover(step: Step, frame: Frame): void {
  const identity = ownVehicleIn(step, frame);
  if (!identity) return;
  const flight = flightOf(step);
  if (!flight || !mayBeSameFlight(flight, identity, frame)) {
    adopt(step, identity);
  } else if (isFrom(flight.vehicle.identity, frame)) {
    // A vehicle that was flying when its link dropped keeps its hold, its latch and its holder.
    step.state.upkeep = { ...newUpkeep(flight.autopilot.parameters), streams: hastenedStreams(flight) };
    notify(step, 'info', 'autopilot_found', 'the autopilot is back');
  }
}

/** Returns whether the acknowledgement was addressed to the guard. */
function takeAcknowledgement(flight: Flight, frame: Frame): boolean {
  const { command, result, targetSystem, targetComponent } = decode(common.CommandAck, frame);
  const ours = targetSystem === frame.systemId && targetComponent === flight.config.component_id;
  const accepted = result === RESULT.ACCEPTED || result === RESULT.IN_PROGRESS;
  // MAVLink 1 acknowledgements name no target.
  const toGuard = ours || targetSystem === 0;
  if (toGuard) noteAnswered(flight.vehicle.clock, flight.nowS);
  if (toGuard && !accepted) noteRefusal(flight, command);
  if (command !== CMD.REQUEST_MESSAGE) tell(flight, { type: 'answered', command, accepted, toGuard });
  return ours;
}

/** Returns whether the frame answers one of the guard's own. */
function takeAnswer(flight: Flight, frame: Frame): boolean {
  if (frame.messageId === common.CommandAck.MSG_ID) return takeAcknowledgement(flight, frame);
  if (frame.messageId !== common.TimeSync.MSG_ID) return takeDownloaded(flight, frame);
  const { tc1, ts1 } = decode(common.TimeSync, frame);
  return tc1 > 0n && takeClockEcho(flight.vehicle, Number(ts1), Number(tc1) / 1e9, flight.nowS);
}

function noteBystander(step: Step, link: string, frame: Frame): void {
  noteComponent(step, link, frame);
  const ours = step.state.vehicle?.identity.systemId ?? frame.systemId;
  if (frame.systemId !== ours && identify(frame)) step.state.routing.neighbourS = step.nowS;
}

/** Everything on the autopilot's link goes to the other links, but only its own component is telemetry. */
export function fromAutopilot(step: Step, link: string, frame: Frame): void {
  discover(step, frame);
  const flight = flightOf(step);
  const telemetry = flight !== undefined && isFrom(flight.vehicle.identity, frame);
  const consumed = isEcho(step, frame) || (telemetry && takeAnswer(flight, frame));
  const to = consumed ? [] : linksTold(step, frame);
  route(step, { link, to, verdict: consumed ? 'consumed' : 'passed', bytes: frame.bytes });
  if (flight) takePayloadReport(flight, frame);
  if (!telemetry) {
    if (flight) takeVision(flight, frame);
    if (!consumed) noteBystander(step, link, frame);
    return;
  }

  linkState(step, link).version = frame.version;
  countFrame(flight, frame);
  noteTransfer(flight, frame);
  noteUpload(flight, frame);
  if (frame.messageId === ECHO_ID) takeEcho(flight, frame);
  const complaints = executingFlow(flight)?.run?.complaints;
  if (complaints) hearComplaint(complaints, frame);
  const sample = sampleIn(frame);
  if (sample?.type === 'radio' && sample.pulsesUs.length > 0) step.state.pulsesUs = sample.pulsesUs;
  if (sample) takeSample(flight, sample);
}
