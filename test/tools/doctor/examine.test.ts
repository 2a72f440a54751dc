// The doctor against the simulator and against broken links, on virtual time.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ardupilot } from '../../../src/tools/doctor/ardupilot.js';
import { examine } from '../../../src/tools/doctor/examine.js';
import { px4 } from '../../../src/tools/doctor/px4.js';
import { judgeVersion } from '../../../src/tools/doctor/version.js';
import type { Link, LinkOptions } from '../../../src/runtime/links/link.js';
import { commandIn } from '../../../src/kernel/mavlink/command.js';
import { CMD, common } from '../../../src/kernel/mavlink/dialect.js';
import { parseFrame } from '../../../src/kernel/mavlink/frame.js';
import { Splitter } from '../../../src/kernel/mavlink/splitter.js';
import { configSchema } from '../../../src/schema/config.js';
import { sign } from '../../../src/runtime/signing/signature.js';
import { SimulatedVehicle, type SimulatedVehicleOptions } from '../../../src/sim/simulated-vehicle.js';
import { AUTOPILOTS, type Identity } from '../../../src/kernel/vehicle/identity.js';
import { HAS_SOCAT, scratchFolder, serialEnd } from '../../runtime/links/far-ends.js';
import { clientHeartbeat, noise } from '../../runtime/links/frames.js';

const STEP_MS = 20;

interface Bench extends Partial<SimulatedVehicleOptions> {
  url?: string;
  config?: object;
  /** What arrives in place of one of the vehicle's frames. */
  down?: (frame: Uint8Array, url: string) => Uint8Array | undefined;
  /** Whether a frame of the doctor's arrives. */
  up?: (frame: Uint8Array) => boolean;
  stopAtS?: number;
}

afterEach(() => void vi.useRealTimers());

async function visit({
  url = 'udpin://:1',
  config,
  down = (frame) => frame,
  up = () => true,
  stopAtS,
  ...options
}: Bench) {
  const vehicle = new SimulatedVehicle({ autopilot: 'ardupilot', ...options });
  const sent: Uint8Array[] = [];
  const stop = new AbortController();
  let timeS = 0;
  let hear: ((frame: Uint8Array) => void) | undefined;
  function open(opened: string, { onFrame }: LinkOptions) {
    const splitter = new Splitter();
    hear = (frame) => splitter.push(down(frame, opened) ?? new Uint8Array()).forEach(onFrame);
    const send = (frame: Uint8Array) => sent.push(frame) && up(frame) && vehicle.receive(frame);
    return Promise.resolve({
      send,
      counts: splitter.counts,
      close: () => (hear = undefined),
    } as unknown as Link);
  }
  const fly = () => vehicle.advanceTo((timeS += STEP_MS / 1000));
  /** The ids of a stretch of telemetry, once a change of rates has settled. */
  const sample = () =>
    Array.from({ length: 150 }, fly)
      .slice(50)
      .flat()
      .map((frame) => parseFrame(frame).messageId);

  const before = sample();
  const startS = timeS;
  vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
  let done = false;
  const examined = examine(url, configSchema.parse(config), stop.signal, open).finally(() => (done = true));
  while (!done) {
    // Real files are read before the link opens.
    if (!hear) await new Promise(setImmediate);
    else for (const frame of fly()) hear(frame);
    if (timeS - startS > (stopAtS ?? Infinity)) stop.abort();
    await vi.advanceTimersByTimeAsync(STEP_MS);
  }
  vi.useRealTimers();
  const report = await examined;
  const codes = report.findings.map(({ code }) => code);
  return { report, codes, sent: sent.map(parseFrame), tookS: timeS - startS, before, after: sample() };
}

const count = (ids: number[], { MSG_ID }: { MSG_ID: number }) => ids.filter((id) => id === MSG_ID).length;

