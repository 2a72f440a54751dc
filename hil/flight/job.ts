import { z } from 'zod';
import { AUTOPILOTS } from '../firmware/firmware.js';
import { checkSchema } from './checks.js';

/** What a flight's process is told. */
export const jobSchema = z.object({
  scenario: z.string(),
  autopilot: z.enum(AUTOPILOTS),
  binary: z.string(),
  cli: z.string(),
  monitor: z.boolean(),
  directory: z.string(),
  instance: z.int(),
});
export type Job = z.infer<typeof jobSchema>;

/** What it leaves in its directory. */
export const outcomeSchema = z.object({
  firmware: z.string().optional(),
  checks: z.array(checkSchema),
  /** Why the flight ended early. */
  error: z.string().optional(),
});
export type Outcome = z.infer<typeof outcomeSchema>;

export const OUTCOME_FILE = 'outcome.json';
