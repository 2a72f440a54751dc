import { common, minimal } from 'node-mavlink';
import type { Vector3 } from '../../geometry/vector.js';
import { PX4_CAMERA } from '../camera.js';
import type { Autopilot, Firmware, Hardware } from '../firmware.js';
import { finiteOr, IDLE, isHorizontal, type Demand, type Limits } from '../flight/demand.js';
import { forever, Navigator, type Task } from '../flight/navigator.js';
import { HOME, toNed } from '../physics/geodesy.js';
import type { RadioFrame, SwitchPosition } from '../pilot/radio.js';
import { build, type Received, type Sender } from '../protocol/codec.js';
import { acknowledgement, FORCE, type Command } from '../protocol/command.js';
import { SetMode } from '../protocol/legacy.js';
import { isPositionTarget } from '../protocol/setpoints.js';
import { Streams } from '../protocol/streams.js';
import { Commander } from './commander.js';
import { modeInSlot, modeNumbered, SWITCH, type Px4Mode } from './modes.js';
import { readAttitudeTarget, readPositionTarget, type OffboardSetpoint } from './offboard.js';
import { defaultParameters, type Px4Parameter } from './parameters.js';
import { RcInput } from './rc-input.js';
import { px4Streams } from './telemetry.js';

const { MavCmd, MavResult } = common;
const CHANGE_MODE_FLAG = 1;
/** PX4 takes any SPEED_TYPE for this one. */
const GROUND_SPEED = 1;
/** EKF2 aligns its yaw once in each flight, early in the climb. */
const ALIGNMENT_HEIGHT_M = 1.5;
const GROUND_STATION_TIMEOUT_S = 2.5;

const verdict = (accepted: boolean) => (accepted ? MavResult.ACCEPTED : MavResult.TEMPORARILY_REJECTED);

/** PX4 v1.16 on a multicopter. The pilot's roll and pitch sticks are centred. */
class Px4 implements Firmware {
  readonly streams: Streams;
  readonly #hardware: Hardware<Px4Parameter>;
  readonly #commander: Commander;
  readonly #navigator: Navigator;
  readonly #rc: RcInput;
  readonly #status: { commander: Commander; rc: RcInput; batteryLow: boolean; alignments: number };
  #task: Task;
  #offboardDemand: Demand | undefined;
  #holdNedM: Vector3 | undefined;
  #takeoffDownM = NaN;
  #aligned = false;
  #wasInFailsafe = false;
  #groundStationHeardS = -Infinity;
  #lateVerdicts: common.CommandAck[] = [];

