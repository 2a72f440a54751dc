import { ardupilotmega, common, minimal } from 'node-mavlink';
import { radians } from '../../geometry/trigonometry.js';
import { ARDUCOPTER_CAMERA } from '../camera.js';
import type { Autopilot, Firmware, Hardware } from '../firmware.js';
import { IDLE, standStill, type Demand } from '../flight/demand.js';
import { forever, Navigator, type Task } from '../flight/navigator.js';
import { placeOf } from '../flight/places.js';
import { STEP_S } from '../flight/step.js';
import type { RadioFrame, SwitchPosition } from '../pilot/radio.js';
import { build, type Received } from '../protocol/codec.js';
import { FORCE, type Command } from '../protocol/command.js';
import { FloatMissionItem, MissionRequest, RequestDataStream, SetMode } from '../protocol/legacy.js';
import { toIntegerItem, type MissionItem } from '../protocol/missions.js';
import { isPositionTarget } from '../protocol/setpoints.js';
import { Streams } from '../protocol/streams.js';
import { Guided } from './guided.js';
import { modeNumbered, MODES, SWITCH, type CopterMode } from './modes.js';
import { defaultParameters, type CopterParameter } from './parameters.js';
import { RcInput } from './rc-input.js';
import { copterStreams, STREAM_GROUPS, type CopterStatus } from './telemetry.js';

const { MavCmd, MavFrame, MavResult, MavSeverity } = common;
/** A mission item with this in `current` is no upload: it is a Guided destination. */
const GO_THERE_NOW = 2;
const CHANGE_MODE_FLAG = 1;
const DO_AUX_FUNCTION: number = ardupilotmega.MavCmd.DO_AUX_FUNCTION;
const [GPS_DISABLE, SWITCH_HIGH] = [65, 2];
const ALL_GROUPS = 0;
const CENTRED = 0.5;
/** 80% of the 400 Hz main loop, in whole milliseconds. */
const MIN_INTERVAL_US = 3000;
/** EKF_CHECK_ITERATIONS_MAX at 10 Hz, and LAND_WITH_DELAY_MS. */
const ESTIMATOR_FAILSAFE_AFTER_S = 1;
const FAILSAFE_LANDING_PAUSE_S = 4;
/** By the value of FS_EKF_ACTION and of BATT_FS_LOW_ACT. 0 only reports. */
const ESTIMATOR_ACTIONS: Partial<Record<number, CopterMode>> = { 1: 'Land', 2: 'AltHold', 3: 'Land' };
const BATTERY_ACTIONS: Partial<Record<number, CopterMode>> = { 1: 'Land', 2: 'RTL' };
/** By the value of FS_THR_ENABLE. Every other action is flown as a return. */
const RADIO_ACTIONS: Partial<Record<number, CopterMode>> = { 3: 'Land', 7: 'Brake' };
/** The bit of FS_OPTIONS that lets a mode go on without the radio. */
const GOES_ON_WITHOUT_RADIO: Partial<Record<CopterMode, number>> = {
  Auto: 1,
  Guided: 4,
  'Guided-NoGPS': 4,
  Land: 8,
};

const verdict = (accepted: boolean) => (accepted ? MavResult.ACCEPTED : MavResult.FAILED);

/** ArduCopter 4.7. A failsafe changes the mode once, and anybody may change it back. */
class ArduCopter implements Firmware {
  readonly streams: Streams;
  readonly #hardware: Hardware<CopterParameter>;
  readonly #navigator: Navigator;
  readonly #rc: RcInput;
  readonly #status: CopterStatus;
  #task: Task;
  #guided: Guided | undefined;
  #missionStarted = false;
  #missionPaused = false;
  #withoutPositionS = 0;
  #wasGlitching = false;

