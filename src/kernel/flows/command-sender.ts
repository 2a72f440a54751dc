// The frames by which the guard flies a flow. Each is judged by the same gate as an agent's own.
import { placeAt } from '../../geometry/place.js';
import { add, type Vector3 } from '../../geometry/vector.js';
import type { Fields, Message } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import { parseFrame } from '../mavlink/frame.js';
import { requestIn } from '../mavlink/request.js';
import type { OutgoingCommand } from '../vehicle/autopilot.js';
import { notePassed } from '../control/passed.js';
import { tell } from '../control/tell.js';
import { gateFacts } from '../gate/facts.js';
import { judge } from '../gate/gate.js';
import { type Home, isOnGlobe } from '../limits/boundaries.js';
import type { Flight } from '../step.js';
import { commandFields, encodeFor, route, setpointFields, STOP_FIELDS } from '../output/wire.js';
import type { OpenFlow } from './state.js';

const [ONLY_POSITION, POSITION_AND_YAW] = [0b1101_1111_1000, 0b1001_1111_1000];

/** Returns whether the gate took it. */
function offer<T>(flight: Flight, open: OpenFlow, message: Message<T>, fields: Partial<Fields<T>>): boolean {
  const { autopilot } = flight;
  const [link] = flight.links.autopilot;
  if (link === undefined || !open.tally) return false;
  const bytes = encodeFor(flight, link, message, fields);
  const request = requestIn(parseFrame(bytes));
  const modeAsked = autopilot.modeAskedBy(request);
  const kind = modeAsked === undefined ? undefined : autopilot.modeKind(modeAsked);
  const verdict = judge(request, kind, gateFacts(flight));
  if (verdict.action === 'translate') {
    tell(flight, { type: 'agent_ends', ending: verdict.ending });
    return true;
  }
  // The gate's exceptions are for agents that must work with a pilot. A flow never does.
  if (verdict.action === 'refuse' || verdict.exception) {
    open.tally.framesRefused++;
    return false;
  }
  route(flight, { link: 'guard', to: [link], verdict: 'sent', dfid: open.flow.dfid, bytes }, request);
  notePassed(flight, request, modeAsked);
  open.tally.framesSent++;
  return true;
}

export function offerCommand(
  flight: Flight,
  open: OpenFlow,
  command: OutgoingCommand,
  targetComponent = flight.vehicle.identity.componentId,
): boolean {
  return offer(flight, open, common.CommandLong, { ...commandFields(flight, command), targetComponent });
}

export function offerStop(flight: Flight, open: OpenFlow): void {
  offer(flight, open, common.SetPositionTargetLocalNed, {
    ...setpointFields(flight),
    ...STOP_FIELDS,
  });
}

/** PX4 misreads a height above home: see contracts/position-target.ts. */
function altitudeFields({ vehicle: { global }, autopilot }: Flight, aboveHomeM: number) {
  if (!autopilot.quirks.misreadsHeightAboveHome)
    return { coordinateFrame: common.MavFrame.GLOBAL_RELATIVE_ALT_INT, alt: aboveHomeM };
  const homeM = global ? global.altitudeAmslM - global.altitudeAboveHomeM : NaN;
  return { coordinateFrame: common.MavFrame.GLOBAL_INT, alt: homeM + aboveHomeM };
}

/** On the globe where there is one, because the local frame shifts when the estimator resets. */
export function offerTarget(
  flight: Flight,
  open: OpenFlow,
  home: Home,
  nedM: Vector3,
  headingRad?: number,
): void {
  const typeMask = headingRad === undefined ? ONLY_POSITION : POSITION_AND_YAW;
  const fields = { ...setpointFields(flight), typeMask, yaw: headingRad };
  if (!isOnGlobe(home)) {
    const [x, y, z] = add(nedM, [0, 0, flight.vehicle.groundDownM]);
    offer(flight, open, common.SetPositionTargetLocalNed, {
      ...fields,
      coordinateFrame: common.MavFrame.LOCAL_NED,
      x,
      y,
      z,
    });
    return;
  }
  const { latitudeDeg, longitudeDeg } = placeAt(home, nedM);
  offer(flight, open, common.SetPositionTargetGlobalInt, {
    ...fields,
    ...altitudeFields(flight, -nedM[2]),
    latInt: Math.round(latitudeDeg * 1e7),
    lonInt: Math.round(longitudeDeg * 1e7),
  });
}
