// From a frame to its intent. Whatever is not understood here is `unchecked`.
import { length, type Vector3 } from '../../geometry/vector.js';
import { decode } from '../mavlink/codec.js';
import type { Command } from '../mavlink/command.js';
import { CMD, common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { isAddressedTo, type Request } from '../mavlink/request.js';
import { isOnGround } from '../vehicle/state.js';
import { agentsModeOf } from '../supervisor/view.js';
import type { NavigationState } from '../limits/navigation.js';
import type { Flight } from '../step.js';
import { readAttitudeTarget } from './attitude-target.js';
import { flyTo, type Intent, LOST, NOT_A_NUMBER, unchecked, unflyable } from './intent.js';
import { isVerticalSpeed, itemIn, PAYLOAD_COMMANDS, POINTING_COMMANDS } from './mission-items.js';
import type { Datum } from './memory.js';
import { datumOf, downFromHomeM, globalFromHome } from './places.js';
import { readPositionTarget } from './position-target.js';

const STICKS = ['MANUAL_CONTROL', 'RC_CHANNELS_OVERRIDE'];
/** COMMAND_INT's x and y, for "where the vehicle is". */
const INT32_MAX = 0x7fffffff;
const GUIDED_WAYPOINT = 2;
const CUSTOM_MODE_ENABLED = 1;
const PREPARE: Intent = { type: 'prepare' };
const ODD_MODE = unflyable(
  'the autopilot may take it for another mode',
  'set the custom flag, and use whole numbers',
);

const isInteger = ({ messageId }: Frame) => messageId === common.CommandInt.MSG_ID;

const finiteTarget = (action: 'goto' | 'takeoff', targetNedM: Vector3): Intent =>
  Number.isFinite(length(targetNedM)) ? flyTo(action, targetNedM) : NOT_A_NUMBER;

const defaultTakeoffDownM = ({ vehicle }: Flight, { positionNedM }: NavigationState) =>
  positionNedM[2] - (vehicle.parameters.MIS_TAKEOFF_ALT ?? NaN);

/** PX4 takes every command's altitude to be above sea level, and NaN for "as it is". */
function px4Place(flight: Flight, where: NavigationState, frame: Frame, { params }: Command): Vector3 {
  const [, , , , x, y, altitudeM] = params;
  const [hereNorthM, hereEastM, hereDownM] = where.positionNedM;
  const downM = Number.isFinite(altitudeM) ? downFromHomeM(flight, altitudeM, 'sea_level') : hereDownM;
  if (!Number.isFinite(x + y) || (x === INT32_MAX && y === INT32_MAX)) return [hereNorthM, hereEastM, downM];
  const perDegree = isInteger(frame) ? 1e7 : 1;
  return globalFromHome(where, { latitudeDeg: x / perDegree, longitudeDeg: y / perDegree }, downM);
}

function readTakeoff(flight: Flight, where: NavigationState, frame: Frame, command: Command): Intent {
  const altitudeM = command.params[6];
  const [northM, eastM, downM] = where.positionNedM;
  if (!flight.autopilot.quirks.commandsUseSeaLevel) {
    if (!isOnGround(flight.vehicle)) return unflyable('the vehicle is in the air', 'send a position');
    return finiteTarget('takeoff', [northM, eastM, downFromHomeM(flight, altitudeM, 'home')]);
  }
  const place = px4Place(flight, where, frame, command);
  const topM = Number.isFinite(altitudeM) ? Math.min(place[2], downM) : defaultTakeoffDownM(flight, where);
  return finiteTarget('takeoff', [place[0], place[1], topM]);
}

function arduCopterGoto(
  flight: Flight,
  where: NavigationState,
  [latitudeDeg, longitudeDeg, altitudeM]: Vector3,
  datum: Datum | undefined,
): Intent {
  if (!datum) return unchecked('a height that is not above home or sea level');
  if ((latitudeDeg === 0 && longitudeDeg === 0) || altitudeM === 0) {
    return unflyable('ArduCopter takes a coordinate of 0 for none', 'give the whole place');
  }
  const downM = downFromHomeM(flight, altitudeM, datum);
  return finiteTarget('goto', globalFromHome(where, { latitudeDeg, longitudeDeg }, downM));
}

function readReposition(flight: Flight, where: NavigationState, frame: Frame, command: Command): Intent {
  const [speedMps, , , , x, y, altitudeM] = command.params;
  if (!flight.autopilot.quirks.commandsUseSeaLevel) {
    if (!isInteger(frame)) return unflyable('ArduCopter ignores it in COMMAND_LONG', 'use COMMAND_INT');
    const datum = datumOf(decode(common.CommandInt, frame).frame);
    return arduCopterGoto(flight, where, [x / 1e7, y / 1e7, altitudeM], datum);
  }
  const isPause = !Number.isFinite(x + y) && !Number.isFinite(altitudeM) && Number.isNaN(command.params[3]);
  if (isPause) return { type: 'stop' };
  const intent = finiteTarget('goto', px4Place(flight, where, frame, command));
  return intent.type === 'fly' && speedMps > 0 ? { ...intent, speedMps } : intent;
}

function readMode(flight: Flight, where: NavigationState | undefined, mode: number): Intent {
  const { vehicle, autopilot } = flight;
  const { brake, land, return: home } = autopilot.fallbackModes;
  if (mode === autopilot.missionMode) return { type: 'fly_mission', index: undefined };
  if (mode === autopilot.takeoffMode) {
    if (!where) return LOST;
    const [northM, eastM] = where.positionNedM;
    return finiteTarget('takeoff', [northM, eastM, defaultTakeoffDownM(flight, where)]);
  }
  // Until it is armed no other mode moves it, and scripts pass through several on their way.
  if (mode === autopilot.holdModes[0].mode || !vehicle.armed) return PREPARE;
  if (mode === brake) return { type: 'stop' };
  if (mode === land) return { type: 'land' };
  return mode === home ? { type: 'rtl' } : unchecked(`the mode ${autopilot.modeName(mode)}`);
}

/** Without the custom flag PX4 takes its mode from the other flags, and both cut each number to a byte. */
function namesItsMode(flight: Flight, { frame, command }: Request): boolean {
  const isByte = (value: number) => value === (value & 0xff);
  if (!command) {
    const { baseMode, customMode } = decode(common.SetMode, frame);
    return (
      (baseMode & CUSTOM_MODE_ENABLED) !== 0 && (!flight.autopilot.quirks.modeIsOneByte || isByte(customMode))
    );
  }
  if (command.id !== CMD.DO_SET_MODE) return true;
  const [baseMode, main, sub] = command.params;
  return (baseMode & CUSTOM_MODE_ENABLED) !== 0 && [baseMode, main, sub || 0].every(isByte);
}

/** Arming starts whatever the mode was waiting to do. */
function readArming(flight: Flight): Intent {
  const { state, vehicle, autopilot } = flight;
  const asked = agentsModeOf(flight);
  // A request for another mode may yet be refused. On the ground, these two never are.
  const isSure = ['setpoint', 'brake'].includes(autopilot.modeKind(asked));
  const modes = isSure ? [asked] : [asked, vehicle.mode];
  if (modes.includes(autopilot.missionMode)) return { type: 'fly_mission', index: undefined };
  const takesOff = modes.some((mode) => mode === autopilot.takeoffMode);
  return takesOff && state.raw.aim?.mode !== autopilot.takeoffMode ? unchecked('arming in Takeoff') : PREPARE;
}

function readCommand(
  flight: Flight,
  where: NavigationState | undefined,
  { frame, name, act }: Request,
  command: Command,
): Intent {
  const [first, second] = command.params;
  if (act === 'arm') return readArming(flight);
  switch (command.id) {
    case CMD.NAV_TAKEOFF:
      return where ? readTakeoff(flight, where, frame, command) : LOST;
    case CMD.DO_REPOSITION:
      return where ? readReposition(flight, where, frame, command) : LOST;
    case CMD.MISSION_START:
      return {
        type: 'fly_mission',
        index: !flight.autopilot.quirks.hasLegacyMissions && first >= 0 ? first : undefined,
      };
    case CMD.DO_SET_MISSION_CURRENT:
      return first >= 0 ? { type: 'fly_mission', index: first } : unchecked(name);
    case CMD.DO_PAUSE_CONTINUE:
      return PREPARE;
    case CMD.DO_CHANGE_SPEED: {
      const rule = isVerticalSpeed(flight, first) ? 'max_climb_rate_mps' : 'max_speed_mps';
      return { type: 'change_speed', rule, speedMps: second > 0 ? second : undefined };
    }
    default:
      return unchecked(name);
  }
}

function readMessage(
  flight: Flight,
  where: NavigationState | undefined,
  { frame, name, act }: Request,
): Intent {
  const id = frame.messageId;
  if (STICKS.includes(name)) return { type: 'unchecked', needs: 'rc_override', what: name };
  if (id === common.MissionSetCurrent.MSG_ID) {
    return { type: 'fly_mission', index: decode(common.MissionSetCurrent, frame).seq };
  }
  if (act !== 'setpoint' && act !== 'goto') return unchecked(name);
  if (!where) return LOST;
  if (id === common.SetAttitudeTarget.MSG_ID) return readAttitudeTarget(flight, frame);
  if (act === 'setpoint') return readPositionTarget(flight, where, frame);

  const item = itemIn(frame);
  if (
    !flight.autopilot.quirks.hasLegacyMissions ||
    item.current !== GUIDED_WAYPOINT ||
    item.command !== CMD.NAV_WAYPOINT
  ) {
    return unchecked(`this use of ${name}`);
  }
  const place: Vector3 = [item.latitudeDeg, item.longitudeDeg, item.altitudeM];
  return arduCopterGoto(flight, where, place, datumOf(item.frame));
}

/** Commands whose mode says all that they do. */
const MODE_COMMANDS = [
  CMD.DO_SET_MODE,
  CMD.DO_SET_STANDARD_MODE,
  CMD.NAV_LAND,
  CMD.NAV_VTOL_LAND,
  CMD.NAV_RETURN_TO_LAUNCH,
];

/** For a frame of any class but those that a contract has no say in. `modeAsked` is the mode that it implies. */
export function intentOf(
  flight: Flight,
  where: NavigationState | undefined,
  request: Request,
  modeAsked: number | undefined,
): Intent {
  const { frame, command } = request;
  if (request.class === 'configuration') {
    // Moving home or softening the brakes would undo a limit. MAVSDK sets this one for each take-off.
    const set = frame.messageId === common.ParamSet.MSG_ID ? decode(common.ParamSet, frame) : undefined;
    if (set?.paramId !== 'MIS_TAKEOFF_ALT') return unchecked(request.name);
    return { type: 'set_takeoff_height', heightM: set.paramValue };
  }
  if (command && POINTING_COMMANDS.includes(command.id)) return PREPARE;
  const needs = command && PAYLOAD_COMMANDS.get(command.id);
  if (needs) return { type: 'payload', needs };
  // The guard would take it to be in force, while the vehicle flew on with the one before.
  if (!isAddressedTo(frame, flight.vehicle.identity)) {
    return unflyable('it is not addressed to the autopilot', "use the autopilot's ids, or 0");
  }
  if (request.class === 'mission_upload') return { type: 'write_mission' };
  if (modeAsked !== undefined && (!command || MODE_COMMANDS.includes(command.id))) {
    return namesItsMode(flight, request) ? readMode(flight, where, modeAsked) : ODD_MODE;
  }
  return command ? readCommand(flight, where, request, command) : readMessage(flight, where, request);
}
