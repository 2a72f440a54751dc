import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { common } from 'node-mavlink';
import { radians } from '../../src/geometry/trigonometry.js';
import { scale } from '../../src/geometry/vector.js';
import { GPS_LATENCY_S } from '../../src/sim/physics/gps.js';
import { Quadrotor, type Wind } from '../../src/sim/physics/quadrotor.js';
import { Sensors } from '../../src/sim/physics/sensors.js';
import { until } from '../flight/clock.js';
import { build, setParameter, type Params } from '../mavlink/messages.js';
import { LOOPBACK } from '../mavlink/peer.js';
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
import { Px4Bridge } from './px4-bridge.js';
import { Radio, RECEIVER_FAILSAFE_US, STICK_US } from './radio.js';
import { openSideLink, passesArmingChecks, SIDE_PORT } from './side-link.js';
import { spawnFirmware, type Stop } from './spawn.js';

/** px4-rc.mavlinksim adds the instance to it. */
export const SIMULATOR_PORT = 4560;
export const COMPANION_LOCAL_PORT = 14580;
const SIDE_LOCAL_PORT = 18571;
/** The estimator's biases take this long to settle. */
const SETTLE_S = 10;

/** Main mode and sub-mode, from px4_custom_mode.h. */
const MODES: readonly (readonly [Mode, number, number])[] = [
  ['altitude', 2, 0],
  ['position', 3, 0],
  ['takeoff', 4, 2],
  ['brake', 4, 3],
  ['mission', 4, 4],
  ['return', 4, 5],
  ['land', 4, 6],
  ['guided', 6, 0],
];

const PARAMETERS = { EKF2_GPS_DELAY: GPS_LATENCY_S * 1000 };
/** The position comes from vision, and the height from it too. */
const VISION_PARAMETERS = { SYS_HAS_GPS: 0, EKF2_GPS_CTRL: 0, EKF2_EV_CTRL: 3, EKF2_HGT_REF: 3 };

const RECEIVER_PARAMETERS = {
  COM_RC_IN_MODE: 0,
  RC_CHAN_CNT: 8,
  RC_MAP_ROLL: 1,
  RC_MAP_PITCH: 2,
  RC_MAP_THROTTLE: 3,
  RC_MAP_YAW: 4,
  RC_MAP_FLTMODE: 5,
  // Position, Altitude, Offboard and Hold.
  COM_FLTMODE1: 2,
  COM_FLTMODE2: 1,
  COM_FLTMODE3: 7,
  COM_FLTMODE4: 4,
};

/** Boots PX4 on our physics, and resolves when it is ready to arm and runs in real time. */
export async function startPx4(launch: Launch): Promise<Firmware> {
  const { setup, track, instance } = launch;
  const vehicle = { system: instance + 1, component: 1 };
  const quadrotor = new Quadrotor({ hoverThrust: setup.hoverThrust, wind: gusty(setup.windMps ?? 0) });
  const sensors = new Sensors();
  const radio = new Radio('brake', STICK_US.centre);
  const faults = new Set<Fault>(setup.withoutRadio ? ['radio_loss'] : []);

  const server = createServer({ noDelay: true }).listen(SIMULATOR_PORT + instance, LOOPBACK);
  const parameters = {
    ...(setup.withoutRadio ? {} : RECEIVER_PARAMETERS),
    ...(setup.indoors && VISION_PARAMETERS),
    ...setup.parameters?.px4,
  };
  const stop = spawnPx4(launch, parameters, linkCommands(launch));
  const signal = AbortSignal.timeout(BOOT_TIMEOUT_S * 1000);
  const [socket] = (await once(server, 'connection', { signal })) as [Socket];
  const sideLink = openSideLink(vehicle, track, modeOf);
  const bridge = new Px4Bridge(socket, vehicle, {
    quadrotor,
    sensors,
    receivedUs() {
      if (faults.has('radio_loss')) return undefined;
      return faults.has('receiver_failsafe') ? RECEIVER_FAILSAFE_US : radio.channelsUs;
    },
    onTruth(truth) {
      track.addTruth(truth);
      const [x, y, z] = truth.positionNedM;
      if (setup.indoors) sideLink.send(build(common.VisionPositionEstimate, { x, y, z }));
    },
  });

  // Indoors it has no home, and starts in a mode that it can't arm in.
  const ready = (): boolean =>
    (setup.indoors ?? passesArmingChecks(sideLink)) && quadrotor.truth.timeS > SETTLE_S;
  await until('PX4 to pass its arming checks', BOOT_TIMEOUT_S, ready);
  bridge.fastForward = false;

  return {
    autopilot: 'px4',
    sideLink,
    radio,
    modeParams,
    setFault(fault, active) {
      if (active) faults.add(fault);
      else faults.delete(fault);
      if (fault === 'low_battery') sideLink.send(setParameter('SIM_BAT_MIN_PCT', active ? 6 : 50));
      const jump = faults.has('gps_jump')
        ? ({ kind: 'jump', offsetNedM: GPS_JUMP_NED_M } as const)
        : undefined;
      sensors.faults = {
        gps: faults.has('gps_loss') ? { kind: 'loss' } : jump,
        barometerBiasM: faults.has('barometer_jump') ? BAROMETER_JUMP_M : 0,
      };
    },
    stop: () => void stop(),
  };
}

