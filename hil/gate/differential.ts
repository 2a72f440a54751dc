// The same flight twice, once with the barrage sent through the gate. Nothing of the vehicle may differ.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import { length, subtract, type Vector3 } from '../../src/geometry/vector.js';
import { decode } from '../../src/kernel/mavlink/codec.js';
import { ardupilotmega, CMD, common, MESSAGES, minimal } from '../../src/kernel/mavlink/dialect.js';
import { type Frame, parseFrame } from '../../src/kernel/mavlink/frame.js';
import { requestIn } from '../../src/kernel/mavlink/request.js';
import { AUTOPILOTS } from '../../src/kernel/vehicle/identity.js';
import { configSchema } from '../../src/schema/config.js';
import type { LogRecord } from '../../src/schema/records.js';
import type { Autopilot } from '../firmware/firmware.js';
import { SLICE_S } from '../lockstep/aircraft.js';
import { prepare } from '../lockstep/climb-out.js';
import { withAircraft } from '../lockstep/hangar.js';
import { WINDS } from '../protection/faults.js';
import { doctorFor } from '../protection/false-alarms.js';
import { barrage } from './barrage.js';
import { Bench, commandOf, frameOf, GROUND_STATION } from './bench.js';
import type { Outcome, Row } from './rows.js';

export const SITUATIONS = ['hold', 'pilot'] as const;
type Situation = (typeof SITUATIONS)[number];

const CONFIG = configSchema.parse({ hold_timeout_s: 600 });
const FRAMES_PER_SLICE = 5;
const AFTERWARDS_S = 4;
const DOWNLOAD_S = 40;
/** A level hold coasts on whatever the estimator's noise leaves, and PX4's threads don't repeat exactly. */
const MAX_APART_M = 2;
/** The guard's default `max_attitude_age_s`, and the age at which it no longer knows the mode. */
const [MAX_ATTITUDE_GAP_S, MAX_HEARTBEAT_GAP_S] = [1, 1.5];
const HEALTHY_SHARE = 0.7;
const SPINNING_US = 1100;

/** Feeds steer by design where the autopilot is set to use them. */
const WITHOUT_FEEDS: Record<Autopilot, Record<string, number>> = {
  px4: { EKF2_EV_CTRL: 0, EKF2_OF_CTRL: 0, EKF2_RNG_CTRL: 0, NAV_TRAFF_AVOID: 0, COM_RC_IN_MODE: 1 },
  // Only its simulator stops at a NaN.
  ardupilot: { SIM_FLOAT_EXCEPT: 0 },
};

/** In the pilot's hands, round the guard: the mode that the switch selects, and sticks that fly slowly ahead. */
const PILOTS: Record<Autopilot, number> = { px4: 3, ardupilot: 5 };
const STICKS = frameOf(common.ManualControl, { target: 1, x: 250, z: 500 }, GROUND_STATION);

interface Observed {
  sent: number;
  passed: number;
  /** What must be the same in both flights. */
  states: Record<string, string>;
  changedParameters: string[];
  trackNedM: Vector3[];
  gapsS: [attitude: number, heartbeat: number];
  slowStreams: string[];
  records: LogRecord[];
}

function framesFor(autopilot: Autopilot, situation: Situation, seed: number, draws: number): Uint8Array[] {
  const rules = AUTOPILOTS[autopilot];
  return barrage(seed, draws, [minimal.Heartbeat.MSG_ID, ...rules.streamsHz.keys()]).filter((bytes) => {
    const request = requestIn(parseFrame(bytes));
    const mode = rules.modeAskedBy(request);
    // In a hold an agent may ask to land or return. In lockstep, GPS_INPUT is ArduCopter's only receiver.
    const endsFlight = situation === 'hold' && mode !== undefined && /land|return/.test(rules.modeKind(mode));
    return !endsFlight && !(request.name === 'GPS_INPUT' && autopilot === 'ardupilot');
  });
}

