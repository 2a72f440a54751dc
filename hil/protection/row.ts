import { z } from 'zod';
import { MODELS } from '../lockstep/hangar.js';
import { FAULT_NAMES } from './faults.js';

/** `steady` is the default, but keeps its height for 30 s under a spoof. */
export const GUARDS = ['off', 'default', 'steady', 'level'] as const;

/** What is flown. */
export const runSchema = z.object({
  autopilot: z.enum(MODELS),
  fault: z.enum(FAULT_NAMES),
  channel: z.string().nullable().describe('The channel that a false alarm is forced through'),
  wind: z.enum(['calm', 'gusty']),
  wind_direction: z.enum(['cross', 'tail']).nullable(),
  guard: z.enum(GUARDS),
  seed: z.int(),
  config: z.record(z.string(), z.unknown()).describe("The guard's settings that are not at their default"),
});
export type Run = z.infer<typeof runSchema>;

const maybe = z.number().nullable();

/**
 * A run and what came of it, from the simulation's truth. Times count from the start of the intervention,
 * and distances are level ones from where it started. With no intervention, the fault's onset stands in.
 */
export const rowSchema = runSchema.extend({
  intervention_after_s: maybe.describe("From the fault's onset"),
  cause: z.string().nullable().describe('The channel of the last bad outcome before the intervention'),
  bad_outcomes: z.int(),
  stopped_before_onset: z.boolean(),
  distance_10s_m: z.number(),
  distance_30s_m: z.number(),
  distance_touchdown_m: maybe,
  touchdown_horizontal_mps: maybe,
  touchdown_vertical_mps: maybe,
  off_path_m: z.number().describe('At the end, from the straight line that the agent meant to fly'),
  hold_distance_m: maybe.describe('The furthest, before the agent first had the vehicle back'),
  hold_height_m: maybe.describe('The largest change of height in that time'),
  resumed: z.boolean().describe('At the end the agent flies again, at its speed'),
  end_s: z.number(),
  worst_lag_s: z.number(),
});
export type Row = z.infer<typeof rowSchema>;

export const windOf = (run: Pick<Run, 'wind_direction'>) => run.wind_direction ?? 'calm';

/** Equal for the seeds of one cell of the matrix. */
export function cellOf(run: Omit<Run, 'seed' | 'config'>): string {
  const fault = run.channel === null ? run.fault : `${run.fault}:${run.channel}`;
  return [run.autopilot, fault, windOf(run), run.guard].join(' ');
}

export const nameOf = (run: Run): string => `${cellOf(run)} ${run.seed}`;
