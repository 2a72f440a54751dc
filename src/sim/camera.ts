// A camera that the autopilot fires, on a gimbal that tilts.
import { ardupilotmega, common } from 'node-mavlink';
import { fromEuler, headingOf } from '../geometry/quaternion.js';
import { radians } from '../geometry/trigonometry.js';
import { clamp, type Vector3 } from '../geometry/vector.js';
import type { CameraDialect } from './firmware.js';
import type { Board } from './flight/board.js';
import { toGeo } from './physics/geodesy.js';
import type { Truth } from './physics/quadrotor.js';
import { build, type Sender } from './protocol/codec.js';
import type { Command } from './protocol/command.js';
import type { Port } from './protocol/port.js';
import { bootMs, bootUs } from './telemetry.js';

/** Where a photo was really taken from, and which way. */
export interface Exposure {
  positionNedM: Vector3;
  headingRad: number;
  pitchDeg: number;
}

const { MavCmd, MavResult } = common;
const TILT_DEGPS = 90;
const [LOWEST_DEG, HIGHEST_DEG] = [-90, 30];
const UNCHANGED = -1;

export const PX4_CAMERA: CameraDialect = {
  guardsGimbal: true,
  report(board, index) {
    const { latitudeDeg, longitudeDeg, altitudeMslM } = toGeo(board.estimate.positionNedM);
    return build(common.CameraImageCaptured, {
      ...{
        timeBootMs: bootMs(board),
        lat: latitudeDeg * 1e7,
        lon: longitudeDeg * 1e7,
        alt: altitudeMslM * 1e3,
      },
      // The distance to the ground, or -1 m without a rangefinder: CameraFeedback.cpp.
      relativeAlt: -1000,
      ...{ q: [...board.estimate.attitude], imageIndex: index, captureResult: 1 },
    });
  },
};

export const ARDUCOPTER_CAMERA: CameraDialect = {
  guardsGimbal: false,
  report(board, index) {
    const { latitudeDeg, longitudeDeg, altitudeMslM } = toGeo(board.estimate.positionNedM);
    return build(ardupilotmega.CameraFeedback, {
      ...{ timeUsec: bootUs(board), lat: latitudeDeg * 1e7, lng: longitudeDeg * 1e7, altMsl: altitudeMslM },
      ...{ altRel: board.heightAboveHomeM, imgIdx: index + 1 },
    });
  },
};

export class Camera {
  readonly exposures: Exposure[] = [];
  readonly #port: Port;
  readonly #dialect: CameraDialect;
  #pitchDeg = 0;
  #wantedDeg = 0;
  #controller: Sender | undefined;

  constructor(port: Port, dialect: CameraDialect) {
    this.#port = port;
    this.#dialect = dialect;
  }

  get pitchDeg(): number {
    return this.#pitchDeg;
  }

  step(stepS: number): void {
    this.#pitchDeg += clamp(this.#wantedDeg - this.#pitchDeg, -TILT_DEGPS * stepS, TILT_DEGPS * stepS);
  }

  /** Undefined for a command that is not for the camera or the gimbal. */
  execute(command: Command, board: Board, truth: Truth): common.MavResult | undefined {
    const { param1, param2, sender } = command;
    switch (command.id) {
      case MavCmd.DO_DIGICAM_CONTROL:
        // Its fifth parameter is the shutter.
        if (command.latitudeDeg === 1) this.#expose(board, truth);
        return MavResult.ACCEPTED;
      case MavCmd.DO_GIMBAL_MANAGER_CONFIGURE:
        if (param1 !== UNCHANGED) this.#controller = { systemId: param1, componentId: param2 };
        return MavResult.ACCEPTED;
      case MavCmd.DO_GIMBAL_MANAGER_PITCHYAW: {
        const isInControl =
          this.#controller?.systemId === sender.systemId &&
          this.#controller.componentId === sender.componentId;
        if (this.#dialect.guardsGimbal && !isInControl) return MavResult.DENIED;
        if (Number.isFinite(param1)) this.#wantedDeg = clamp(param1, LOWEST_DEG, HIGHEST_DEG);
        return MavResult.ACCEPTED;
      }
      case MavCmd.REQUEST_MESSAGE: {
        if (param1 !== common.GimbalDeviceAttitudeStatus.MSG_ID) return undefined;
        const q = [...fromEuler(0, radians(this.#pitchDeg), 0)];
        this.#port.send(build(common.GimbalDeviceAttitudeStatus, { timeBootMs: bootMs(board), q }));
        return MavResult.ACCEPTED;
      }
      default:
        return undefined;
    }
  }

  #expose(board: Board, { positionNedM, attitude }: Truth): void {
    this.#port.send(this.#dialect.report(board, this.exposures.length));
    this.exposures.push({ positionNedM, headingRad: headingOf(attitude), pitchDeg: this.#pitchDeg });
  }
}