describe.each([
  ['px4', ['offboard_loss_action', 'no_stick_override']],
  ['ardupilot', ['guard_death_unnoticed']],
] as const)('a default %s', (autopilot, warnings) => {
  test('works, with warnings, and is left as it was', async () => {
    const { report, codes, sent, before, after } = await visit({ autopilot, airborne: true });
    expect([report.ok, codes]).toEqual([true, warnings]);
    const kinds = new Set(sent.map((frame) => commandIn(frame)?.id ?? frame.messageId));
    const reads = [
      common.Ping.MSG_ID,
      common.ParamRequestRead.MSG_ID,
      CMD.GET_MESSAGE_INTERVAL,
      CMD.REQUEST_MESSAGE,
    ];
    expect(kinds).toEqual(new Set([...reads, CMD.SET_MESSAGE_INTERVAL]));
    for (const stream of [common.Attitude, common.ScaledPressure])
      expect(count(after, stream)).toBe(count(before, stream));
  });
});

test("reads PX4's integers from their bytes", async () => {
  const parameters = { COM_OBL_RC_ACT: 5, COM_RC_OVERRIDE: 3, MPC_THR_HOVER: 0.99 };
  const { report, codes } = await visit({ autopilot: 'px4', parameters });
  expect(report.parameters).toMatchObject(parameters);
  expect(codes).toEqual(['hover_thrust_unknown']);
});

test.each([
  ['px4', [1, 13, 3], true],
  ['px4', [1, 14, 0], false],
  ['px4', [1, 17, 2], false],
  ['px4', [1, 18, 0], true],
  ['ardupilot', [4, 3, 8], true],
  ['ardupilot', [4, 7, 0], false],
  ['ardupilot', [5, 4, 0], true],
  ['ardupilot', undefined, true],
])('says whether %s %j is outside what was checked', (name, version, isOutside) => {
  const codes = judgeVersion(AUTOPILOTS[name], version).map(({ code }) => code);
  expect(codes).toEqual(isOutside ? ['version_unchecked'] : []);
});

test('names a parameter that the guard would wait for in vain', async () => {
  const { report } = await visit({ up: (frame) => !Buffer.from(frame).includes('WPNAV_SPEED_UP') });
  expect(report.findings[0]).toMatchObject({
    code: 'parameter_missing',
    message: expect.stringContaining('WPNAV_SPEED_UP'),
  });
});

test('puts the rates back when it is interrupted', async () => {
  const { codes, after } = await visit({ stopAtS: 5 });
  expect([codes, count(after, common.Attitude)]).toEqual([['interrupted'], 0]);
});

test('is not misled by losing every fifth request', async () => {
  let requests = 0;
  const { codes, after } = await visit({ up: () => ++requests % 5 > 0 });
  expect([codes, count(after, common.Attitude)]).toEqual([['guard_death_unnoticed'], 0]);
});

const signedWith = (key: Buffer) => (frame: Uint8Array) => sign(key, frame, { linkId: 0, timestamp: 1 });

test.each<[string, Bench]>([
  ['no_bytes', { down: () => undefined }],
  ['bytes_no_frames', { down: () => noise(200) }],
  ['no_autopilot', { down: () => clientHeartbeat() }],
  ['no_autopilot', { config: { vehicle_system_id: 2 } }],
  ['requests_unanswered', { up: () => false }],
  ['signing_key_missing', { up: () => false, down: signedWith(noise(32)) }],
  [
    'rates_too_low',
    { down: (frame) => (parseFrame(frame).messageId === 30 && frame[4] % 4 ? undefined : frame) },
  ],
])('finds the error %s, with a fix', async (code, bench) => {
  const { report } = await visit(bench);
  expect(report).toMatchObject({
    ok: false,
    findings: { 0: { code, severity: 'error', fix: expect.stringMatching(/\w/) } },
  });
});

