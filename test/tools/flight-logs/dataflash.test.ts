import { expect, test } from 'vitest';
import { Dataflash, read } from './builders.js';

const STATE = { VN: 1, VE: 2, VD: 3, PN: 4, PE: 5, PD: -6 };
const RATIOS = { SV: 0.1, SP: 0.2, SH: 0.3 };
const near = (...values: number[]) => values.map((value) => expect.closeTo(value));
const VALID = 0x33f;
const attitude = (log: Dataflash, stampS: number) =>
  log.add('ATT', 'Qcccccc', {
    TimeUS: stampS * 1e6,
    DesRoll: 0,
    Roll: 0,
    DesPitch: 0,
    Pitch: 0,
    DesYaw: 0,
    Yaw: 180,
  });
const parameter = (log: Dataflash, Name: string, Value: number) =>
  log.add('PARM', 'QNf', { TimeUS: 0, Name, Value });

test('reads a modern log, from the filter and the core that flew', async () => {
  const log = parameter(new Dataflash(), 'AHRS_EKF_TYPE', 3);
  log.add('MSG', 'QZ', { TimeUS: 0, Message: 'Frame: HEXA/X' });
  log.add('NKF1', 'QBffffff', { TimeUS: 1e6, C: 1, ...STATE, PN: 99 });
  for (const C of [0, 1]) {
    log.add('XKF4', 'QBccccIB', { TimeUS: 1e6, C, ...RATIOS, SM: 0.4, SS: C * VALID, PI: 1 });
    log.add('XKF1', 'QBffffff', { TimeUS: 1e6, C, ...STATE, PN: 4 * C });
  }
  log.add('POS', 'QLLff', { TimeUS: 1e6, Lat: -35.5, Lng: 149.25, Alt: 590, RelHomeAlt: 6 });
  for (const I of [0, 1]) log.add('BARO', 'QBf', { TimeUS: 1e6, I, Press: 95_000 + I });

  expect(await read(log.bytes)).toMatchObject({
    vehicle: { autopilot: 'ardupilot', mavType: 13 },
    samples: [
      { type: 'estimator', valid: true, ratios: { velocity: 0.1, position: 0.2, height: 0.3, compass: 0.4 } },
      { type: 'position', bootS: 1, positionNedM: [4, 5, -6], velocityNedMps: [1, 2, 3] },
      { type: 'global', latitudeDeg: -35.5, altitudeAboveHomeM: 6, velocityNedMps: [1, 2, 3] },
      { type: 'barometer', pressureHpa: 950 },
    ],
  });
});

test('follows a switch to the second core, whose records had other names', async () => {
  const log = new Dataflash();
  for (const PI of [0, 1]) {
    log.add('NKF4', 'QcB', { TimeUS: 1e6, SV: 0, PI });
    log.add('NKF1', 'Qffffff', { TimeUS: 1e6, ...STATE, PN: 10 });
    log.add('NKF6', 'Qffffff', { TimeUS: 1e6, ...STATE, PN: 20 });
  }
  expect((await read(log.bytes)).ofType('position')).toMatchObject([
    { positionNedM: [10, 5, -6] },
    { positionNedM: [20, 5, -6] },
  ]);
});

test("reads an old log's milliseconds, and does not take the GPS week's time for a stamp", async () => {
  const log = new Dataflash()
    .add('MSG', 'Z', { Message: 'Frame: QUAD' })
    .add('EKF4', 'IccccccH', { TimeMS: 2000, ...RATIOS, SMX: 0.1, SMY: 0.5, SMZ: 0.2, SS: 0xa5 })
    .add('GPS', 'BILLeeeI', { Status: 3, TimeMS: 6e8, Lat: 1, Lng: 2, Alt: 30, Spd: 2, GCrs: 90, T: 2100 })
    .add('RCOU', 'IHHHH', { TimeMS: 2200, Ch1: 1095, Ch2: 1190, Ch3: 1475, Ch4: 1950 });
  expect((await read(log.bytes)).entries.slice(2)).toMatchObject([
    { stampUs: 2e6, samples: [{ valid: false, ratios: { compass: 0.5 } }] },
    { stampUs: 2.1e6, samples: [{ hasFix: true, velocityNeMps: [expect.closeTo(0), 2] }] },
    { stampUs: 2.2e6, samples: [{ outputsUs: [1100, 1200, 1500, 2000] }] },
  ]);
});

test('puts the motors first, on whichever outputs they are, as shares of their range', async () => {
  const log = new Dataflash();
  parameter(log, 'SERVO1_FUNCTION', 7);
  parameter(log, 'SERVO9_FUNCTION', 34);
  parameter(log, 'SERVO10_FUNCTION', 33);
  parameter(log, 'MOT_PWM_MIN', 1100);
  parameter(log, 'MOT_PWM_MAX', 1900);
  log.add('RCOU', 'QHHH', { TimeUS: 1, C1: 1100, C9: 1480, C10: 1860 });
  expect((await read(log.bytes)).samples).toMatchObject([{ type: 'motors', outputsUs: [2000, 1500] }]);
});

test('arming and landing follow the events', async () => {
  const log = new Dataflash();
  [10, 28, 18, 11].forEach((Id, index) =>
    attitude(log.add('EV', 'QB', { TimeUS: index * 1e5, Id }), index / 10),
  );
  const { ofType } = await read(log.bytes);
  expect(ofType('heartbeat').map(({ armed }) => armed)).toEqual([true, true, true, false]);
  expect(ofType('landed').map(({ state }) => state)).toEqual(['in_air', 'on_ground', 'on_ground']);
});

test('a log that begins in the air shows it by throttle and height', async () => {
  const log = attitude(new Dataflash().add('CTUN', 'Qff', { TimeUS: 1e6, ThO: 0.5, Alt: 20 }), 1);
  expect((await read(log.bytes)).samples).toMatchObject([
    { armed: true },
    { state: 'in_air' },
    { type: 'attitude', attitude: near(0, 0, 0, 1) },
    { type: 'attitude_target', attitude: near(1, 0, 0, 0), thrust: 0.5 },
  ]);
});

test('a quadplane is not taken for a multicopter', async () => {
  const log = new Dataflash();
  for (const Message of ['ArduPlane V4.5.7', 'Frame: QUAD/X']) log.add('MSG', 'QZ', { TimeUS: 0, Message });
  expect((await read(log.bytes)).vehicle).toMatchObject({ mavType: 1 });
});

test('a boot that ended in the air leaves the next one disarmed', async () => {
  const flying = attitude(new Dataflash().add('EV', 'QB', { TimeUS: 2e6, Id: 28 }), 2);
  const { ofType } = await read(Buffer.concat([flying.bytes, attitude(new Dataflash(), 1).bytes]));
  expect(ofType('heartbeat')).toMatchObject([{ armed: true }, { armed: false }]);
});
