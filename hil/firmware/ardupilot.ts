import { createSocket } from 'node:dgram';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ardupilotmega, common, minimal } from 'node-mavlink';
import { HOME, toGeo, toNed } from '../../src/sim/physics/geodesy.js';
import { every, until } from '../flight/clock.js';
import { command, setParameter, type Params } from '../mavlink/messages.js';
import { LOOPBACK, type Peer } from '../mavlink/peer.js';
import { readParameter } from '../mavlink/transfers.js';
import {
  BAROMETER_JUMP_M,
  BOOT_TIMEOUT_S,
  CUSTOM_MODE,
  GPS_JUMP_NED_M,
  SAMPLE_HZ,
  WIND_TOWARD_DEG,
} from './firmware.js';
import type { Fault, Firmware, Installation, Mode, Parameters } from './firmware.js';
import type { Launch } from './launch.js';
import { Radio, STICK_US } from './radio.js';
import { openSideLink, passesArmingChecks, SIDE_PORT } from './side-link.js';
import { spawnFirmware, type Stop } from './spawn.js';

const VEHICLE = { system: 1, component: 1 };
const RC_PORT = 5501;
const BOOT_SPEEDUP = 30;

/** Mode::Number in ArduCopter/mode.h. */
const MODES: readonly (readonly [Mode, number])[] = [
  ['altitude', 2],
  ['mission', 3],
  ['guided', 4],
  ['position', 5],
  ['return', 6],
  ['land', 9],
  ['brake', 17],
  ['guided_nogps', 20],
];

const PARAMETERS = {
  FRAME_CLASS: 1,
  FRAME_TYPE: 1,
  // What the simulated 3-cell quadrotor needs to fly well.
  MOT_THST_HOVER: 0.39,
  MOT_BAT_VOLT_MIN: 9.6,
  MOT_BAT_VOLT_MAX: 12.8,
  ATC_RAT_YAW_P: 0.3,
  BATT_MONITOR: 4,
  // An accelerometer counts as calibrated once no offset is exactly 0 and no scale exactly 1.
  ...forEachAxis(['INS_ACCOFFS', 'INS_ACC2OFFS'], 0.001),
  ...forEachAxis(['INS_ACCSCAL', 'INS_ACC2SCAL'], 1.001),
  // Loiter, AltHold, Guided and Brake.
  FLTMODE1: 5,
  FLTMODE2: 2,
  FLTMODE3: 4,
  FLTMODE4: 17,
  // The side link is private: nothing is forwarded to it or from it.
  MAV1_OPTIONS: 2,
  LOG_BACKEND_TYPE: 0,
  TERRAIN_ENABLE: 0,
  SIM_TERRAIN: 0,
  SIM_WIND_DIR: WIND_TOWARD_DEG + 180,
  // The same wind at every height.
  SIM_WIND_T: 1,
};

const OPTICAL_FLOW = {
  ...{
    GPS1_TYPE: 0,
    SIM_GPS1_ENABLE: 0,
    FLOW_TYPE: 10,
    SIM_FLOW_ENABLE: 1,
    RNGFND1_TYPE: 100,
    RNGFND1_MAX: 40,
    RNGFND1_MIN: 0,
  },
  ...{ EK3_SRC1_POSXY: 0, EK3_SRC1_VELXY: 5, EK3_SRC1_VELZ: 0 },
  // Every check but the GPS's.
  ARMING_CHECK: 0xffff6,
};

/** For each fault, the simulator's parameters with their healthy and their faulty value. */
const FAULTS: Record<Fault, Record<string, readonly [number, number]>> = {
  gps_loss: { SIM_GPS1_ENABLE: [1, 0] },
  gps_jump: { SIM_GPS1_GLTCH_X: [0, toGeo(GPS_JUMP_NED_M).latitudeDeg - HOME.latitudeDeg] },
  barometer_jump: { SIM_BARO_GLITCH: [0, BAROMETER_JUMP_M], SIM_BAR2_GLITCH: [0, BAROMETER_JUMP_M] },
  radio_loss: { SIM_RC_FAIL: [0, 1] },
  receiver_failsafe: { SIM_RC_FAIL: [0, 2] },
  low_battery: { SIM_BATT_VOLTAGE: [12.6, 10.4] },
};

