// The camera and the gimbal. A photo counts when the camera's own message has come, and not before.
import { offsetNedM } from '../../geometry/place.js';
import { atan2, degrees } from '../../geometry/trigonometry.js';
import type { Photo } from '../../schema/flow.js';
import { isOnGlobe } from '../limits/boundaries.js';
import { navigationState } from '../limits/navigation.js';
import { decode } from '../mavlink/codec.js';
import { ardupilotmega, CMD, common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { componentsOn } from '../output/routing.js';
import { sendCommand } from '../output/wire.js';
import { type Flight, isDue } from '../step.js';
import { isPlace } from '../vehicle/state.js';
import { offerCommand } from './command-sender.js';
import { MAX_PLANNED } from './places.js';
import { hundredths } from './situation.js';
import type { OpenFlow } from './state.js';
import { executingFlow } from './table.js';

/** MAV_COMP_ID_CAMERA to CAMERA6. */
const isCamera = (componentId: number) => componentId >= 100 && componentId <= 105;
/** GIMBAL_MANAGER_FLAGS: roll and pitch are held against the horizon, and yaw follows the vehicle. */
const LEVEL_AND_FOLLOWING = 4 | 8;
const UNCHANGED = -1;
const REPORT_EVERY_S = 0.25;
/** CAMERA_FEEDBACK_FLAGS. */
const [PHOTO, BAD_EXPOSURE, CLOSED_LOOP] = [0, 2, 3];

/** A camera that speaks MAVLink is asked itself. Any other is the autopilot's to fire. */
function cameraOf(flight: Flight): number {
  const { systemId, componentId } = flight.vehicle.identity;
  return componentsOn(flight, flight.links.autopilot[0] ?? '', systemId).find(isCamera) ?? componentId;
}

export function askForPhotoReports(flight: Flight): void {
  const { photoReports } = flight.autopilot;
  if (photoReports) sendCommand(flight, photoReports);
}

export function shoot(flight: Flight, open: OpenFlow): void {
  const { flowTable } = flight.state;
  const camera = cameraOf(flight);
  const command = isCamera(camera)
    ? ({ id: CMD.IMAGE_START_CAPTURE, params: [0, 0, 1, ++flowTable.shots] } as const)
    : ({ id: CMD.DO_DIGICAM_CONTROL, params: [0, 0, 0, 0, 1] } as const);
  offerCommand(flight, open, command, camera);
}

/** PX4 obeys only the component that has taken control of the gimbal. */
export function pitchGimbal(flight: Flight, open: OpenFlow, pitchDeg: number): void {
  const { config, vehicle } = flight;
  const control = [vehicle.identity.systemId, config.component_id, UNCHANGED, UNCHANGED] as const;
  offerCommand(flight, open, { id: CMD.DO_GIMBAL_MANAGER_CONFIGURE, params: control });
  offerCommand(flight, open, {
    id: CMD.DO_GIMBAL_MANAGER_PITCHYAW,
    params: [pitchDeg, 0, NaN, NaN, LEVEL_AND_FOLLOWING],
  });
}

export function askForGimbalReport(flight: Flight): void {
  if (isDue(flight, 'gimbal report', REPORT_EVERY_S))
    sendCommand(flight, { id: CMD.REQUEST_MESSAGE, params: [common.GimbalDeviceAttitudeStatus.MSG_ID] });
}

function captureIn(frame: Frame): { index: number; lat: number; lon: number; amslM: number } | undefined {
  if (frame.messageId === common.CameraImageCaptured.MSG_ID) {
    // Its `relative_alt` is PX4's distance to the ground, or -1.
    const { imageIndex, lat, lon, alt, captureResult } = decode(common.CameraImageCaptured, frame);
    return captureResult === 0 ? undefined : { index: imageIndex, lat, lon, amslM: alt / 1e3 };
  }
  if (frame.messageId !== ardupilotmega.CameraFeedback.MSG_ID) return undefined;
  const { imgIdx, lat, lng, altMsl, flags } = decode(ardupilotmega.CameraFeedback, frame);
  const isPhoto = flags === PHOTO || flags === BAD_EXPOSURE || flags >= CLOSED_LOOP;
  return isPhoto ? { index: imgIdx, lat, lon: lng, amslM: altMsl } : undefined;
}

function photoAt(flight: Flight, { lat, lon, amslM }: { lat: number; lon: number; amslM: number }): Photo {
  const place = { latitudeDeg: lat / 1e7, longitudeDeg: lon / 1e7 };
  const home = executingFlow(flight)?.run?.home ?? navigationState(flight)?.home;
  const isKnown = isPlace(place) && Math.abs(place.latitudeDeg) <= 90;
  const [northM, eastM] = home && isOnGlobe(home) ? offsetNedM(home, place) : [NaN, NaN];
  const metres = (valueM: number) => (isKnown && Number.isFinite(valueM) ? hundredths(valueM) : null);
  return {
    stamp_ns: flight.timeNs,
    latitude_deg: isKnown ? place.latitudeDeg : null,
    longitude_deg: isKnown ? place.longitudeDeg : null,
    north_of_home_m: metres(northM),
    east_of_home_m: metres(eastM),
    altitude_above_home_m: metres(amslM - (flight.vehicle.home?.altitudeAmslM ?? NaN)),
  };
}

/** Call with each frame on the autopilot's link. */
export function takePayloadReport(flight: Flight, frame: Frame): void {
  const { flowTable } = flight.state;
  const tally =
    frame.systemId === flight.vehicle.identity.systemId ? executingFlow(flight)?.tally : undefined;
  if (!tally) return;
  if (frame.messageId === common.GimbalDeviceAttitudeStatus.MSG_ID) {
    const [w = NaN, x = NaN, y = NaN, z = NaN] = decode(common.GimbalDeviceAttitudeStatus, frame).q;
    const sine = 2 * (w * y - z * x);
    const pitchDeg = degrees(atan2(sine, Math.sqrt(Math.max(0, 1 - sine * sine))));
    if (Number.isFinite(pitchDeg)) tally.gimbalPitchDeg = pitchDeg;
  }
  const capture = captureIn(frame);
  if (!capture || frame.componentId !== cameraOf(flight)) return;
  if (capture.index === tally.lastImage || tally.photos.length >= tally.photosAsked) return;
  tally.lastImage = capture.index;
  const photo = photoAt(flight, capture);
  tally.photos = [...tally.photos, photo];
  flowTable.photos = [...flowTable.photos, photo].slice(-MAX_PLANNED);
}