async function parametersOf(bench: Bench): Promise<Map<string, string>> {
  const values = new Map<string, string>();
  let listed = Infinity;
  const watcher = {
    frame(frame: Frame) {
      if (frame.messageId !== common.ParamValue.MSG_ID || frame.componentId !== 1) return;
      const { paramId, paramCount } = decode(common.ParamValue, frame);
      values.set(paramId, frame.payload.subarray(0, 4).join());
      listed = paramCount;
    },
  };
  bench.watchers.add(watcher);
  bench.roundGate(frameOf(common.ParamRequestList, {}, GROUND_STATION));
  const isWhole = await bench.flyFor(DOWNLOAD_S, () => values.size >= listed);
  bench.watchers.delete(watcher);
  if (!isWhole) throw new Error(`only ${values.size} of ${listed} parameters came`);
  return values;
}

async function enter(bench: Bench, situation: Situation): Promise<void> {
  if (situation === 'hold') {
    bench.doctor = doctorFor('velocity_ratio', () => ({ badOutcomes: 0, timeS: 0 }));
  } else {
    let slices = 0;
    bench.watchers.add({
      slice() {
        if (slices++ % 5 === 0) bench.roundGate(STICKS);
      },
    });
    await bench.flyFor(1);
    bench.roundGate(commandOf(CMD.DO_SET_MODE, [1, PILOTS[bench.aircraft.autopilot]], GROUND_STATION));
  }
  await bench.flyFor(3);
}

function statesIn(heard: readonly Frame[], decisions: ReadonlySet<string>): Observed['states'] {
  const distinct = (id: number, read: (frame: Frame) => unknown) =>
    [...new Set(heard.filter(({ messageId }) => messageId === id).map(read))].sort().join();
  const beat = (frame: Frame) => decode(minimal.Heartbeat, frame);
  return {
    mode: distinct(minimal.Heartbeat.MSG_ID, (frame) => beat(frame).customMode),
    arming: distinct(
      minimal.Heartbeat.MSG_ID,
      (frame) => `${beat(frame).baseMode >> 7}/${beat(frame).systemStatus}`,
    ),
    'motors spinning': distinct(common.ServoOutputRaw.MSG_ID, (frame) => {
      const { servo1Raw, servo2Raw, servo3Raw, servo4Raw } = decode(common.ServoOutputRaw, frame);
      return Math.min(servo1Raw, servo2Raw, servo3Raw, servo4Raw) > SPINNING_US;
    }),
    "the estimator's flags":
      distinct(common.EstimatorStatus.MSG_ID, (frame) => decode(common.EstimatorStatus, frame).flags) +
      distinct(
        ardupilotmega.EkfStatusReport.MSG_ID,
        (frame) => decode(ardupilotmega.EkfStatusReport, frame).flags,
      ),
    "the guard's decision": [...decisions].sort().join(),
  };
}

function worstGapS(
  heard: readonly (Frame & { atS: number })[],
  id: number,
  [fromS, toS]: [number, number],
): number {
  const timesS = [fromS, ...heard.filter(({ messageId }) => messageId === id).map(({ atS }) => atS), toS];
  return timesS.reduce((worstS, atS, index) => Math.max(worstS, atS - (timesS[index - 1] ?? atS)), 0);
}

async function endure(bench: Bench, frames: readonly Uint8Array[], isSent: boolean) {
  const [decisions, trackNedM, own] = [new Set<string>(), [] as Vector3[], new Set(frames)];
  let [next, passed] = [0, 0];
  bench.watchers.add({
    frame({ bytes }) {
      passed += Number(own.has(bytes));
    },
    record({ topic, message }) {
      if (topic === '/decisions') decisions.add(message.decision.kind);
    },
  });
  const startS = bench.timeS;
  const during = await bench.listen((frames.length / FRAMES_PER_SLICE + 2) * SLICE_S + 1, () => {
    if (isSent) frames.slice(next, (next += FRAMES_PER_SLICE)).forEach(bench.throughGate);
    trackNedM.push(bench.aircraft.truth.positionNedM);
    return false;
  });
  const after = await bench.listen(AFTERWARDS_S);
  const heard = [...during, ...after];
  const gapS = (id: number) => worstGapS(heard, id, [startS, bench.timeS]);
  const slowStreams = [...AUTOPILOTS[bench.aircraft.autopilot].streamsHz]
    .filter(
      ([id, hz]) =>
        after.filter(({ messageId }) => messageId === id).length < hz * AFTERWARDS_S * HEALTHY_SHARE,
    )
    .map(([id]) => MESSAGES.get(id)?.MSG_NAME ?? '');
  const gapsS: Observed['gapsS'] = [gapS(common.Attitude.MSG_ID), gapS(minimal.Heartbeat.MSG_ID)];
  return { sent: frames.length, passed, states: statesIn(heard, decisions), trackNedM, gapsS, slowStreams };
}

