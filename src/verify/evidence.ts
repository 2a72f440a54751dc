// The fields that the verifier relies on, stated apart from the guard's schemas so that a mistake there
// can't excuse itself here. Other fields are ignored, which lets it read Ghost's logs too.
import { z } from 'zod';

const count = z.int().nonnegative();
const stampNs = z.union([count, z.string().regex(/^\d{16,20}$/)]).transform((stamp) => BigInt(stamp));

export const assessmentSchema = z.object({
  raw_assessment: z.object({ belief_stamp_sim_ns: stampNs }),
  calibration_history: z.object({
    outcomes_considered: count,
    count_beyond_3_std: count,
    count_beyond_5_std: count,
  }),
  adjusted_overall_level: z.enum(['known', 'uncertain', 'unknown']),
});
export type Assessment = z.infer<typeof assessmentSchema>;

export const actuationSchema = z.object({
  directive_stamp_sim_ns: stampNs,
  decision: z.object({
    kind: z.enum([
      'proceed',
      'hold',
      'yield_to_pilot',
      'engage_rtl',
      'engage_land',
      'engage_kill',
      'abstain_uncertain',
    ]),
  }),
  actuator_command: z.object({}).nullable(),
  reason: z.string(),
});
export type Actuation = z.infer<typeof actuationSchema>;

/** Only our logs number their cycles. */
export const decisionSchema = z.object({ cycle: count.optional() });

export const versionSchema = z.object({ format_version: count });

export const settingsSchema = z.object({
  enforced: z.boolean(),
  config: z.object({
    baud: z.object({ min_outcomes: count, downgrade_threshold: count.min(1), max_history: count }),
  }),
});
export type Settings = z.infer<typeof settingsSchema>;

export const lossSchema = z.object({ cause: z.string().regex(/^\w{1,64}$/), records_lost: count });
