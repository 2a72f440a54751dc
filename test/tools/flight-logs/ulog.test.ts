import { expect, test } from 'vitest';
import { f32, read, u16, u64, u8, Ulog, ulogMessage } from './builders.js';

const POSITION = { x: 1, y: 2, z: -3, vx: 4, vy: 5, vz: 6 };
const RATIOS = { vel_test_ratio: 0.1, pos_test_ratio: 0.2, hgt_test_ratio: 0.3 };

test('finds a timestamp that is not the first field, behind nested arrays and padding', async () => {
  const log = new Ulog();
  log.parts.push(
    ulogMessage('F', 'part:uint16_t a;uint8_t[2] _padding0;'),
    ulogMessage('F', 'group:part[2] parts;'),
    ulogMessage(
      'F',
      'vehicle_air_data:group[3] groups;float baro_pressure_pa;uint64_t timestamp;uint8_t[4] _padding0;',
    ),
    ulogMessage('A', u8(0), u16(7), 'vehicle_air_data'),
    ulogMessage('D', u16(7), Buffer.alloc(24, 0xee), f32(96_000), u64(2.5e6)),
  );
  expect((await read(log.bytes)).samples).toEqual([{ type: 'barometer', bootS: 2.5, pressureHpa: 960 }]);
});

test('passes over a definition that contains itself, and a message of a later type', async () => {
  const log = new Ulog();
  log.parts.push(
    ulogMessage('F', 'vehicle_status:vehicle_status inner;'),
    ulogMessage('A', u8(0), u16(7), 'vehicle_status'),
    ulogMessage('D', u16(7), u64(1)),
    ulogMessage('Z', 'news'),
  );
  log.add('vehicle_land_detected', 1, { landed: 0 });
  expect(await read(log.bytes)).toMatchObject({ samples: [{ state: 'in_air' }], warnings: [] });
});

test('refuses a log with an incompatible feature', async () => {
  const log = new Ulog();
  log.parts[1][3 + 8] = 2;
  await expect(read(log.bytes)).rejects.toThrow('upgrade baudguard');
});

test("sorts late topics into place, and starts at the header's stamp", async () => {
  const log = new Ulog(50);
  for (const stampS of [3, 50.4, 50.1, 50.5, 50.2]) log.add('vehicle_land_detected', stampS, { landed: 1 });
  const { entries } = await read(log.bytes);
  const stampsS = entries.flatMap((entry) => (entry.type === 'samples' ? [entry.stampUs / 1e6] : []));
  expect(stampsS).toEqual([50, 50, 50.1, 50.2, 50.4, 50.5]);
});

test("a long dropout is a logger's gap, and any is a warning", async () => {
  const log = new Ulog().add('vehicle_land_detected', 1, { landed: 1 });
  log.parts.push(ulogMessage('O', u16(20)), ulogMessage('O', u16(400)));
  const { entries, warnings } = await read(log.bytes);
  expect(entries.filter(({ type }) => type === 'gap')).toHaveLength(1);
  expect(warnings).toEqual(['the logger dropped data 2 times, for 420 ms in all']);
});

test('tells the airframe, arming and mode as a heartbeat would', async () => {
  const log = new Ulog(0, 13).add('vehicle_status', 1, { arming_state: 2, nav_state: 14, failsafe: 0 });
  expect(await read(log.bytes)).toMatchObject({
    vehicle: { autopilot: 'px4', mavType: 13 },
    samples: [{ type: 'heartbeat', armed: true, failsafe: false, mode: 6 << 16 }],
  });
});

test("gives position the reset count and the one-axis sigmas of PX4's ODOMETRY", async () => {
  const quality = {
    xy_reset_counter: 255,
    vz_reset_counter: 3,
    eph: 2 * Math.SQRT2,
    epv: 1,
    evh: 0.1,
    evv: 0.5,
  };
  const log = new Ulog()
    .add('home_position', 1, { alt: 400 })
    .add('vehicle_local_position', 1, { ...POSITION, ...quality })
    .add('vehicle_global_position', 1, { lat: 47, lon: 8, alt: 410 });
  expect((await read(log.bytes)).samples).toMatchObject([
    { positionNedM: [1, 2, -3], quality: { resetCount: 2, positionStdM: 2, velocityStdMps: 0.5 } },
    { latitudeDeg: 47, altitudeAboveHomeM: 10, velocityNedMps: [4, 5, 6] },
  ]);
});