/** `links` are the commands that open its MAVLink ports. Returns the function that ends it. */
export function spawnPx4(launch: Installation, parameters: Parameters, links: readonly string[]): Stop {
  const { binary, directory, instance } = launch;
  // rcS looks for px4-rc.mavlink on the PATH before it takes its own, which opens four busy links.
  // The rest of rcS starts the logger and log replay, which a flight doesn't need and a build may lack.
  writeFileSync(
    join(directory, 'px4-rc.mavlink'),
    [...links, 'mavlink boot_complete', 'exit 0\n'].join('\n'),
  );
  const stop = spawnFirmware(
    launch,
    ['-d', '-i', String(instance), '-w', directory, join(dirname(binary), '../etc')],
    {
      ...Object.fromEntries(
        Object.entries({ ...PARAMETERS, ...parameters }).map(([name, value]) => [
          `PX4_PARAM_${name}`,
          String(value),
        ]),
      ),
      PX4_SIM_MODEL: 'none_iris',
      PATH: `${directory}:${process.env.PATH ?? ''}`,
    },
  );
  return () => {
    const ended = stop();
    for (const name of ['px4_lock', 'px4-sock']) rmSync(`/tmp/${name}-${instance}`, { force: true });
    return ended;
  };
}

function linkCommands({ companionPort, setup }: Launch): string[] {
  const wide = `-r 92160 ${setup.onboardRates ? '-m onboard' : ''}`;
  const streams = setup.linkBytesPerS ? `-r ${setup.linkBytesPerS} -m minimal` : wide;
  const sideStreamsHz = { HEARTBEAT: setup.modeHz ?? SAMPLE_HZ, SYS_STATUS: 1, HOME_POSITION: 1 };
  return [
    `mavlink start -u ${COMPANION_LOCAL_PORT} -o ${companionPort} ${streams}`,
    `mavlink start -u ${SIDE_LOCAL_PORT} -o ${SIDE_PORT} -r 20000 -m custom`,
    ...Object.entries(sideStreamsHz).map(
      ([name, hz]) => `mavlink stream -u ${SIDE_LOCAL_PORT} -s ${name} -r ${hz}`,
    ),
  ];
}

export function modeParams(mode: Mode): Params {
  const [, main = NaN, sub = NaN] = MODES.find(([name]) => name === mode) ?? [];
  return [CUSTOM_MODE, main, sub];
}

export function modeOf(customMode: number): Mode {
  const found = MODES.find(([, main, sub]) => customMode >>> 16 === (main | (sub << 8)));
  return found?.[0] ?? 'other';
}

function gusty(speedMps: number): Wind {
  const towardRad = radians(WIND_TOWARD_DEG);
  return {
    meanNedMps: scale([Math.cos(towardRad), Math.sin(towardRad), 0], speedMps),
    gustSigmaMps: speedMps / 5,
  };
}
