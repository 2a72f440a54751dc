// How the running guard is doing. Counters are totals since it started. Add fields, never rename them.
import { z } from 'zod';
import { advisorySchema } from './records.js';

const count = z.int().nonnegative();
const ageS = z.number().nullable();

const linkHealth = z.object({
  id: z.string(),
  role: z.enum(['autopilot', 'agent', 'operator']),
  state: z.enum(['down', 'connected', 'bytes_no_frames', 'receiving', 'silent']),
  last_heard_s: ageS.describe('Since its last whole frame. Null: never.'),
  frames: count.describe('Received'),
  bytes: count.describe('Received'),
  garbage_bytes: count,
  ignored_frames: count.describe("From a second sender on the autopilot's link, or the excess of a flood"),
  dropped_frames: count.describe('Not sent, because a peer or the port could not take them in time'),
});
export type LinkHealth = z.infer<typeof linkHealth>;

const cycleHealth = z.object({
  hz: z.number(),
  total: count,
  missed: count.describe('Whole periods in which no cycle ran'),
  late: count.describe('Cycles that ran over a fifth of a period after they were due'),
  worst_lateness_ms: z.number(),
  last_run_s: ageS.describe('Since the last cycle. Null: none yet.'),
  last_missed_s: ageS.describe('Since a cycle was last missed. Null: never.'),
  kernel_faults: count.describe('Internal errors'),
});
export type CycleHealth = z.infer<typeof cycleHealth>;

const recorderHealth = z.object({
  state: z
    .enum(['recording', 'stalled', 'failing', 'stopped'])
    .describe('`stalled`: the disk does not answer. `failing`: it refuses writes, and is tried again.'),
  cause: z.string().nullable().describe('Why it is not recording'),
  path: z.string().describe('The newest file. Empty if none could be made.'),
  queued_records: count,
  records_lost: count,
  gaps: count,
  free_mb: z.number().nullable().describe("On the record's disk"),
});
export type RecorderHealth = z.infer<typeof recorderHealth>;

const guardHealth = z.object({
  decision: z.string(),
  reason: z.string(),
  holder: z.string().describe('Who has the vehicle'),
  latch: z.string().nullable().describe('Why the guard is latched'),
  killed: z.boolean().optional().describe('A Kill bars the agents, until Resume'),
  telemetry_delay_s: z.number().optional().describe("By the autopilot's clock against ours"),
  armed: z.boolean(),
  mode: z.string().nullable(),
});

export const healthSchema = z.object({
  ok: z.boolean().describe('There are no `problems`'),
  problems: z
    .array(z.object({ code: z.string(), message: z.string() }))
    .describe(
      "What is wrong now with the guard, its links or its disk. A hold is the guard's job, and is none.",
    ),
  advisories: z
    .array(advisorySchema)
    .default([])
    .describe("The vehicle's, which are no problem of the guard's"),
  uptime_s: z.number(),
  monitor: z.boolean(),
  guard: guardHealth.nullable().describe("The last cycle's conclusions. Null: none yet."),
  cycle: cycleHealth,
  links: z.array(linkHealth),
  recorder: recorderHealth,
});
export type Health = z.infer<typeof healthSchema>;