test.each([
  ['old', { lat: 471_000_000, lon: 85_000_000, alt: 400_500 }, { mag_test_ratio: 0.4 }, { thrust: 0.5 }],
  [
    'new',
    { latitude_deg: 47.1, longitude_deg: 8.5, altitude_msl_m: 400.5 },
    { hdg_test_ratio: 0.4 },
    { thrust_body: [0, 0, -0.5] },
  ],
])('reads %s field names', async (_age, place, compass, thrust) => {
  const log = new Ulog()
    .add('vehicle_gps_position', 1, { fix_type: 3, ...place, vel_n_m_s: 1, vel_e_m_s: 2 })
    .add('estimator_status', 1, { solution_status_flags: 0x37f, ...RATIOS, ...compass })
    .add('vehicle_attitude_setpoint', 1, { q_d: [0, 0, 0, 1], ...thrust });
  expect((await read(log.bytes)).samples).toEqual([
    {
      type: 'gps',
      receiver: 0,
      hasFix: true,
      fixType: 3,
      latitudeDeg: 47.1,
      longitudeDeg: 8.5,
      altitudeAmslM: 400.5,
      velocityNeMps: [1, 2],
    },
    { type: 'estimator', valid: true, ratios: { velocity: 0.1, position: 0.2, height: 0.3, compass: 0.4 } },
    { type: 'attitude_target', attitude: [0, 0, 0, 1], thrust: 0.5 },
  ]);
});

test('listens to the primary estimator alone', async () => {
  const log = new Ulog();
  for (const primary_instance of [1, 0]) {
    log.add('estimator_selector_status', 1, { primary_instance });
    log.add('estimator_status', 1, { solution_status_flags: 0x37f }, 0);
    log.add('estimator_status', 1, { solution_status_flags: 0xa5 }, 1);
  }
  expect((await read(log.bytes)).samples).toMatchObject([{ valid: false }, { valid: true }]);
});

test('prefers the motors themselves to their output driver', async () => {
  const log = new Ulog().add('vehicle_land_detected', 1, { landed: 0 });
  for (const step of [0, 1]) {
    log.add('actuator_motors', 1, { control: [0.25, 0.5, 0.75, 1, NaN] });
    log.add('actuator_outputs', 1, { output: [400, 400, 400, 400].map((value) => value + step) });
  }
  const expected = { type: 'motors', outputsUs: [1250, 1500, 1750, 2000, 0, 0, 0, 0] };
  expect((await read(log.bytes)).ofType('motors')).toEqual([expected, expected]);
});

test.each([
  ['PWM', 1500, 1500],
  ['DShot', 499.75, 1250],
  ['DroneCAN', 4095.5, 1500],
])("finds an old log's %s motors among its output drivers", async (_kind, value, expectedUs) => {
  const log = new Ulog().add('vehicle_land_detected', 1, { landed: 0 });
  for (const step of [1, 0]) {
    log.add('actuator_outputs', 1, { output: [1450 + step, 1000, 1000, 1500] }, 0);
    log.add('actuator_outputs', 1, { output: Array(4).fill(value + step) }, 1);
  }
  expect((await read(log.bytes)).ofType('motors')).toEqual([
    { type: 'motors', outputsUs: [...Array(4).fill(expectedUs), 0, 0, 0, 0] },
  ]);
});

test('thins fast measurements, but never a change of state', async () => {
  const log = new Ulog();
  for (let ms = 0; ms < 100; ms++) {
    log.add('vehicle_attitude', ms / 1000, { q: [1, 0, 0, 0] });
    log.add('vehicle_land_detected', ms / 1000, { landed: ms % 2 });
  }
  const { ofType } = await read(log.bytes, 0.02);
  expect([ofType('attitude').length, ofType('landed').length]).toEqual([5, 100]);
});