test('tells a wrong key from an autopilot that does not sign', async () => {
  const path = join(scratchFolder(), 'signing.key');
  writeFileSync(path, noise(32));
  const config = { signing: { key_file: path, verify: ['autopilot'] } };
  const up = () => false;
  expect((await visit({ config, up })).codes[0]).toBe('autopilot_unsigned');
  expect((await visit({ config, up, down: signedWith(Buffer.alloc(32, 1)) })).codes[0]).toBe(
    'signing_key_wrong',
  );
});

describe.skipIf(!HAS_SOCAT)('on a serial port', () => {
  async function visitAt(baudRate: number, autopilotBaudRate: number) {
    const path = join(scratchFolder(), 'tty');
    await serialEnd(path);
    const down = (frame: Uint8Array, url: string) =>
      url.endsWith(`:${autopilotBaudRate}`) ? frame : noise(40);
    return visit({ url: `serial://${path}:${baudRate}`, down });
  }

  test('finds the right baud rate, without sending at a wrong one', async () => {
    const { report, sent } = await visitAt(57_600, 115_200);
    expect(report.findings).toMatchObject([
      { code: 'wrong_baud_rate', fix: expect.stringContaining(':115200') },
    ]);
    expect(sent).toEqual([]);
  });

  test('gives up on noise within its stated time', async () => {
    const { codes, tookS } = await visitAt(9600, 1234);
    expect([codes, tookS < 25]).toEqual([['bytes_no_frames'], true]);
  });

  test('knows that 19200 baud cannot carry the streams', async () => {
    expect((await visitAt(19_200, 19_200)).codes[0]).toBe('rates_too_low');
  });
});

test.each([
  [px4, {}, []],
  [px4, { MAV_FWDEXTSP: 0 }, ['error setpoints_dropped']],
  [
    px4,
    { COM_OBL_RC_ACT: 7, COM_OF_LOSS_T: 0 },
    ['error offboard_loss_timeout', 'error offboard_loss_action'],
  ],
  [px4, { COM_OBL_RC_ACT: 4, COM_OF_LOSS_T: 30 }, ['warning offboard_loss_timeout']],
  [px4, { COM_RC_OVERRIDE: 3, COM_RC_IN_MODE: 4 }, ['warning no_stick_override']],
  [px4, { MAV_1_CONFIG: 102, MAV_1_FORWARD: 0 }, ['warning forwarding_off']],
  [px4, { MAV_2_CONFIG: 0, MAV_2_FORWARD: 0, UXRCE_DDS_CFG: 0 }, []],
  [px4, { EKF2_GPS_CTRL: 0, UXRCE_DDS_CFG: 1000 }, ['warning gps_ignored', 'warning dds_bypass']],
  [ardupilot, { FS_GCS_ENABLE: 5, SYSID_MYGCS: 1, GUID_OPTIONS: 64 }, []],
  [ardupilot, { FS_GCS_ENABLE: 5, SYSID_MYGCS: 255 }, ['warning guard_death_unnoticed']],
  [ardupilot, { FS_GCS_ENABLE: 5, MAV_GCS_SYSID: 1, FS_OPTIONS: 18 }, ['warning guard_death_unnoticed']],
  [ardupilot, { GUID_OPTIONS: 24 }, ['warning raw_thrust', 'warning guided_unstabilized']],
  [
    ardupilot,
    { FLTMODE_CH: 0, FS_EKF_ACTION: 2 },
    ['warning no_stick_override', 'warning estimator_failsafe'],
  ],
  [ardupilot, { SERIAL2_OPTIONS: 1024, DDS_ENABLE: 1 }, ['warning forwarding_off', 'warning dds_bypass']],
])('judges parameters, case %#', (checklist, parameters, wanted) => {
  const findings = [...checklist.judge(parameters, { systemId: 1 } as Identity)];
  expect(findings.map(({ severity, code }) => `${severity} ${code}`)).toEqual(wanted);
  expect(checklist.parameters).toEqual(expect.arrayContaining(Object.keys(parameters)));
});
