// What ArduCopter needs in lockstep, whichever physics it flies.
import type { Socket } from 'node:net';
import { common } from 'node-mavlink';
import { ZERO, type Vector3 } from '../../src/geometry/vector.js';
import { Splitter } from '../../src/kernel/mavlink/splitter.js';
import { GPS_LATENCY_S, type GpsFix } from '../../src/sim/physics/gps.js';
import { spawnArduCopter } from '../firmware/ardupilot.js';
import { HARNESS, type Installation, type Parameters } from '../firmware/firmware.js';
import type { Stop } from '../firmware/spawn.js';
import { build, degreesE7, setParameter } from '../mavlink/messages.js';
import { LOOPBACK } from '../mavlink/peer.js';
import type { Faults } from './aircraft.js';
import { accept, framesFrom } from './wire.js';

export const LOOP_HZ = 100;
export const READY_S = 47;
const LINK_PORT = 5760;
/** SIM_MAG1_OFS, which the simulated compass subtracts and its calibration adds back. */
const COMPASS_OFFSETS_MGAUSS: Vector3 = [5, 13, -18];
const GPS_WEEK = 2400;

const PARAMETERS = {
  SCHED_LOOP_RATE: LOOP_HZ,
  // Barometer, compass and GPS. The IMU's check wants a gyro 1.8 times as fast as the main loop.
  ARMING_CHECK: 2 | 4 | 8,
  SIM_IMU_COUNT: 1,
  EK3_IMU_MASK: 1,
  SIM_BARO_COUNT: 1,
  SIM_MAG_RND: 5,
  SIM_MAG2_DEVID: 0,
  SIM_MAG3_DEVID: 0,
  SIM_MAG4_DEVID: 0,
  SIM_MAG5_DEVID: 0,
  SIM_MAG6_DEVID: 0,
  // The receiver is GPS_INPUT, so that it can be spoofed and frozen.
  GPS1_TYPE: 14,
  GPS1_DELAY_MS: GPS_LATENCY_S * 1000,
  BATT_MONITOR: 0,
  MOT_BAT_VOLT_MIN: 0,
  MOT_BAT_VOLT_MAX: 0,
  MAV1_OPTIONS: 0,
  SCR_ENABLE: 0,
};

export const byAxis = (name: string, [x, y, z]: Vector3 = ZERO): Parameters => ({
  [`${name}_X`]: x,
  [`${name}_Y`]: y,
  [`${name}_Z`]: z,
});

/** A bias goes in through the simulated compass's offsets. */
export function compassParameters({ compassBiasGauss: bias = ZERO }: Faults): Parameters {
  const offset = (axis: 0 | 1 | 2) => COMPASS_OFFSETS_MGAUSS[axis] - bias[axis] * 1000;
  return byAxis('SIM_MAG1_OFS', [offset(0), offset(1), offset(2)]);
}

/** The firmware's process, and its one MAVLink link. */
export class ArduCopterLink {
  readonly #frame = framesFrom(HARNESS);
  readonly #stopFirmware: Stop;
  readonly #heard: Uint8Array[] = [];
  #socket: Socket | undefined;

  constructor(installation: Installation, parameters: Parameters, args: readonly string[]) {
    void accept(LINK_PORT).then((socket) => {
      const splitter = new Splitter();
      this.#socket = socket.on('data', (chunk) => this.#heard.push(...splitter.push(chunk)));
    });
    this.#stopFirmware = spawnArduCopter(installation, { ...PARAMETERS, ...parameters }, [
      ...args,
      `--serial0=tcpclient:${LOOPBACK}:${LINK_PORT}`,
      ...[1, 2, 3, 4, 5, 6, 7, 8].map((port) => `--serial${port}=none:`),
    ]);
  }

  takeHeard(): Uint8Array[] {
    return this.#heard.splice(0);
  }

  send(frame: Uint8Array): void {
    this.#socket?.write(frame);
  }

  /** Sets those that have changed. */
  setParameters(after: Parameters, before: Parameters = {}): void {
    for (const [name, value] of Object.entries(after))
      if (value !== before[name]) this.send(this.#frame(setParameter(name, value)));
  }

  sendFix(fix: GpsFix, timeS: number, gpsId = 0): void {
    const [vn, ve, vd] = fix.velocityNedMps;
    const input = build(common.GpsInput, {
      gpsId,
      timeWeek: GPS_WEEK,
      timeWeekMs: Math.round(timeS * 1000),
      fixType: fix.fixType,
      satellitesVisible: fix.satellites,
      lat: degreesE7(fix.latitudeDeg),
      lon: degreesE7(fix.longitudeDeg),
      alt: fix.altitudeMslM,
      hdop: fix.horizontalAccuracyM,
      vdop: fix.verticalAccuracyM,
      horizAccuracy: fix.horizontalAccuracyM,
      vertAccuracy: fix.verticalAccuracyM,
      speedAccuracy: 0.2,
      vn,
      ve,
      vd,
    });
    this.send(this.#frame(input));
  }

  async stop(): Promise<void> {
    await this.#stopFirmware();
    this.#socket?.destroy();
  }
}
