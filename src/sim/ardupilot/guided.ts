import { common } from 'node-mavlink';
import { levelAt } from '../../geometry/quaternion.js';
import { add, clamp, scale, subtract, ZERO, type Vector3 } from '../../geometry/vector.js';
import type { Hardware } from '../firmware.js';
import {
  finiteOr,
  IDLE,
  standStill,
  trajectory,
  type AttitudeDemand,
  type Demand,
  type Target,
} from '../flight/demand.js';
import type { Navigator, Task } from '../flight/navigator.js';
import { fromHeading, placeOf } from '../flight/places.js';
import { STEP_S } from '../flight/step.js';
import {
  accelerationOf,
  ATTITUDE_IGNORE,
  FORCE_SET,
  IGNORE,
  velocityOf,
  yawOf,
  type PositionTarget,
} from '../protocol/setpoints.js';
import type { CopterParameter } from './parameters.js';

type SubMode = 'position' | 'velocity' | 'position_and_velocity' | 'attitude';

const { MavFrame } = common;
const BODY_FRAMES = [MavFrame.BODY_NED, MavFrame.BODY_OFFSET_NED];
const LOCAL_FRAMES = [MavFrame.LOCAL_NED, MavFrame.LOCAL_OFFSET_NED, ...BODY_FRAMES];
const RAW_THRUST_OPTION = 1 << 3;
/** Quaternion::is_unit_length, on the squared length. */
const UNIT_TOLERANCE = 1e-3;
const MAX_SANE_MPS = 1000;

/**
 * Guided and Guided-NoGPS (mode_guided.cpp, GCS_MAVLink_Copter.cpp). No setpoint is ever answered:
 * one that makes no sense silently becomes a stop.
 */
export class Guided {
  readonly #hardware: Hardware<CopterParameter>;
  readonly #navigator: Navigator;
  #task: Task;
  #subMode: SubMode;
  #yawRad = NaN;
  /** While it is set, setpoints are taken but not flown. */
  paused = false;

  constructor(hardware: Hardware<CopterParameter>, navigator: Navigator, withoutGps: boolean) {
    this.#hardware = hardware;
    this.#navigator = navigator;
    this.#subMode = withoutGps ? 'attitude' : 'velocity';
    this.#task = withoutGps ? this.#level() : this.#stop();
  }

