import { common } from 'node-mavlink';
import { atan2 } from '../../geometry/trigonometry.js';
import { add, horizontalLength, length, scale, subtract, type Vector3 } from '../../geometry/vector.js';
import type { MissionItem, Missions } from '../protocol/missions.js';
import type { Board } from './board.js';
import { FREE, IDLE, standStill, trajectory, type Demand, type Limits } from './demand.js';
import { placeOf } from './places.js';

/** A manoeuvre in progress. It yields one demand a step, and ends when the manoeuvre is over. */
export type Task = Generator<Demand, void, void>;

export interface NavigationSettings extends Limits {
  takeoffClimbMps: number;
  landingSinkMps: number;
  /** Below this height a landing slows to `landingSinkMps`. */
  slowLandingHeightM: number;
  returnHeightM: number;
}

const { MavCmd } = common;
const ARRIVED_WITHIN_M = 1;
const AT_HEIGHT_WITHIN_M = 0.3;
/** Any closer, the bearing of a target is mostly noise. */
const FACE_TARGET_BEYOND_M = 3;
const DEFAULT_TAKEOFF_HEIGHT_M = 2.5;
const STICK_DEADBAND = 0.1;
/** ArduCopter's PILOT_ACCEL_Z. */
const PILOT_VERTICAL_MPS2 = 2.5;
const SPEED_TYPES: readonly (keyof Limits)[] = ['speedMps', 'speedMps', 'climbMps', 'descentMps'];

export function* forever(demand: () => Demand): Task {
  for (;;) yield demand();
}

/** The manoeuvres that both autopilots' modes are made of. */
export class Navigator {
  readonly #board: Board;
  readonly #missions: Missions;
  readonly #settings: () => NavigationSettings;
  #changedSpeeds: Partial<Limits> | undefined;

  constructor(board: Board, missions: Missions, settings: () => NavigationSettings) {
    this.#board = board;
    this.#missions = missions;
    this.#settings = settings;
  }

  get limits(): NavigationSettings {
    const settings = this.#settings();
    return this.#changedSpeeds ? Object.assign(settings, this.#changedSpeeds) : settings;
  }

  /** The limits that the parameters give, whatever DO_CHANGE_SPEED has said. */
  get defaultLimits(): Limits {
    return this.#settings();
  }

  /** `type` is a SPEED_TYPE. False for an unknown type, or a speed that is not positive. */
  changeSpeed(type: number, speedMps: number): boolean {
    const limit = SPEED_TYPES[type];
    if (!limit || !(speedMps > 0)) return false;
    this.#changedSpeeds = { ...this.#changedSpeeds, [limit]: speedMps };
    return true;
  }

  restoreSpeeds(): void {
    this.#changedSpeeds = undefined;
  }

  /** Where the vehicle would come to rest if it braked now. */
  get stoppingPointNedM(): Vector3 {
    const { positionNedM, velocityNedMps } = this.#board.estimate;
    const brakingS = length(velocityNedMps) / this.limits.accelerationMps2;
    return add(positionNedM, scale(velocityNedMps, brakingS / 2));
  }