  constructor(hardware: Hardware<Px4Parameter>) {
    const { board, missions, parameters, port } = hardware;
    this.#hardware = hardware;
    this.#rc = new RcInput(hardware);
    this.#commander = new Commander(hardware, this.#rc, () => this.#enterMode());
    this.#navigator = new Navigator(board, missions, () => ({
      speedMps: parameters.get('MPC_XY_CRUISE'),
      climbMps: parameters.get('MPC_Z_VEL_MAX_UP'),
      descentMps: parameters.get('MPC_Z_VEL_MAX_DN'),
      accelerationMps2: parameters.get('MPC_ACC_HOR'),
      verticalAccelerationMps2: parameters.get('MPC_ACC_DOWN_MAX'),
      takeoffClimbMps: parameters.get('MPC_TKO_SPEED'),
      landingSinkMps: parameters.get('MPC_LAND_SPEED'),
      slowLandingHeightM: parameters.get('MPC_LAND_ALT2'),
      returnHeightM: parameters.get('RTL_RETURN_ALT'),
    }));
    this.#status = { commander: this.#commander, rc: this.#rc, batteryLow: false, alignments: 0 };
    this.streams = new Streams(port, px4Streams(hardware, this.#status));
    this.#task = this.#taskOf(this.mode);
  }

  get mode(): Px4Mode {
    return this.#commander.mode;
  }

  startAirborne(): void {
    this.#aligned = true;
    this.#commander.startAirborne();
  }

  pilotSelects(position: SwitchPosition): boolean {
    return this.#commander.intend(SWITCH[position]);
  }

  pilotArms(): boolean {
    return this.#commander.arm();
  }

  batteryFailsafe(): void {
    this.#status.batteryLow = true;
    this.#commander.batteryFailsafe();
    this.#say('Critical battery level');
  }

  step(frame: RadioFrame | undefined): Demand {
    const { board, port, parameters, modeLog } = this.#hardware;
    board.ignoresGps = parameters.get('EKF2_GPS_CTRL') === 0;
    for (const late of this.#lateVerdicts.splice(0)) port.send(late);
    const slot = this.#rc.step(frame);
    const selected = slot === undefined ? undefined : modeInSlot(parameters.get(`COM_FLTMODE${slot + 1}`));
    if (selected) modeLog.as({ by: 'pilot' }, () => this.#commander.intend(selected));
    this.#commander.step();
    if (this.#commander.failsafe && !this.#wasInFailsafe) this.#say('Failsafe activated');
    this.#wasInFailsafe = this.#commander.failsafe;

    const aligned = !board.landed && (this.#aligned || board.heightAboveHomeM > ALIGNMENT_HEIGHT_M);
    if (aligned && !this.#aligned) this.#status.alignments += 1;
    this.#aligned = aligned;

    const next = this.#task.next();
    if (!next.done) return next.value;
    this.#finishTask();
    return board.demand;
  }

  receive(received: Received): boolean {
    const { message } = received;
    const { board } = this.#hardware;
    if (isPositionTarget(message)) {
      this.#takeSetpoint(readPositionTarget(message, board, this.#offboardLimits));
    } else if (message instanceof common.SetAttitudeTarget) {
      this.#takeSetpoint(readAttitudeTarget(message));
    } else if (message instanceof SetMode) {
      const { baseMode, customMode } = message;
      this.#setMode(received, baseMode, (customMode >> 16) & 0xff, customMode >>> 24);
    } else if (message instanceof minimal.Heartbeat && message.type === minimal.MavType.GCS) {
      this.#groundStationHeardS = board.timeS;
    }
    return false;
  }

  execute(command: Command): common.MavResult {
    const { board, missions } = this.#hardware;
    const commander = this.#commander;
    const { param1, param2 } = command;
    switch (command.id) {
      case MavCmd.DO_SET_MODE:
        // The receiver accepts it whatever it asks for. The commander's verdict is a second acknowledgement.
        this.#setMode(command.sender, param1, param2, command.param3);
        return MavResult.ACCEPTED;
      case MavCmd.COMPONENT_ARM_DISARM:
        if (param1 === 1) return verdict(commander.arm(param2 === FORCE));
        if (param1 !== 0) return MavResult.UNSUPPORTED;
        if (board.landed || param2 === FORCE) commander.disarm();
        return verdict(!board.armed);
      case MavCmd.DO_FLIGHTTERMINATION:
        return param1 > 0.5 && commander.intend('Termination') ? MavResult.ACCEPTED : MavResult.DENIED;
      case MavCmd.NAV_TAKEOFF:
        return verdict(this.#takeOff(command.altitudeM));
      case MavCmd.NAV_LAND:
        return verdict(commander.intend('Land'));
      case MavCmd.NAV_RETURN_TO_LAUNCH:
        return verdict(commander.intend('Return'));
      case MavCmd.DO_REPOSITION:
        return this.#reposition(command);
      case MavCmd.MISSION_START:
        if (missions.isEmpty || (param1 >= 0 && !missions.jumpTo(param1))) return MavResult.DENIED;
        return verdict(commander.intend('Mission') && commander.arm());
      case MavCmd.DO_CHANGE_SPEED:
        this.#navigator.restoreSpeeds();
        this.#navigator.changeSpeed(GROUND_SPEED, param2);
        return MavResult.ACCEPTED;
      case MavCmd.SET_MESSAGE_INTERVAL:
        return this.#setInterval(param1, param2) ? MavResult.ACCEPTED : MavResult.FAILED;
      case MavCmd.REQUEST_MESSAGE:
        return this.streams.sendNow(param1) ? MavResult.ACCEPTED : MavResult.DENIED;
      default:
        return MavResult.UNSUPPORTED;
    }
  }

  /** Offboard has no trajectory smoothing, so it flies at the position controller's own limits. */
  get #offboardLimits(): Limits {
    const { parameters } = this.#hardware;
    return {
      ...this.#navigator.limits,
      speedMps: parameters.get('MPC_XY_VEL_MAX'),
    };
  }

  #takeSetpoint(setpoint: OffboardSetpoint | undefined): void {
    if (!setpoint) return;
    this.#commander.noteSetpoint(setpoint.needsPosition);
    if (this.mode === 'Offboard') this.#offboardDemand = setpoint.demand;
  }

  #setMode(sender: Sender, baseMode: number, main: number, sub: number): void {
    const mode =
      baseMode & minimal.MavModeFlag.CUSTOM_MODE_ENABLED ? modeNumbered(main, sub || 0) : undefined;
    const result = verdict(mode !== undefined && this.#commander.intend(mode));
    this.#lateVerdicts.push(acknowledgement({ id: MavCmd.DO_SET_MODE, sender }, result));
  }

  #setInterval(messageId: number, intervalUs: number): boolean {
    if (messageId === minimal.Heartbeat.MSG_ID) return false;
    const intervalS = intervalUs > 0 ? intervalUs / 1e6 : intervalUs < 0 ? Infinity : 'default';
    return this.streams.setInterval(messageId, intervalS);
  }

  /** The altitude is above sea level, whatever frame the command names. NaN means MIS_TAKEOFF_ALT. */
  #takeOff(altitudeMslM: number): boolean {
    if (!this.#commander.intend('Takeoff')) return false;
    this.#takeoffDownM = HOME.altitudeMslM - altitudeMslM;
    if (this.mode === 'Takeoff') this.#task = this.#taskOf('Takeoff');
    return true;
  }

  /** The navigator moves a vehicle that is in Hold even when the commander answers that it cannot. */
  #reposition(command: Command): common.MavResult {
    const { latitudeDeg, longitudeDeg, altitudeM: altitudeMslM, param4: yawRad } = command;
    const changesMode = command.param2 === CHANGE_MODE_FLAG;
    const result = changesMode ? verdict(this.#commander.intend('Hold')) : MavResult.UNSUPPORTED;
    if (this.mode !== 'Hold' || !this.#hardware.board.armed) return result;

    const asked = toNed({ latitudeDeg, longitudeDeg, altitudeMslM });
    const stop = this.#navigator.stoppingPointNedM;
    const adjustsOnly = Number.isFinite(altitudeMslM) || Number.isFinite(yawRad);
    const [northM, eastM] = isHorizontal(asked) ? asked : adjustsOnly ? (this.#holdNedM ?? stop) : stop;
    this.#holdNedM = [northM, eastM, finiteOr(asked[2], stop[2])];
    this.#navigator.changeSpeed(GROUND_SPEED, command.param1);
    this.#task = this.#navigator.hold(this.#holdNedM, yawRad);
    return result;
  }

  #enterMode(): void {
    this.#navigator.restoreSpeeds();
    this.#offboardDemand = undefined;
    this.#holdNedM = undefined;
    this.#takeoffDownM = NaN;
    this.#task = this.#taskOf(this.mode);
  }

  *#taskOf(mode: Px4Mode): Task {
    const { board, parameters, pilot } = this.#hardware;
    const navigator = this.#navigator;
    const piloted = (assistance: 'position' | 'altitude' | 'none') =>
      forever(() => navigator.piloted(assistance, pilot.throttleStick));
    switch (mode) {
      case 'Manual':
      case 'Acro':
      case 'Stabilized':
        return yield* piloted('none');
      case 'Altitude':
        return yield* piloted('altitude');
      case 'Position':
        return yield* piloted('position');
      case 'Offboard':
        return yield* forever(
          () =>
            this.#offboardDemand ??
            navigator.piloted(board.estimate.positionValid ? 'position' : 'altitude', 0.5),
        );
      case 'Hold':
        while (board.landed) yield IDLE;
        return yield* navigator.hold();
      case 'Takeoff': {
        while (!board.armed) yield IDLE;
        const defaultDownM = board.estimate.positionNedM[2] - parameters.get('MIS_TAKEOFF_ALT');
        const downM = finiteOr(this.#takeoffDownM, defaultDownM);
        yield* navigator.takeOff(downM);
        const [northM, eastM, reachedDownM] = board.estimate.positionNedM;
        this.#holdNedM = [northM, eastM, Math.min(downM, reachedDownM)];
        return;
      }
      case 'Mission':
        return yield* navigator.flyMission();
      case 'Return':
        return yield* navigator.returnHome();
      case 'Land':
      case 'Descend':
        return yield* navigator.land();
      case 'Termination':
        return yield* forever(() => IDLE);
    }
  }

  /** A takeoff or a mission that ends in the air leaves the vehicle in Hold. */
  #finishTask(): void {
    const placeNedM = this.#holdNedM;
    if (!this.#hardware.board.landed) this.#commander.intend('Hold');
    this.#task = this.#navigator.hold(placeNedM);
  }

  /** Only a link with a ground station on it gets texts. */
  #say(text: string): void {
    const { board, port } = this.#hardware;
    if (board.timeS - this.#groundStationHeardS > GROUND_STATION_TIMEOUT_S) return;
    port.send(build(common.StatusText, { severity: common.MavSeverity.CRITICAL, text }));
  }
}

export const PX4: Autopilot<Px4Parameter> = {
  estimator: {
    blendS: 2.7,
    positionGateM: 5.5,
    velocityGateMps: 1.2,
    ratioLagS: 0.5,
    resetAfterS: 14,
    validForS: 5,
  },
  flyingThrust: 0.2,
  integerEncoding: 'bytewise',
  missions: { firstFlownIndex: 0, request: common.MissionRequestInt },
  camera: PX4_CAMERA,
  obeysAnyComponent: false,
  switchPulsesUs: [1000, 1240, 1400, 1580, 1760, 2000],
  parameters: defaultParameters,
  boot: (hardware) => new Px4(hardware),
};
