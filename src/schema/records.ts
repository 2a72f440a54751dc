// The messages of the flight record. Field names are Project Ghost's where they mean the same.
// Every number is finite, so each message is plain JSON. Stamps are the kernel's monotonic time.
import { z } from 'zod';
import { orderResultSchema, orderSchema, proposalSchema, rulingSchema } from './action.js';
import { registeredAgentSchema, standingSchema } from './contract.js';
import { batterySchema, flowSchema } from './flow.js';
import { hostEventSchema } from './host.js';
import { siteSchema } from './site.js';

const stampNs = z.int().nonnegative();
const count = z.int().nonnegative();

const level = z.enum(['known', 'uncertain', 'unknown']);
export type Level = z.infer<typeof level>;

const band = z.enum(['within_1_std', 'beyond_1_std', 'beyond_3_std', 'beyond_5_std']);
export type Band = z.infer<typeof band>;

const decision = z.object({
  kind: z.enum([
    'proceed',
    'hold',
    'yield_to_pilot',
    'engage_rtl',
    'engage_land',
    'engage_kill',
    'abstain_uncertain',
  ]),
  decision_stamp_sim_ns: stampNs,
  reason: z.string(),
});
export type DecisionKind = z.infer<typeof decision>['kind'];

/** Everything that a drift channel predicts, as outcomes and profiles name it. */
export const PREDICTIONS = [
  'position_velocity',
  'height_velocity',
  'position_velocity_long',
  'height_velocity_long',
  'velocity_ratio',
  'position_ratio',
  'height_ratio',
  'compass_ratio',
  'velocity_ratio_long',
  'position_ratio_long',
  'height_ratio_long',
  'compass_ratio_long',
  'estimate_valid',
  'gps_fix',
  'compass_in_use',
  'gps_track',
  'gps_walk',
  'gps_position',
  'gps_velocity',
  'barometer_gps',
  'barometer_gps_long',
  'attitude_tracking',
  'motor_balance',
  'drag_model',
  'upset',
  'motor_reserve',
  'gps_step',
  'gps_spare',
  'gps_receivers',
  'gps_jamming',
  'gps_spoofing',
  'flow_velocity',
  'vision_travel',
  'range_height',
  'vibration',
] as const;
export type Prediction = (typeof PREDICTIONS)[number];

const outcome = z.object({
  actual_belief_stamp_sim_ns: stampNs,
  channel: z.string().describe('The channel with the worst new score'),
  score: z.number().nonnegative().describe('Error over sigma'),
  verdict: band,
  scores: z.record(z.string(), z.number()).describe('The worst new score of each channel that had one'),
  unconfirmed: z
    .record(z.string(), z.number())
    .optional()
    .describe(
      'Scores over the limit that no independent sensor bore out. They are no outcome, and may advise.',
    ),
});

const rawAssessment = z.object({
  belief_stamp_sim_ns: stampNs,
  overall_level: level,
  reason: z.string(),
  inputs: z
    .object({
      attitude_age_s: z.number().nullable(),
      position_age_s: z.number().nullable(),
      estimator_age_s: z.number().nullable(),
      estimate_valid: z.boolean(),
      position_std_m: z.number().nullable(),
      velocity_std_mps: z.number().nullable(),
    })
    .describe("Judged against `level` in the log's config. Null: never reported."),
});
export type RawAssessment = z.infer<typeof rawAssessment>;

const calibrationHistory = z.object({
  outcomes_considered: count,
  count_within_1_std: count,
  count_beyond_1_std: count,
  count_beyond_3_std: count,
  count_beyond_5_std: count,
});
export type CalibrationHistory = z.infer<typeof calibrationHistory>;

const calibratedAssessment = z.object({
  raw_assessment: rawAssessment,
  calibration_history: calibrationHistory,
  adjusted_overall_level: level,
  adjustment_policy_id: z.string(),
  adjustment_reason: z.enum([
    'downgrade_from_calibration',
    'no_outcomes_yet',
    'calibration_within_tolerance',
  ]),
});
export type CalibratedAssessment = z.infer<typeof calibratedAssessment>;

const decisionRationale = z.object({
  belief_stamp_sim_ns: stampNs,
  decision,
  policy_id: z.string(),
  cycle: count.describe('Counts from the start of the run, across files'),
  trigger: z
    .enum(['tick', 'frame'])
    .describe('`frame`: run early by the frame that completed the precondition'),
  holder: z.enum(['nobody', 'agent', 'pilot', 'operator', 'failsafe']),
  latch: z.string().nullable().describe('Why the guard is latched'),
  vehicle: z.object({
    armed: z.boolean(),
    mode: z.string().nullable(),
    landed_state: z.enum(['on_ground', 'taking_off', 'in_air', 'landing']).nullable(),
    height_m: z.number().nullable(),
  }),
});

const actuatorCommand = z.union([
  z.object({ q_target: z.array(z.number()).length(4), thrust_normalized: z.number() }),
  z.object({ throttle: z.array(z.number()) }),
  z.object({ velocity_ned_mps: z.array(z.number()).length(3) }),
]);
export type ActuatorCommand = z.infer<typeof actuatorCommand>;