/** Boots ArduCopter in its own simulator, and resolves when it is ready to arm and runs in real time. */
export async function startArduCopter(launch: Launch): Promise<Firmware> {
  const sideLink = openSideLink(VEHICLE, launch.track, modeOf);
  const stop = spawnOnItsOwnModel(launch);
  const radio = new Radio('position', STICK_US.low);
  const receiver = createSocket('udp4');
  every(0.02, () => receiver.send(Uint16Array.from(radio.channelsUs), RC_PORT, LOOPBACK));

  const stopAsking = every(0.5, () => requestStreams(sideLink));
  const ready = (): boolean =>
    (launch.setup.indoors ?? passesArmingChecks(sideLink)) && navigates(sideLink, launch.setup.indoors);
  await until('ArduCopter to pass its arming checks', BOOT_TIMEOUT_S, ready).finally(stopAsking);
  sideLink.send(setParameter('SIM_SPEEDUP', 1));
  if ((await readParameter(sideLink, 'SIM_SPEEDUP')) !== 1) throw new Error('ArduCopter kept its speed-up');
  await followTruth(sideLink, launch);

  return {
    autopilot: 'ardupilot',
    sideLink,
    radio,
    modeParams,
    setFault(fault, active) {
      for (const [name, [healthy, faulty]] of Object.entries(FAULTS[fault])) {
        sideLink.send(setParameter(name, active ? faulty : healthy));
      }
    },
    stop: () => void stop(),
  };
}

export function spawnArduCopter(launch: Installation, parameters: Parameters, args: readonly string[]): Stop {
  const lines = Object.entries({ ...PARAMETERS, ...parameters }).map(([name, value]) => `${name} ${value}\n`);
  writeFileSync(join(launch.directory, 'defaults.parm'), lines.join(''));
  return spawnFirmware(launch, [
    '--defaults=defaults.parm',
    `--home=${HOME.latitudeDeg},${HOME.longitudeDeg},${HOME.altitudeMslM},0`,
    `--rc-in-port=${RC_PORT}`,
    ...args,
  ]);
}

function spawnOnItsOwnModel(launch: Launch): Stop {
  const { setup, companionPort } = launch;
  const windMps = setup.windMps ?? 0;
  const parameters = {
    SIM_WIND_SPD: windMps,
    SIM_WIND_TURB: windMps / 5,
    ...(setup.indoors && OPTICAL_FLOW),
    ...setup.parameters?.ardupilot,
  };
  return spawnArduCopter(launch, parameters, [
    '--model=x',
    `--speedup=${BOOT_SPEEDUP}`,
    `--serial0=udpclient:${LOOPBACK}:${SIDE_PORT}`,
    `--serial1=udpclient:${LOOPBACK}:${companionPort}`,
  ]);
}

export function modeParams(mode: Mode): Params {
  return [CUSTOM_MODE, MODES.find(([name]) => name === mode)?.[1] ?? NaN];
}

export function modeOf(customMode: number): Mode {
  return MODES.find(([, id]) => id === customMode)?.[0] ?? 'other';
}

function requestStreams(link: Peer): void {
  for (const { MSG_ID } of [common.SysStatus, common.HomePosition, ardupilotmega.EkfStatusReport]) {
    link.send(command(common.MavCmd.SET_MESSAGE_INTERVAL, [MSG_ID, 1e6]));
  }
}

function navigates(link: Peer, isIndoors = false): boolean {
  const flags = link.latest(ardupilotmega.EkfStatusReport)?.flags ?? 0;
  const { POS_HORIZ_ABS, PRED_POS_HORIZ_REL } = ardupilotmega.EkfStatusFlags;
  return (flags & (isIndoors ? PRED_POS_HORIZ_REL : POS_HORIZ_ABS)) !== 0;
}

async function followTruth(link: Peer, { track, setup }: Launch): Promise<void> {
  let groundMslM: number | undefined;
  link.on(common.SimState, (state) => {
    groundMslM ??= state.alt;
    const place = {
      latitudeDeg: state.latInt / 1e7,
      longitudeDeg: state.lonInt / 1e7,
      altitudeMslM: state.alt,
    };
    track.addTruth({
      positionNedM: toNed(place, { ...HOME, altitudeMslM: groundMslM }),
      velocityNedMps: [state.vn, state.ve, state.vd],
      attitude: [state.q1, state.q2, state.q3, state.q4],
      ratesFrdRadps: [state.xgyro, state.ygyro, state.zgyro],
    });
  });
  const { SET_MESSAGE_INTERVAL } = common.MavCmd;
  await link.command(SET_MESSAGE_INTERVAL, [common.SimState.MSG_ID, 1e6 / SAMPLE_HZ]);
  await link.command(SET_MESSAGE_INTERVAL, [minimal.Heartbeat.MSG_ID, 1e6 / (setup.modeHz ?? SAMPLE_HZ)]);
}

function forEachAxis(names: string[], value: number): Record<string, number> {
  return Object.fromEntries(
    names.flatMap((name) => ['X', 'Y', 'Z'].map((axis) => [`${name}_${axis}`, value])),
  );
}
