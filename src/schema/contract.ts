// A responsibility contract, as people write it. Its keys are public: add to them, never rename them.
import { z } from 'zod';
import { areaSchema, zonesSchema } from './area.js';
import { flag, list, section, unquoted } from './lenient.js';

export const CONTRACT_FORMAT_VERSION = 1;
export const MAX_AGENTS = 256;
const MAX_CORNERS = 200;

const number = (min: number, max: number) => unquoted(z.number().min(min).max(max));
const text = (maxLength: number) => z.string().trim().min(1).max(maxLength).normalize('NFC');

/** The terms that hold in any field of work. */
export const governanceTerms = {
  role: z
    .enum(['EXECUTOR', 'STRATEGIST', 'MONITOR'])
    .describe('STRATEGIST: every proposal escalates. MONITOR: reads only.'),
  escalate_on_uncertainty: number(0, 1).default(0).describe('A lower confidence escalates'),
  escalation_budget: section({
    capacity: unquoted(z.int().min(0).max(1000)).default(3),
    refill_per_hour: number(0, 1e6).default(3),
  }),
  escalation_timeout_s: number(1, 3600).default(120).describe('How long an escalation waits for a ruling'),
  suspend_after: section({
    violations: unquoted(z.int().min(1).max(1000)).default(20),
    within_s: number(1, 86_400).default(300),
  }).describe('An agent that breaks its contract this often is suspended until a human restores it'),
};
export type GovernanceTerms = z.infer<z.ZodObject<typeof governanceTerms>>;

// prettier-ignore
const PROPOSED_ACTIONS = [
  'takeoff', 'goto', 'move', 'route', 'orbit', 'survey', 'look', 'photo', 'stop', 'release', 'land', 'rtl',
] as const;
/** Only a MAVLink link can do these. The last two cannot be checked against any limit. */
const LINK_ACTIONS = ['setpoints', 'missions', 'rc_override', 'unchecked_commands'] as const;
const PAYLOADS = ['gripper', 'servo', 'sprayer', 'winch'] as const;
export type Payload = (typeof PAYLOADS)[number];
const permission = z.enum([...PROPOSED_ACTIONS, ...LINK_ACTIONS, ...PAYLOADS]);
export type Permission = z.infer<typeof permission>;

const contextField = z.enum(['position', 'velocity', 'battery', 'mode', 'recent_flows']);
export type ContextField = z.infer<typeof contextField>;

/** A limit that is left out does not apply. */
export const contractSchema = z
  .strictObject({
    ...governanceTerms,
    allowed_actions: list(permission),
    allowed_while_another_flies: list(z.enum(['stop', 'land'])).describe(
      'Such a stop bars the other agents, until `release` or Resume',
    ),
    max_speed_mps: number(0.1, 100).optional().describe('Over the ground'),
    max_climb_rate_mps: number(0.1, 100).optional().describe('Up or down'),
    max_tilt_deg: number(1, 90).optional(),
    max_altitude_above_home_m: number(0, 1e5).optional(),
    min_altitude_above_home_m: number(-1e4, 1e5).default(1).describe('Take-off and landing pass through it'),
    max_distance_from_home_m: number(0, 1e6).optional(),
    min_battery_percent: number(0, 100).optional().describe('At this the guard brings the vehicle home'),
    inclusion_fence: areaSchema(MAX_CORNERS).optional(),
    prohibited_zones: zonesSchema(MAX_CORNERS),
    reads_all_flows: flag(false).unwrap().optional().describe("Whether it may read the other agents' flows"),
    estimator_feeds: flag(true)
      .unwrap()
      .optional()
      .describe(
        'Whether its link may send vision, odometry, range and RTCM. Left out: false for a MONITOR, else true.',
      ),
    on_silence: section({
      after_s: number(1, 86_400).default(60),
      action: z.enum(['continue', 'stop', 'land', 'rtl']).default('continue'),
    }).describe('What the guard does when the agent that flew the vehicle last has gone quiet'),
    context_fields: z
      .array(contextField)
      .default(contextField.options)
      .describe('What GET /v1/context shows the agent'),
  })
  .overwrite((terms) => ({ ...terms, estimator_feeds: terms.estimator_feeds ?? terms.role !== 'MONITOR' }))
  .refine((limits) => !(limits.min_altitude_above_home_m > (limits.max_altitude_above_home_m ?? NaN)), {
    error: 'min_altitude_above_home_m is over max_altitude_above_home_m',
    path: ['max_altitude_above_home_m'],
  });
export type Contract = z.infer<typeof contractSchema>;

export const agentSchema = z.strictObject({
  agent_id: z
    .string()
    .regex(/^\w[\w.-]{0,63}$/, 'use up to 64 letters, digits, dots, dashes and underscores'),
  version: text(64),
  created_by: text(200),
  created_at: text(64),
  mission: text(16_000),
  contract: contractSchema,
});
export type AgentEntry = z.infer<typeof agentSchema>;

export const contractFileSchema = z.strictObject({
  format_version: unquoted(z.literal(CONTRACT_FORMAT_VERSION)).default(CONTRACT_FORMAT_VERSION),
  agents: z.array(agentSchema).min(1).max(MAX_AGENTS),
});

/** What outlasts a restart, and a new version of the contract. */
export const standingSchema = z.object({
  agent_id: z.string(),
  tokens: z.number().nullable().describe('Left in its escalation budget. Null: it has spent none.'),
  suspension: z.string().nullable().describe('Why it is suspended'),
});
export type Standing = z.infer<typeof standingSchema>;

export const registeredAgentSchema = z.object({
  ...agentSchema.shape,
  ...standingSchema.shape,
  mission_context_hash: z.string(),
  revision: z
    .int()
    .describe(
      'Counts `agents suspend` and `restore`. The guard takes `suspension` only when this is new to it, ' +
        'and `tokens` only when the agent is, since it may know better than the ledger.',
    ),
});
export type RegisteredAgent = z.infer<typeof registeredAgentSchema>;