const modeRequest = z.enum([
  'guided',
  'guided_nogps',
  'offboard',
  'brake',
  'land',
  'return',
  'restore',
  'pilot',
]);
/** `restore` is the mode that a hold interrupted, and is asked for only under `proceed`. `pilot` is the switch's. */
export type ModeRequest = z.infer<typeof modeRequest>;

const actuation = z.object({
  directive_stamp_sim_ns: stampNs,
  decision,
  actuator_command: actuatorCommand.nullable(),
  mode_request: modeRequest.nullable(),
  policy_id: z.string(),
  reason: z.string(),
});

const frame = z.object({
  link: z.string().describe('Where it came from: a link, or `guard`'),
  to: z.array(z.string()).describe('The links that it was sent on'),
  verdict: z
    .enum(['passed', 'refused', 'dropped', 'would_refuse', 'consumed', 'sent'])
    .describe(
      '`dropped`: chatter, kept back without a word. `would_refuse`: passed under --monitor. `consumed`: addressed to the guard, or answered by it. `sent`: its own.',
    ),
  reason: z.string().optional(),
  dfid: z.string().optional().describe('The flow that it flies'),
  hex: z.string().describe('The whole frame, with any signature or signing key zeroed'),
});
export type FrameVerdict = z.infer<typeof frame>['verdict'];

export const advisorySchema = z
  .object({
    channel: z.string().describe('The prediction whose miss raised it'),
    message: z.string().describe('What is wrong, in plain words'),
    check: z.string().describe('What to check'),
    since_ns: stampNs,
  })
  .describe('A sensor or a motor misbehaves while the autopilot copes. The flight goes on.');
export type Advisory = z.infer<typeof advisorySchema>;

const notice = z.object({
  severity: z.enum(['info', 'warning', 'critical']),
  code: z.string(),
  message: z.string(),
  advisory: advisorySchema.optional().describe('With the codes `advisory` and `advisory_ended`'),
});
export type Notice = z.infer<typeof notice>;

const clock = z
  .object({
    stamp_ns: stampNs,
    autopilot_boot_ms: count,
    autopilot_unix_us: count.nullable().describe('From GPS, when the autopilot has it'),
  })
  .describe("Ties the kernel's time to the autopilot's clocks");

const governanceInput = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('registry'),
    run_id: z.string().describe('Unique to the run. It begins the DFIDs that the guard makes itself.'),
    agents: z.array(registeredAgentSchema).describe('All of them, each in its current version'),
    removed: z.array(z.string()).optional().describe('The agents that were once registered'),
    site: siteSchema.optional(),
  }),
  z.object({ type: z.literal('proposal'), dfid: z.string(), agent_id: z.string(), proposal: proposalSchema }),
  z.object({ type: z.literal('ruling'), dfid: z.string(), operator: z.string(), ruling: rulingSchema }),
  z.object({ type: z.literal('order'), operator: z.string(), order: orderSchema }),
]);
export type GovernanceInput = z.infer<typeof governanceInput>;

const contracts = z
  .object({ agents: z.array(registeredAgentSchema), site: siteSchema.optional() })
  .describe(
    'The contracts and the site in force from now on. A new mission waits until the vehicle is disarmed.',
  );

/** The schema of each topic but `/vehicle/location`, which is Foxglove's. */
export const TOPIC_SCHEMAS = {
  '/predictions/outcomes': outcome,
  '/self_assessment/calibrated': calibratedAssessment,
  '/decisions': decisionRationale,
  '/actuations': actuation,
  '/mavlink/frames': frame,
  '/notices': notice,
  '/clock': clock,
  '/governance/inputs': governanceInput,
  '/contracts': contracts,
  '/agents': standingSchema,
  '/flows': flowSchema,
  '/battery': batterySchema,
  '/orders': orderResultSchema,
  '/host': hostEventSchema,
};

export type MessageOf<T extends keyof typeof TOPIC_SCHEMAS> = z.infer<(typeof TOPIC_SCHEMAS)[T]>;

/** The kernel leaves a frame as bytes: the recorder blanks and spells it, off the kernel's thread. */
export type FrameEntry = Omit<MessageOf<'/mavlink/frames'>, 'hex'> & { bytes: Uint8Array };

/** The recorder writes it as a `foxglove.LocationFix`. */
export interface Location {
  latitudeDeg: number;
  longitudeDeg: number;
  altitudeAmslM: number;
}

type PlainTopic = Exclude<keyof typeof TOPIC_SCHEMAS, '/mavlink/frames'>;

/**
 * One message for the record. A cycle gives its outcome (if any), assessment, decision and actuation
 * in that order, in one step and with one stamp. No two cycles share a stamp.
 */
export type LogRecord = { timeNs: number } & (
  | { [T in PlainTopic]: { topic: T; message: MessageOf<T> } }[PlainTopic]
  | { topic: '/mavlink/frames'; message: FrameEntry }
  | { topic: '/vehicle/location'; message: Location }
);
