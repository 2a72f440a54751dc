// Records of a made-up flight, and the means to write them and read them back.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { FlightLog } from '../../src/record/flight-log.js';
import type { RecordOptions } from '../../src/record/flight-log.js';
import { framesIn } from '../../src/record/frames.js';
import { FRAMES_TOPIC } from '../../src/record/format.js';
import { readMcap } from '../../src/record/mcap-reader.js';
import type { ReadOptions } from '../../src/record/mcap-reader.js';
import type { LogMessage } from '../../src/record/message.js';
import { configSchema } from '../../src/schema/config.js';
import type { DecisionKind, Level, LogRecord } from '../../src/schema/records.js';

export const CYCLE_NS = 1e8;
export const HEARTBEAT_HEX = 'fd090000000101000000000000000203510403e71e';

export function scratchDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'baudguard-record-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function recordOptions(config: object = {}): RecordOptions & { problems: string[] } {
  const problems: string[] = [];
  return {
    directory: scratchDirectory(),
    config: configSchema.parse({ hold: 'level', ...config }),
    links: [{ id: 'autopilot', role: 'autopilot' }],
    snapshot: 'first state',
    onProblem: (message) => problems.push(message),
    problems,
  };
}

export function frame(timeNs: number, bytes: Uint8Array = Buffer.from(HEARTBEAT_HEX, 'hex')): LogRecord {
  const message = { link: 'autopilot', to: ['agent-1'], verdict: 'passed' as const, bytes };
  return { topic: '/mavlink/frames', timeNs, message };
}

export interface CycleShape {
  outcomes?: number;
  beyond3?: number;
  beyond5?: number;
  level?: Level;
  kind?: DecisionKind;
  /** The reason of an actuator command. Without it there is no command. */
  command?: string;
}

/** A drifting cycle that obeys BAUD-v1. */
export const HOLD: CycleShape = {
  beyond3: 2,
  level: 'uncertain',
  kind: 'hold',
  command: 'attitude_hold_hold',
};

/** The four records of one cycle, a healthy one unless `shape` says otherwise. */
export function cycle(index: number, shape: CycleShape = {}): LogRecord[] {
  const { outcomes = 8, beyond3 = 0, beyond5 = 0, level = 'known', kind = 'proceed', command } = shape;
  const timeNs = index * CYCLE_NS;
  const decision = { kind, decision_stamp_sim_ns: timeNs, reason: 'test' };
  const inputs = {
    attitude_age_s: 0.01,
    position_age_s: 0.02,
    estimator_age_s: null,
    estimate_valid: true,
    position_std_m: null,
    velocity_std_mps: null,
  };
  return [
    {
      topic: '/predictions/outcomes',
      timeNs,
      message: {
        actual_belief_stamp_sim_ns: timeNs,
        channel: 'a',
        score: 0,
        verdict: 'within_1_std',
        scores: {},
      },
    },
    {
      topic: '/self_assessment/calibrated',
      timeNs,
      message: {
        raw_assessment: { belief_stamp_sim_ns: timeNs, overall_level: 'known', reason: 'test', inputs },
        calibration_history: {
          outcomes_considered: outcomes,
          count_within_1_std: 0,
          count_beyond_1_std: outcomes - beyond3 - beyond5,
          count_beyond_3_std: beyond3,
          count_beyond_5_std: beyond5,
        },
        adjusted_overall_level: level,
        adjustment_policy_id: 'test',
        adjustment_reason: 'calibration_within_tolerance',
      },
    },
    {
      topic: '/decisions',
      timeNs,
      message: {
        belief_stamp_sim_ns: timeNs,
        decision,
        policy_id: 'test',
        cycle: index,
        trigger: 'tick',
        holder: 'agent',
        latch: null,
        vehicle: { armed: true, mode: null, landed_state: 'in_air', height_m: 10 },
      },
    },
    {
      topic: '/actuations',
      timeNs,
      message: {
        directive_stamp_sim_ns: timeNs,
        decision,
        actuator_command: command ? { q_target: [1, 0, 0, 0], thrust_normalized: 0.5 } : null,
        mode_request: null,
        policy_id: 'test',
        reason: command ?? 'no_command',
      },
    },
  ];
}

/** `count` cycles, with the shapes given by index. */
export function cycles(count: number, shapes: Record<number, CycleShape> = {}): LogRecord[] {
  return Array.from({ length: count }, (_, index) => cycle(index, shapes[index])).flat();
}

export async function writeLog(records: readonly LogRecord[], config: object = {}): Promise<string> {
  const log = await FlightLog.open(recordOptions(config));
  for (const record of records) log.write(record);
  await log.close();
  return log.path;
}

/** A message as the records that it holds, with each frame in hex. */
function recordsIn(message: LogMessage) {
  const { topic, timeNs, data } = message;
  if (topic !== FRAMES_TOPIC)
    return [{ topic, timeNs: Number(timeNs), message: JSON.parse(data.toString()) }];
  return framesIn(message)!.map(({ timeNs, bytes, ...entry }) => ({
    topic,
    timeNs,
    message: { ...entry, hex: Buffer.from(bytes).toString('hex') },
  }));
}

/** Reads a file without looking into its messages, which may be rubbish. */
export async function scanBack(path: string, options?: ReadOptions) {
  const chunks = [];
  const damage = [];
  for await (const event of readMcap(path, options)) {
    if (event.type === 'damage') damage.push(event);
    if (event.type === 'messages') chunks.push(event.messages);
    if (event.type === 'end') return { chunks, damage, truncated: event.truncated, seal: event.seal };
  }
  throw new Error('the reading has no end');
}

export async function readBack(path: string) {
  const scanned = await scanBack(path);
  const chunks = scanned.chunks.map((chunk) => chunk.flatMap(recordsIn));
  const messages = chunks.flat();
  const on = (topic: string) => messages.filter((each) => each.topic === topic).map((each) => each.message);
  return { ...scanned, chunks, messages, on };
}
