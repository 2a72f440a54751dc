import { common, minimal } from 'node-mavlink';
import { headingOf, levelAt } from '../../src/geometry/quaternion.js';
import { degrees } from '../../src/geometry/trigonometry.js';
import { horizontalLength, type Vector3 } from '../../src/geometry/vector.js';
import { toGeo } from '../../src/sim/physics/geodesy.js';
import {
  build,
  FrameReader,
  FrameWriter,
  type Fields,
  type Message,
  type MessageKind,
  type Received,
} from '../../src/sim/protocol/codec.js';
import { SimulatedVehicle, type SimulatedVehicleOptions } from '../../src/sim/simulated-vehicle.js';

export const { MavCmd, MavResult } = common;
export const TO_VEHICLE = { targetSystem: 1, targetComponent: 1 };
export const MASK = { position: 0xdf8, velocity: 0xdc7, acceleration: 0xc3f };

const FAST_STREAMS = [
  common.Attitude,
  common.AttitudeQuaternion,
  common.HighresImu,
  common.GlobalPositionInt,
  common.Odometry,
  common.LocalPositionNed,
  common.AttitudeTarget,
  common.PositionTargetLocalNed,
  common.ServoOutputRaw,
  common.VfrHud,
  common.Altitude,
  common.TimeSync,
  common.GpsRawInt,
];

/** A script wired straight to the simulated vehicle, on virtual time. */
export class Bench {
  readonly vehicle: SimulatedVehicle;
  /** What the vehicle sent during the last `run`. */
  heard: Received[] = [];
  timeS = 0;
  readonly #writer = new FrameWriter({ systemId: 1, componentId: 191 });
  readonly #reader = new FrameReader();

  constructor(options: SimulatedVehicleOptions, { defaultStreams = false } = {}) {
    this.vehicle = new SimulatedVehicle(options);
    if (defaultStreams) return;
    // PX4's fast streams would take most of every test's time.
    for (const kind of FAST_STREAMS) {
      this.send(common.CommandLong, {
        command: MavCmd.SET_MESSAGE_INTERVAL,
        _param1: kind.MSG_ID,
        _param2: -1,
      });
    }
    this.vehicle.advanceTo(0);
  }

  get heightM(): number {
    return -this.vehicle.truth.positionNedM[2];
  }

  get speedMps(): number {
    return horizontalLength(this.vehicle.truth.velocityNedMps);
  }

  get headingDeg(): number {
    return degrees(headingOf(this.vehicle.truth.attitude));
  }

  distanceToM(northM: number, eastM: number): number {
    const [north, east] = this.vehicle.truth.positionNedM;
    return Math.hypot(north - northM, east - eastM);
  }

  send<T extends Message>(kind: MessageKind<T>, fields: Partial<Fields<T>>, leadingBytes?: Uint8Array): void {
    this.vehicle.receive(this.#writer.encode(build(kind, { ...TO_VEHICLE, ...fields }), leadingBytes));
  }

  /** Calls `stream` at 10 Hz. */
  run(durationS: number, stream?: () => void): void {
    const endS = this.timeS + durationS;
    this.heard = [];
    while (this.timeS < endS - 1e-9) {
      stream?.();
      this.timeS = Math.min(this.timeS + 0.1, endS);
      this.heard.push(...this.#reader.push(Buffer.concat(this.vehicle.advanceTo(this.timeS))));
    }
  }

  all<T extends Message>(kind: MessageKind<T>): T[] {
    return this.heard.map(({ message }) => message).filter((message) => message instanceof kind);
  }

  last<T extends Message>(kind: MessageKind<T>): T {
    const message = this.all(kind).at(-1);
    if (!message) throw new Error(`The vehicle sent no ${kind.MSG_NAME}`);
    return message;
  }

  /** The result of every acknowledgement. */
  command(command: number, ...params: number[]): number[] {
    const [_param1 = 0, _param2 = 0, _param3 = 0, _param4 = 0, _param5 = 0, _param6 = 0, _param7 = 0] =
      params;
    this.send(common.CommandLong, { command, _param1, _param2, _param3, _param4, _param5, _param6, _param7 });
    return this.#results();
  }

  reposition(positionNedM: Vector3, flags = 1): number[] {
    const { latitudeDeg, longitudeDeg, altitudeMslM } = toGeo(positionNedM);
    this.send(common.CommandInt, {
      command: MavCmd.DO_REPOSITION,
      frame: common.MavFrame.GLOBAL,
      _param1: -1,
      _param2: flags,
      _param4: NaN,
      _param5: latitudeDeg * 1e7,
      _param6: longitudeDeg * 1e7,
      _param7: altitudeMslM,
    });
    return this.#results();
  }

  poll<T extends Message>(kind: MessageKind<T>): T {
    this.command(MavCmd.REQUEST_MESSAGE, kind.MSG_ID);
    return this.last(kind);
  }

  get critical(): boolean {
    return this.poll(minimal.Heartbeat).systemStatus === minimal.MavState.CRITICAL;
  }

  target(fields: Partial<Fields<common.SetPositionTargetLocalNed>>): void {
    this.send(common.SetPositionTargetLocalNed, { coordinateFrame: 1, ...fields });
  }

  velocity(vx: number, vy = 0, vz = 0): () => void {
    return () => this.target({ typeMask: MASK.velocity, vx, vy, vz });
  }

  level(thrust: number, typeMask = 7): () => void {
    return () => this.send(common.SetAttitudeTarget, { q: [...levelAt(0)], thrust, typeMask });
  }

  /** Each item is a command and a place, with its height above home. Returns the final acknowledgement. */
  upload(items: [command: number, northM: number, eastM: number, heightM: number][]): number {
    this.send(common.MissionCount, { count: items.length });
    for (;;) {
      this.run(0.02);
      const [request] = [...this.all(common.MissionRequestInt), ...this.all(common.MissionRequest)];
      if (!request) return this.last(common.MissionAck).type;
      const { seq } = request;
      const [command, northM, eastM, z] = items[seq]!;
      const { latitudeDeg, longitudeDeg } = toGeo([northM, eastM, 0]);
      this.send(common.MissionItemInt, {
        seq,
        command,
        frame: 6,
        x: latitudeDeg * 1e7,
        y: longitudeDeg * 1e7,
        z,
      });
    }
  }

  #results(): number[] {
    this.run(0.02);
    return this.all(common.CommandAck).map(({ result }) => result);
  }
}
