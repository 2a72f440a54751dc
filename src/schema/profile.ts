// Sigmas fitted to one vehicle's healthy flights. Old profiles must open for ever: add, never rename.
import { z } from 'zod';
import { unquoted } from './lenient.js';
import { PREDICTIONS } from './records.js';

export const PROFILE_VERSION = 1;

export const profileSchema = z.strictObject({
  version: unquoted(z.literal(PROFILE_VERSION)),
  autopilot: z.enum(['px4', 'ardupilot']).optional(),
  /** What the fit rests on. */
  flights: unquoted(z.int().nonnegative()).optional(),
  airborne_s: unquoted(z.number().nonnegative()).optional(),
  /** In each prediction's own unit. One that is left out keeps its default. */
  sigmas: z.partialRecord(z.enum(PREDICTIONS), unquoted(z.number().positive())),
});

export type Profile = z.infer<typeof profileSchema>;