  /** A pilot's mode with the roll and pitch sticks centred. */
  piloted(assistance: 'position' | 'altitude' | 'none', throttleStick: number): Demand {
    const limits = Object.assign(this.limits, { verticalAccelerationMps2: PILOT_VERTICAL_MPS2 });
    const deflection = Math.abs(throttleStick - 0.5) < STICK_DEADBAND ? 0 : 2 * throttleStick - 1;
    if (assistance === 'none') {
      if (this.#board.landed && deflection <= 0) return IDLE;
      const downwardMps2 = -deflection * (deflection > 0 ? 5 : 9);
      return trajectory(limits, { accelerationNedMps2: [0, 0, downwardMps2] });
    }
    const sinkMps = -deflection * (deflection > 0 ? limits.climbMps : limits.descentMps);
    return trajectory(limits, { velocityNedMps: this.#sinking(sinkMps, assistance === 'position') });
  }

  /** Flies to a place and stays. It never takes off. */
  hold(positionNedM = this.stoppingPointNedM, yawRad = NaN): Task {
    return forever(() => (this.#board.landed ? IDLE : this.#toward(positionNedM, yawRad)));
  }

  *takeOff(downM: number): Task {
    const { estimate } = this.#board;
    while (!this.#board.armed) yield IDLE;
    const [northM, eastM] = estimate.positionNedM;
    while (estimate.positionNedM[2] - downM > AT_HEIGHT_WITHIN_M) {
      const limits = { ...this.limits, climbMps: this.limits.takeoffClimbMps };
      yield trajectory(limits, { positionNedM: [northM, eastM, downM], phase: 'takeoff' });
    }
  }

  /** Without a position it descends level, and drifts with the wind. */
  *land(overNedM = FREE, pauseS = 0): Task {
    const board = this.#board;
    const descendAtS = board.timeS + pauseS;
    let steered = true;
    while (!board.landed) {
      const { limits } = this;
      // A position that comes back is not used again: the vehicle has drifted since.
      steered &&= board.estimate.positionValid;
      const sinkMps =
        board.heightAboveHomeM > limits.slowLandingHeightM ? limits.descentMps : limits.landingSinkMps;
      yield trajectory(limits, {
        positionNedM: steered ? [overNedM[0], overNedM[1], NaN] : FREE,
        velocityNedMps: this.#sinking(board.timeS < descendAtS ? 0 : sinkMps, steered),
        phase: 'landing',
      });
    }
  }

  *returnHome(): Task {
    const { homeNedM, landed } = this.#board;
    if (landed) return;
    const [northM, eastM, downM] = this.stoppingPointNedM;
    // Close to home, both autopilots climb only in a cone around it.
    const distanceM = horizontalLength(subtract([northM, eastM, 0], homeNedM));
    const cruiseDownM = Math.min(downM, homeNedM[2] - Math.min(this.limits.returnHeightM, distanceM));
    yield* this.#flyTo([northM, eastM, cruiseDownM]);
    yield* this.#flyTo([homeNedM[0], homeNedM[1], cruiseDownM]);
    yield* this.land(homeNedM);
  }

  /** Goes on from the current item, and follows a jump or a new upload at once. */
  *flyMission(): Task {
    const missions = this.#missions;
    while (!this.#board.armed) yield IDLE;
    items: for (let item = missions.current; item; item = missions.current) {
      const { revision } = missions;
      for (const demand of this.#flyItem(item)) {
        yield demand;
        if (missions.revision !== revision) continue items;
      }
      if (item.command < MavCmd.NAV_LAST) missions.reportReached();
      missions.advance();
    }
  }

  *#flyItem(item: MissionItem): Task {
    const board = this.#board;
    const here = board.estimate.positionNedM;
    const [northM, eastM, downM] = placeOf(board, item.frame, item.x / 1e7, item.y / 1e7, item.z) ?? here;
    const place: Vector3 = item.x === 0 && item.y === 0 ? [here[0], here[1], downM] : [northM, eastM, downM];
    const { command } = item;
    switch (command) {
      case MavCmd.NAV_TAKEOFF:
        return yield* this.takeOff(downM);
      case MavCmd.NAV_WAYPOINT:
      case MavCmd.NAV_SPLINE_WAYPOINT:
      case MavCmd.NAV_LOITER_TIME:
      case MavCmd.NAV_LOITER_UNLIM: {
        if (board.landed) yield* this.takeOff(Math.min(downM, here[2] - DEFAULT_TAKEOFF_HEIGHT_M));
        yield* this.#flyTo(place);
        const leaveAtS = command === MavCmd.NAV_LOITER_UNLIM ? Infinity : board.timeS + item.param1;
        while (board.timeS < leaveAtS) yield this.#toward(place);
        return;
      }
      case MavCmd.NAV_LAND:
        if (!board.landed) yield* this.#flyTo([place[0], place[1], here[2]]);
        return yield* this.land(place);
      case MavCmd.NAV_RETURN_TO_LAUNCH:
        return yield* this.returnHome();
      case MavCmd.DO_CHANGE_SPEED:
        this.changeSpeed(item.param1, item.param2);
        return;
      default:
        return;
    }
  }

  *#flyTo(positionNedM: Vector3): Task {
    while (length(subtract(positionNedM, this.#board.estimate.positionNedM)) > ARRIVED_WITHIN_M) {
      yield this.#board.landed ? standStill(this.limits) : this.#toward(positionNedM);
    }
  }

  #toward(positionNedM: Vector3, yawRad = NaN): Demand {
    const { estimate } = this.#board;
    const offset = subtract(positionNedM, estimate.positionNedM);
    const brakingM = horizontalLength(subtract(this.stoppingPointNedM, estimate.positionNedM));
    const facing = Number.isNaN(yawRad) && horizontalLength(offset) > FACE_TARGET_BEYOND_M + 2 * brakingM;
    return trajectory(this.limits, { positionNedM, yawRad: facing ? atan2(offset[1], offset[0]) : yawRad });
  }

  #sinking(sinkMps: number, holdingPosition: boolean): Vector3 {
    return holdingPosition ? [0, 0, sinkMps] : [NaN, NaN, sinkMps];
  }
}
