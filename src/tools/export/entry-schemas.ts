// The fields that reports and tables show. They ask for little, so that Ghost's logs and those of a faulty
// guard can be shown too: judging a record is the verifier's job.
import { z } from 'zod';
import type { LogMessage } from '../../record/mcap-reader.js';
import { actionSchema } from '../../schema/action.js';
import { flowSchema as recordedFlow, situationSchema as recordedContext } from '../../schema/flow.js';
import { parseJson } from '../../verify/json.js';

/** Ghost scores an error over a sigma of zero as infinite. */
const score = z.union([z.number(), z.literal(Infinity)]);

/** Null for one that a later version added. */
const action = actionSchema.nullable().catch(null);
const context = recordedContext.pick({ stamp_ns: true, vehicle: true });

export const flowSchema = z.object({
  dfid: z.string(),
  state: z.string(),
  reasons: z.array(z.object({ code: z.string(), message: z.string() })),
  agent_id: z.string(),
  contract_version: z.string(),
  source: z.string(),
  proposal: z
    .object({ action, justification: z.string().default(''), confidence: z.number().optional() })
    .nullable(),
  action,
  frozen_context: context,
  escalation: z.object({}).nullable(),
  ruling: z
    .object({ ruling: z.string(), operator: z.string(), note: z.string().nullable(), context })
    .nullable(),
  receipt: recordedFlow.shape.receipt,
});

export const orderSchema = z.object({
  operator: z.string(),
  order: z.object({ command: z.string(), agent_id: z.string().optional() }),
  accepted: z.boolean(),
  message: z.string(),
});

export const openingSchema = z.object({
  package_version: z.string(),
  enforced: z.boolean(),
  analysis: z.boolean().default(false),
  links: z.array(z.object({ id: z.string(), role: z.string() })),
  previous_file: z.string().nullish(),
  governance: z
    .object({ open_flows: z.array(flowSchema) })
    .optional()
    .catch(undefined),
  untrusted_wall_clock: z.string().optional(),
});

export const outcomeSchema = z.union([
  z.object({ scores: z.record(z.string(), score) }).transform(({ scores }) => scores),
  z.object({ position_mahalanobis_max: score, orientation_mahalanobis_max: score }).transform((ghost) => ({
    position: ghost.position_mahalanobis_max,
    orientation: ghost.orientation_mahalanobis_max,
  })),
]);

export const assessmentSchema = z.object({
  raw_assessment: z.object({ overall_level: z.string(), reason: z.string().optional() }),
  calibration_history: z.object({
    outcomes_considered: z.number(),
    count_beyond_3_std: z.number(),
    count_beyond_5_std: z.number(),
  }),
  adjusted_overall_level: z.string(),
  adjustment_reason: z.string(),
});

export const situationSchema = z.object({
  holder: z.string().optional(),
  latch: z.string().nullish(),
  vehicle: z
    .object({
      armed: z.boolean(),
      mode: z.string().nullable(),
      landed_state: z.string().nullable(),
      height_m: z.number().nullable(),
    })
    .optional(),
});

export const actuationSchema = z.object({
  decision: z.object({ kind: z.string(), reason: z.string() }),
  actuator_command: z.object({ thrust_normalized: z.number().optional() }).nullable(),
  mode_request: z.string().nullish(),
  reason: z.string(),
});

export const noticeSchema = z.object({ severity: z.string(), code: z.string(), message: z.string() });

export const locationSchema = z.object({
  latitude: z.number().min(-90).max(90),
  longitude: z.number().min(-180).max(180),
  altitude: z.number().nullable(),
});

export const clockSchema = z.object({ autopilot_unix_us: z.int().positive() });

export const gapSchema = z.object({ cause: z.string(), records_lost: z.number() });

export const ghostPositionSchema = z
  .object({
    nav: z.object({
      pose: z.object({
        position_enu_m: z.object({ __array: z.tuple([z.number(), z.number(), z.number()]) }),
      }),
    }),
  })
  .transform(({ nav }) => nav.pose.position_enu_m.__array);

/** Undefined if the message is not JSON of that shape. */
export function contentOf<T>(message: LogMessage, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.safeParse(parseJson(message.data)).data;
  } catch {
    return undefined;
  }
}