  step(): Demand {
    if (this.paused) return standStill(this.#navigator.limits);
    return this.#task.next().value ?? IDLE;
  }

  takeOff(heightM: number): void {
    this.#task = this.#takeOff(this.#hardware.board.homeNedM[2] - heightM);
  }

  /** It never times out. */
  flyTo(positionNedM: Vector3): void {
    this.#yawRad = NaN;
    this.#enter('position');
    this.#task = this.#follow({ positionNedM }, Infinity);
  }

  turnTo(yawRad: number): void {
    this.#yawRad = yawRad;
  }

  takePositionTarget(message: PositionTarget): void {
    const target = this.#read(message);
    if (!target) {
      this.#restart();
      return;
    }
    const { yawRad, yawRateRadps } = yawOf(message);
    const relativeRad = BODY_FRAMES.includes(message.coordinateFrame) ? this.#headingRad : 0;
    this.#yawRad = yawRad + relativeRad;
    const onlyPosition = !target.velocityNedMps && !target.accelerationNedMps2;
    this.#enter(onlyPosition ? 'position' : target.positionNedM ? 'position_and_velocity' : 'velocity');
    this.#task = this.#follow({ ...target, yawRateRadps }, onlyPosition ? Infinity : this.#timeoutS);
  }

  takeAttitudeTarget(message: common.SetAttitudeTarget): void {
    const { typeMask, bodyRollRate, bodyPitchRate, bodyYawRate } = message;
    const [w = 0, x = 0, y = 0, z = 0] = message.q;
    const hasAttitude = !(typeMask & ATTITUDE_IGNORE.attitude);
    const ignoredRates = typeMask & ATTITUDE_IGNORE.rates;
    const usable =
      !(typeMask & ATTITUDE_IGNORE.thrust) &&
      (ignoredRates === 0 || ignoredRates === ATTITUDE_IGNORE.rates) &&
      (!hasAttitude || Math.abs(w * w + x * x + y * y + z * z - 1) < UNIT_TOLERANCE);
    if (!usable) {
      this.#restart();
      return;
    }
    this.#enter('attitude');
    this.#task = this.#holdAttitude(this.#timeoutS, {
      kind: 'attitude',
      attitude: hasAttitude ? [w, x, y, z] : undefined,
      ratesFrdRadps: ignoredRates ? ZERO : [bodyRollRate, bodyPitchRate, bodyYawRate],
      lift: this.#liftOf(clamp(finiteOr(message.thrust, 0.5), 0, 1)),
    });
  }

  /** A different kind of setpoint undoes DO_CHANGE_SPEED. */
  #enter(subMode: SubMode): void {
    if (subMode !== this.#subMode) this.#navigator.restoreSpeeds();
    this.#subMode = subMode;
  }

  get #headingRad(): number {
    return this.#hardware.board.estimate.headingRad;
  }

  get #timeoutS(): number {
    return this.#hardware.board.timeS + this.#hardware.parameters.get('GUID_TIMEOUT');
  }

  /** By default the thrust field is a climb rate, and 0.5 keeps the height. */
  #liftOf(thrust: number): AttitudeDemand['lift'] {
    if (this.#hardware.parameters.get('GUID_OPTIONS') & RAW_THRUST_OPTION) return { thrust };
    const limits = this.#navigator.defaultLimits;
    return { climbMps: (2 * thrust - 1) * (thrust > 0.5 ? limits.climbMps : limits.descentMps), limits };
  }

  /** One ignore bit drops all three axes of its group. */
  #read(message: PositionTarget): Partial<Target> | undefined {
    const { typeMask, coordinateFrame } = message;
    const { board } = this.#hardware;
    const isLocal = message instanceof common.SetPositionTargetLocalNed;
    if (isLocal && !LOCAL_FRAMES.includes(coordinateFrame)) return undefined;
    const turned = (vector: Vector3) =>
      isLocal && BODY_FRAMES.includes(coordinateFrame) ? fromHeading(board, vector) : vector;

    const velocityNedMps = typeMask & IGNORE.velocity ? undefined : turned(velocityOf(message));
    const accelerationNedMps2 = typeMask & IGNORE.acceleration ? undefined : turned(accelerationOf(message));
    if (accelerationNedMps2 && typeMask & FORCE_SET) return undefined;
    if (velocityNedMps?.some((speed) => !(Math.abs(speed) <= MAX_SANE_MPS))) return undefined;
    if (typeMask & IGNORE.position) {
      return (velocityNedMps ?? accelerationNedMps2) && { velocityNedMps, accelerationNedMps2 };
    }
    if (accelerationNedMps2 && !velocityNedMps) return undefined;

    const originNedM = coordinateFrame === MavFrame.LOCAL_NED ? ZERO : board.estimate.positionNedM;
    const positionNedM = isLocal
      ? add(originNedM, turned([message.x, message.y, message.z]))
      : placeOf(board, coordinateFrame, message.latInt / 1e7, message.lonInt / 1e7, message.alt);
    return positionNedM?.every(Number.isFinite)
      ? { positionNedM, velocityNedMps, accelerationNedMps2 }
      : undefined;
  }

  /** As on entering the mode, which also ends a pause. */
  #restart(): void {
    this.paused = false;
    this.#yawRad = NaN;
    this.#enter('velocity');
    this.#task = this.#stop();
  }

  #stop(): Task {
    return this.#follow({ velocityNedMps: ZERO }, Infinity);
  }

  /** A vehicle on the ground stays there: only a takeoff command or an attitude target lifts it. */
  *#follow(target: Partial<Target>, untilS: number): Task {
    const { board } = this.#hardware;
    const { velocityNedMps, accelerationNedMps2, yawRateRadps } = target;
    let { positionNedM } = target;
    while (board.timeS < untilS) {
      if (positionNedM && velocityNedMps) positionNedM = add(positionNedM, scale(velocityNedMps, STEP_S));
      // A velocity is flown as a moving position, so it follows what GPS does to the position too.
      const flownNedMps =
        velocityNedMps && !positionNedM
          ? subtract(velocityNedMps, board.estimate.pullNedMps)
          : velocityNedMps;
      const now = {
        positionNedM,
        velocityNedMps: flownNedMps,
        accelerationNedMps2,
        yawRad: this.#yawRad,
        yawRateRadps,
      };
      yield board.landed ? IDLE : trajectory(this.#navigator.limits, now);
    }
    yield* this.#stop();
  }

  *#takeOff(downM: number): Task {
    const [northM, eastM] = this.#hardware.board.estimate.positionNedM;
    yield* this.#navigator.takeOff(downM);
    yield* this.#follow({ positionNedM: [northM, eastM, downM] }, Infinity);
  }

  /** When the stream ends it levels out and coasts. It never goes back to holding its position. */
  *#holdAttitude(untilS: number, demand: AttitudeDemand): Task {
    while (this.#hardware.board.timeS < untilS) {
      if ('limits' in demand.lift) demand.lift.limits = this.#navigator.limits;
      yield demand;
    }
    yield* this.#level();
  }

  *#level(): Task {
    const attitude = levelAt(this.#headingRad);
    for (;;) {
      const lift = { climbMps: 0, limits: this.#navigator.limits };
      yield { kind: 'attitude', attitude, ratesFrdRadps: ZERO, lift };
    }
  }
}