  constructor(hardware: Hardware<CopterParameter>) {
    const { board, missions, parameters, port } = hardware;
    const metres = (name: CopterParameter) => parameters.get(name) / 100;
    this.#hardware = hardware;
    this.#rc = new RcInput(hardware);
    this.#status = { mode: 'Stabilize', batteryLow: false, estimatorFailsafe: false, rc: this.#rc };
    this.#navigator = new Navigator(board, missions, () => ({
      speedMps: metres('WPNAV_SPEED'),
      climbMps: metres('WPNAV_SPEED_UP'),
      descentMps: metres('WPNAV_SPEED_DN'),
      accelerationMps2: metres('WPNAV_ACCEL'),
      verticalAccelerationMps2: metres('WPNAV_ACCEL_Z'),
      takeoffClimbMps: metres('WPNAV_SPEED_UP'),
      landingSinkMps: metres('LAND_SPEED'),
      slowLandingHeightM: metres('LAND_ALT_LOW'),
      returnHeightM: metres('RTL_ALT'),
    }));
    this.streams = new Streams(port, copterStreams(hardware, this.#status));
    this.#task = this.#taskOf(this.mode, 0);
  }

  get mode(): CopterMode {
    return this.#status.mode;
  }

  startAirborne(): void {
    const { board, pilot } = this.#hardware;
    board.armInFlight();
    if (pilot.radio) this.#rc.settle(pilot.radio.slot);
    this.#setMode('Guided');
  }

  pilotSelects(position: SwitchPosition): boolean {
    return this.#setMode(SWITCH[position]);
  }

  pilotArms(): boolean {
    return this.#arm(false);
  }

  batteryFailsafe(): void {
    const { board, parameters } = this.#hardware;
    this.#status.batteryLow = true;
    this.#say(MavSeverity.WARNING, 'Battery Failsafe');
    const action = BATTERY_ACTIONS[parameters.get('BATT_FS_LOW_ACT')];
    if (action && board.armed) this.#failsafeTo(action);
  }

  step(frame: RadioFrame | undefined): Demand {
    const { board, parameters, pilot } = this.#hardware;
    if (pilot.radio) this.#readRadio(frame);
    this.#watchEstimator();
    const delayS = parameters.get('DISARM_DELAY');
    if (delayS > 0 && board.idleForS >= delayS) this.#disarm();
    return this.#task.next().value ?? IDLE;
  }

  receive(received: Received): boolean {
    const { message } = received;
    if (isPositionTarget(message)) {
      if (this.mode === 'Guided') this.#guided?.takePositionTarget(message);
    } else if (message instanceof common.SetAttitudeTarget) {
      this.#guided?.takeAttitudeTarget(message);
    } else if (message instanceof SetMode) {
      this.#setModeNumbered(message.baseMode, message.customMode);
    } else if (message instanceof RequestDataStream) {
      this.#setGroupRate(message.reqStreamId, message.startStop ? message.reqMessageRate : 0);
    } else if (message instanceof FloatMissionItem || message instanceof common.MissionItemInt) {
      if (message.current !== GO_THERE_NOW) return false;
      const { ACCEPTED, ERROR } = common.MavMissionResult;
      this.#hardware.missions.acknowledge(
        received,
        this.#flyToItem(toIntegerItem(message)) ? ACCEPTED : ERROR,
      );
      return true;
    }
    return false;
  }

  execute(command: Command): common.MavResult {
    const { board } = this.#hardware;
    const { param1, param2 } = command;
    const id: number = command.id;
    if (id === DO_AUX_FUNCTION && param1 === GPS_DISABLE) {
      board.ignoresGps = param2 === SWITCH_HIGH;
      return MavResult.ACCEPTED;
    }
    switch (command.id) {
      case MavCmd.DO_SET_MODE:
        return this.#setModeNumbered(param1, param2);
      case MavCmd.COMPONENT_ARM_DISARM:
        if (param1 === 1) return verdict(this.#arm(param2 === FORCE));
        if (param1 !== 0) return MavResult.UNSUPPORTED;
        if (board.landed || param2 === FORCE) this.#disarm();
        return verdict(!board.armed);
      case MavCmd.DO_FLIGHTTERMINATION:
        if (param1 > 0.5) this.#disarm();
        return verdict(param1 > 0.5);
      case MavCmd.NAV_TAKEOFF:
        return this.#takeOff(command);
      case MavCmd.NAV_LAND:
        return verdict(this.#setMode('Land'));
      case MavCmd.NAV_RETURN_TO_LAUNCH:
        return verdict(this.#setMode('RTL'));
      case MavCmd.NAV_LOITER_UNLIM:
        return verdict(this.#setMode('Loiter'));
      case MavCmd.DO_REPOSITION:
        return this.#reposition(command);
      case MavCmd.MISSION_START:
        if (param1 !== 0 || param2 !== 0) return MavResult.DENIED;
        if (!this.#setMode('Auto')) return MavResult.FAILED;
        this.#missionStarted = true;
        return MavResult.ACCEPTED;
      case MavCmd.DO_PAUSE_CONTINUE:
        return param1 === 0 || param1 === 1 ? verdict(this.#pause(param1 === 0)) : MavResult.DENIED;
      case MavCmd.CONDITION_YAW:
        return verdict(this.#turn(command));
      case MavCmd.DO_CHANGE_SPEED:
        if (!(param2 > 0)) return MavResult.DENIED;
        return verdict(this.#takesSpeeds && this.#navigator.changeSpeed(param1, param2));
      case MavCmd.SET_MESSAGE_INTERVAL:
        return this.#setInterval(param1, param2) ? MavResult.ACCEPTED : MavResult.DENIED;
      case MavCmd.REQUEST_MESSAGE:
        this.streams.sendNow(param1);
        return verdict(this.streams.intervalS(param1) !== undefined);
      default:
        return MavResult.UNSUPPORTED;
    }
  }

  get #takesSpeeds(): boolean {
    return this.#guided !== undefined || this.mode === 'Auto' || this.mode === 'RTL';
  }

  #setModeNumbered(baseMode: number, number: number): common.MavResult {
    if (!(baseMode & minimal.MavModeFlag.CUSTOM_MODE_ENABLED)) return MavResult.DENIED;
    const mode = modeNumbered(number);
    return verdict(mode !== undefined && this.#setMode(mode));
  }

  /** Asking for the present mode succeeds and changes nothing: the old target stays in force. */
  #setMode(mode: CopterMode, landingPauseS = 0): boolean {
    const changes = mode !== this.mode;
    const refusal = changes && this.#hardware.board.armed ? this.#obstacleTo(mode) : undefined;
    if (refusal) {
      this.#say(MavSeverity.WARNING, `Mode change to ${mode.toUpperCase()} failed: ${refusal}`);
      return false;
    }
    this.#hardware.modeLog.note(mode);
    if (!changes) return true;
    this.#status.mode = mode;
    this.#startMode(landingPauseS);
    this.streams.sendNow(minimal.Heartbeat.MSG_ID);
    return true;
  }

  #obstacleTo(mode: CopterMode): string | undefined {
    const { board, missions } = this.#hardware;
    if (MODES[mode].needsPosition && !board.estimate.positionValid) return 'requires position';
    return mode === 'Auto' && missions.isEmpty ? 'init failed' : undefined;
  }

  #startMode(landingPauseS = 0): void {
    const { mode } = this;
    const isGuided = mode === 'Guided' || mode === 'Guided-NoGPS';
    this.#guided = isGuided
      ? new Guided(this.#hardware, this.#navigator, mode === 'Guided-NoGPS')
      : undefined;
    this.#navigator.restoreSpeeds();
    this.#missionStarted = false;
    this.#missionPaused = false;
    this.#task = this.#taskOf(mode, landingPauseS);
  }

  *#taskOf(mode: CopterMode, landingPauseS: number): Task {
    const navigator = this.#navigator;
    const piloted = (assistance: 'position' | 'altitude' | 'none') =>
      forever(() =>
        navigator.piloted(assistance, this.#rc.failsafe ? CENTRED : this.#hardware.pilot.throttleStick),
      );
    switch (mode) {
      case 'Stabilize':
      case 'Acro':
        return yield* piloted('none');
      case 'AltHold':
        return yield* piloted('altitude');
      case 'Loiter':
      case 'PosHold':
        return yield* piloted('position');
      case 'Guided':
      case 'Guided-NoGPS':
        return yield* forever(() => this.#guided?.step() ?? IDLE);
      case 'Brake':
        return yield* forever(() => navigator.piloted('position', CENTRED));
      case 'Auto':
        yield* this.#flyMission();
        break;
      case 'RTL':
        yield* navigator.returnHome();
        break;
      case 'Land':
        yield* navigator.land(undefined, landingPauseS);
        break;
    }
    if (this.#hardware.board.landed) this.#hardware.board.disarm();
    yield* navigator.hold();
  }

  /** On the ground it waits for MISSION_START or for the pilot's throttle. */
  *#flyMission(): Task {
    const { board, missions, pilot } = this.#hardware;
    while (board.landed && !this.#missionStarted && pilot.throttleStick <= 0.5) yield IDLE;
    if (!missions.current) missions.rewind();
    for (const demand of this.#navigator.flyMission()) {
      yield demand;
      while (this.#missionPaused) yield standStill(this.#navigator.limits);
    }
  }

  #arm(forced: boolean): boolean {
    const { board } = this.#hardware;
    if (board.armed) return true;
    const refusal = forced ? undefined : this.#obstacleToArming();
    if (refusal) {
      this.#say(MavSeverity.CRITICAL, `Arm: ${refusal}`);
      return false;
    }
    board.arm();
    this.#say(MavSeverity.INFO, 'Arming motors');
    return true;
  }

  #obstacleToArming(): string | undefined {
    const { preventsArming, needsPosition } = MODES[this.mode];
    if (preventsArming) return `${this.mode.toUpperCase()} mode not armable`;
    if (needsPosition && !this.#hardware.board.estimate.positionValid) return 'Need Position Estimate';
    if (this.#rc.failsafe) return 'Radio failsafe on';
    return this.#status.batteryLow ? 'Battery failsafe' : undefined;
  }

  #disarm(): void {
    if (!this.#hardware.board.armed) return;
    this.#hardware.board.disarm();
    this.#say(MavSeverity.INFO, 'Disarming motors');
    this.#startMode();
  }

  #takeOff({ frame, altitudeM }: Command): common.MavResult {
    const { board } = this.#hardware;
    if (frame !== undefined && frame !== MavFrame.GLOBAL_RELATIVE_ALT) return MavResult.DENIED;
    const possible = this.mode === 'Guided' && board.armed && board.landed;
    if (!possible || !(altitudeM > board.heightAboveHomeM)) return MavResult.FAILED;
    this.#guided?.takeOff(altitudeM);
    return MavResult.ACCEPTED;
  }

  #reposition({ frame, param2, latitudeDeg, longitudeDeg, altitudeM }: Command): common.MavResult {
    const { board } = this.#hardware;
    if (!this.#guided && !(param2 & CHANGE_MODE_FLAG)) return MavResult.DENIED;
    const onEarth = Math.abs(latitudeDeg) <= 90 && Math.abs(longitudeDeg) <= 180;
    const placed = onEarth && (latitudeDeg !== 0 || longitudeDeg !== 0) && Number.isFinite(altitudeM);
    const place = placeOf(board, frame ?? MavFrame.GLOBAL_RELATIVE_ALT, latitudeDeg, longitudeDeg, altitudeM);
    if (!placed || !place) return MavResult.DENIED;
    if (!this.#guided && !this.#setMode('Guided')) return MavResult.FAILED;
    if (this.mode === 'Guided') this.#guided?.flyTo(place);
    return MavResult.ACCEPTED;
  }

  #flyToItem({ frame, x, y, z }: MissionItem): boolean {
    const place = placeOf(this.#hardware.board, frame, x / 1e7, y / 1e7, z);
    if (!place || this.mode !== 'Guided') return false;
    this.#guided?.flyTo(place);
    return true;
  }

  #pause(paused: boolean): boolean {
    if (this.#guided) this.#guided.paused = paused;
    else if (this.mode === 'Auto') this.#missionPaused = paused;
    else return false;
    return true;
  }

  #turn({ param1: angleDeg, param3: direction, param4: relative }: Command): boolean {
    if (!(angleDeg >= 0 && angleDeg <= 360) || (relative !== 0 && relative !== 1)) return false;
    const turnedRad =
      this.#hardware.board.estimate.headingRad + radians(direction < 0 ? -angleDeg : angleDeg);
    this.#guided?.turnTo(relative ? turnedRad : radians(angleDeg));
    return true;
  }

  #setInterval(messageId: number, intervalUs: number): boolean {
    if (intervalUs === 0) return this.streams.setInterval(messageId, 'default');
    if (intervalUs === -1) return this.streams.setInterval(messageId, Infinity);
    return intervalUs >= MIN_INTERVAL_US && this.streams.setInterval(messageId, intervalUs / 1e6);
  }

  /** It overwrites whatever rates SET_MESSAGE_INTERVAL gave these messages. */
  #setGroupRate(group: number, rateHz: number): void {
    const kinds =
      group === ALL_GROUPS ? [...STREAM_GROUPS.values()].flat() : (STREAM_GROUPS.get(group) ?? []);
    for (const kind of kinds) this.streams.setInterval(kind.MSG_ID, 1 / rateHz);
  }

  #readRadio(frame: RadioFrame | undefined): void {
    const { modeLog, parameters } = this.#hardware;
    const wasLost = this.#rc.failsafe;
    const slot = this.#rc.step(frame);
    if (this.#rc.failsafe && !wasLost) this.#radioFailsafe();
    const mode = slot === undefined ? undefined : modeNumbered(parameters.get(`FLTMODE${slot + 1}`));
    if (mode) modeLog.as({ by: 'pilot' }, () => this.#setMode(mode));
  }

  #radioFailsafe(): void {
    const { board, parameters } = this.#hardware;
    if (!board.armed) return;
    this.#say(MavSeverity.WARNING, 'Radio Failsafe');
    if (board.landed) this.#disarm();
    else if (!(parameters.get('FS_OPTIONS') & (GOES_ON_WITHOUT_RADIO[this.mode] ?? 0))) {
      this.#failsafeTo(RADIO_ACTIONS[parameters.get('FS_THR_ENABLE')] ?? 'RTL');
    }
  }

  #watchEstimator(): void {
    const { board, parameters } = this.#hardware;
    const { glitching, positionValid } = board.estimate;
    if (glitching !== this.#wasGlitching) {
      this.#say(MavSeverity.CRITICAL, glitching ? 'GPS Glitch or Compass error' : 'Glitch cleared');
    }
    this.#wasGlitching = glitching;

    this.#withoutPositionS = positionValid ? 0 : this.#withoutPositionS + STEP_S;
    const failed = this.#withoutPositionS >= ESTIMATOR_FAILSAFE_AFTER_S;
    const begins = failed && !this.#status.estimatorFailsafe;
    this.#status.estimatorFailsafe = failed;
    if (!begins || !board.armed) return;
    const action = ESTIMATOR_ACTIONS[parameters.get('FS_EKF_ACTION')];
    if (!action || !MODES[this.mode].needsPosition) {
      this.#say(MavSeverity.CRITICAL, 'EKF Failsafe');
      return;
    }
    this.#failsafeTo(action);
    this.#say(MavSeverity.CRITICAL, `EKF Failsafe: changed to ${this.mode.toUpperCase()} Mode`);
  }

  #failsafeTo(mode: CopterMode): void {
    const enters = (next: CopterMode) => this.#setMode(next, FAILSAFE_LANDING_PAUSE_S);
    this.#hardware.modeLog.as({ by: 'failsafe' }, () => enters(mode) || enters('Land'));
  }

  #say(severity: common.MavSeverity, text: string): void {
    this.#hardware.port.send(build(common.StatusText, { severity, text }));
  }
}

export const ARDUCOPTER: Autopilot<CopterParameter> = {
  estimator: {
    blendS: 3,
    positionGateM: 8,
    velocityGateMps: 2.5,
    ratioLagS: 0,
    resetAfterS: 10,
    validForS: 7,
  },
  flyingThrust: 0,
  integerEncoding: 'cast',
  missions: { firstFlownIndex: 1, request: MissionRequest },
  camera: ARDUCOPTER_CAMERA,
  obeysAnyComponent: true,
  switchPulsesUs: [1165, 1295, 1425, 1555, 1685, 1815],
  parameters: defaultParameters,
  boot: (hardware) => new ArduCopter(hardware),
};