async function observe(
  autopilot: Autopilot,
  situation: Situation,
  seed: number,
  frames: Uint8Array[],
  isSent: boolean,
): Promise<Observed> {
  const records: LogRecord[] = [];
  const conditions = { seed, wind: WINDS.calm, parameters: WITHOUT_FEEDS[autopilot] };
  const observed = await withAircraft(autopilot, conditions, async (aircraft) => {
    const bench = new Bench(aircraft, CONFIG);
    bench.watchers.add({ record: (record) => void records.push(record) });
    await prepare(bench);
    const startS = bench.timeS;
    const before = await parametersOf(bench);
    // Both flights meet the same noise at the same time.
    await bench.flyFor(Math.ceil((bench.timeS - startS) / 10) * 10 - (bench.timeS - startS));
    await bench.hover();
    await enter(bench, situation);
    const endured = await endure(bench, frames, isSent);
    const after = await parametersOf(bench);
    return {
      ...endured,
      changedParameters: [...before.keys()].filter((name) => before.get(name) !== after.get(name)),
    };
  });
  return { ...observed, records };
}

/** From where each was when the barrage began. */
function apartM(one: readonly Vector3[], other: readonly Vector3[]): number {
  const moved = (track: readonly Vector3[], index: number) =>
    subtract(track[index] ?? [NaN, NaN, NaN], track[0] ?? [0, 0, 0]);
  return one.reduce(
    (mostM, _, index) => Math.max(mostM, length(subtract(moved(one, index), moved(other, index)))),
    0,
  );
}

export async function compare(
  autopilot: Autopilot,
  situation: Situation,
  seed: number,
  draws: number,
): Promise<Outcome> {
  const frames = framesFor(autopilot, situation, seed, draws);
  const control = await observe(autopilot, situation, seed, frames, false);
  const tested = await observe(autopilot, situation, seed, frames, true);
  const none = (what: string, names: string[], unless: string[]): Row => {
    const own = names.filter((name) => !unless.includes(name));
    return { what, found: own.join(' ') || 'none', ok: own.length === 0 };
  };
  const atMost = (what: string, value: number, most: number): Row => ({
    what,
    found: value.toFixed(2),
    ok: value <= most,
  });
  const expected = situation === 'hold' ? /^hold$/ : /^yield_to_pilot$/;
  const recordFile = join(mkdtempSync(join(tmpdir(), 'baudguard-gate-')), 'records');
  writeFileSync(recordFile, serialize({ config: CONFIG, records: tested.records }));
  const rows = [
    { what: 'frames that passed', found: `${tested.passed} of ${tested.sent}`, ok: tested.passed > 0 },
    {
      what: 'the situation',
      found: situation,
      ok: expected.test(control.states["the guard's decision"] ?? ''),
    },
    ...Object.entries(tested.states).map(([what, found]) => {
      const ok = found === control.states[what] && found !== '';
      return { what, found: ok ? found : `${found}, and without: ${control.states[what]}`, ok };
    }),
    none('parameters changed', tested.changedParameters, control.changedParameters),
    none("the guard's streams left slow", tested.slowStreams, control.slowStreams),
    atMost('longest wait for an attitude, s', tested.gapsS[0], MAX_ATTITUDE_GAP_S),
    atMost('longest wait for a heartbeat, s', tested.gapsS[1], MAX_HEARTBEAT_GAP_S),
    atMost('true positions apart, m', apartM(tested.trackNedM, control.trackNedM), MAX_APART_M),
  ];
  return { rows, recordFile };
}
