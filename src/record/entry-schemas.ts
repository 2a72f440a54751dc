// The fields that the tools show. They ask for little, so that Ghost's logs and those of a faulty guard can
// be shown too: judging a record is the verifier's job.
import { z } from 'zod';
import { actionSchema, orderResultSchema } from '../schema/action.js';
import { flowSchema as recordedFlow, situationSchema as recordedContext } from '../schema/flow.js';

/** Ghost scores an error over a sigma of zero as infinite. */
const score = z.union([z.number(), z.literal(Infinity)]);

/** Null for one that a later version added. */
const action = actionSchema.nullable().catch(null);
const context = recordedContext.pick({ stamp_ns: true, vehicle: true });

const reasons = z.array(
  z.object({
    code: z.string(),
    message: z.string(),
    rule: z.string().optional(),
    limit: z.unknown().optional(),
    value: z.unknown().optional(),
    remedy: z.string().optional(),
  }),
);

export const flowSchema = z.object({
  dfid: z.string(),
  state: recordedFlow.shape.state,
  reasons,
  agent_id: z.string(),
  contract_version: z.string(),
  source: z.string(),
  proposal: z
    .object({
      action: z.looseObject({ type: z.string() }),
      justification: z.string().default(''),
      confidence: z.number().optional(),
    })
    // An audit stores the action as it was written, and a report words it if it can.
    .transform((proposal) => ({ ...proposal, knownAction: action.parse(proposal.action) }))
    .nullable(),
  action,
  path: recordedFlow.shape.path.catch([]),
  usage: z.record(z.string(), z.number()),
  frozen_context: context,
  escalation: z.object({ reasons }).nullable(),
  ruling: z
    .object({ ruling: z.string(), operator: z.string(), note: z.string().nullable(), context })
    .nullable(),
  receipt: recordedFlow.shape.receipt,
  opened_ns: z.number(),
  changed_ns: z.number(),
});

/** Format 2 has no `id` or `state`. Its guard never looked for the effect of an order to the vehicle. */
function stateInFormat2(command: string, accepted: boolean) {
  if (!accepted) return 'refused';
  return ['stop', 'land', 'kill'].includes(command) ? 'not_confirmed' : 'confirmed';
}

export const orderSchema = z
  .object({
    id: z.int().optional(),
    operator: z.string(),
    order: z.object({ command: z.string(), agent_id: z.string().optional() }),
    accepted: z.boolean(),
    state: orderResultSchema.shape.state.optional(),
    message: z.string(),
  })
  .transform(({ accepted, state, ...rest }) => ({
    ...rest,
    state: state ?? stateInFormat2(rest.order.command, accepted),
  }));

const pair = z.tuple([z.number(), z.number()]);
const area = z
  .object({
    center: pair,
    radius_m: z.number(),
    polygon: z.array(pair),
    holes: z.array(z.array(pair)),
    center_from_origin_m: pair,
    polygon_from_origin_m: z.array(pair),
    floor_above_home_m: z.number(),
    ceiling_above_home_m: z.number(),
  })
  .partial();

export const areasSchema = z.object({
  prohibited_zones: z.array(area.extend({ name: z.string() })),
  inclusion_fence: area.optional(),
  inside_any_of: z.array(area).optional(),
  inside_all_of: z.array(area).optional(),
  max_distance_from_home_m: z.number().optional(),
});

const contracts = z.array(z.object({ contract: areasSchema }).transform(({ contract }) => contract));
const site = areasSchema.nullish().transform((areas) => (areas ? [areas] : []));

export const contractsSchema = z
  .object({ agents: contracts, site })
  .transform((all) => [...all.site, ...all.agents]);

export const openingAreasSchema = z
  .object({ governance: z.object({ contracts, site }) })
  .transform(({ governance }) => [...governance.site, ...governance.contracts]);

export const versionSchema = z.object({ format_version: z.number() });

export const openingSchema = versionSchema.extend({
  package_version: z.string(),
  kernel_version: z.string(),
  public_key: z.string().nullable(),
  enforced: z.boolean(),
  analysis: z.boolean(),
  links: z.array(z.object({ id: z.string(), role: z.string() })),
  previous_file: z.string().nullable(),
  governance: z.object({ open_flows: z.array(flowSchema) }).catch({ open_flows: [] }),
  untrusted_wall_clock: z.string(),
});

/** `channel` had the worst `score`. Ghost's logs don't say. */
export const outcomeSchema: z.ZodType<{ scores: Record<string, number>; channel?: string; score?: number }> =
  z.union([
    z.object({ scores: z.record(z.string(), score), channel: z.string(), score }),
    z.object({ position_mahalanobis_max: score, orientation_mahalanobis_max: score }).transform((ghost) => ({
      scores: { position: ghost.position_mahalanobis_max, orientation: ghost.orientation_mahalanobis_max },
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

const decision = z.object({ kind: z.string(), reason: z.string() });

export const decisionSchema = z.object({
  cycle: z.number(),
  decision,
  holder: z.string(),
  latch: z.string().nullable(),
  vehicle: z.object({
    armed: z.boolean(),
    mode: z.string().nullable(),
    landed_state: z.string().nullable(),
    height_m: z.number().nullable(),
  }),
});

export const actuationSchema = z.object({
  decision,
  actuator_command: z.object({ thrust_normalized: z.number().optional() }).nullable(),
  mode_request: z.string().nullish(),
  reason: z.string(),
});

export const noticeSchema = z.object({
  severity: z.string(),
  code: z.string(),
  message: z.string(),
  advisory: z.object({ message: z.string(), check: z.string() }).optional(),
});

export const locationSchema = z.object({
  latitude: z.number().min(-90).max(90),
  longitude: z.number().min(-180).max(180),
  altitude: z.number().nullable(),
});

export const clockSchema = z.object({ autopilot_unix_us: z.int().nonnegative().nullable() });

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
