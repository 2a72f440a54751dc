// The fields that the verifier relies on, stated apart from the guard's schemas so that a mistake there
// can't excuse itself here. Other fields are ignored. Where Ghost's logs differ, both forms are here.
// The schemas that every cycle meets are compiled, which makes them several times faster.
import { z } from 'zod';
import { inForceSchema } from './governance.js';

const count = z.int().nonnegative();
const stampNs = z.union([count, z.string().regex(/^\d{16,20}$/)]).transform((stamp) => BigInt(stamp));
const level = z.enum(['known', 'uncertain', 'unknown']);
export type Level = z.infer<typeof level>;

const band = z.enum(['within_1_std', 'beyond_1_std', 'beyond_3_std', 'beyond_5_std']);
export type Band = z.infer<typeof band>;

const decisionKind = z.enum([
  'proceed',
  'hold',
  'yield_to_pilot',
  'engage_rtl',
  'engage_land',
  'engage_kill',
  'abstain_uncertain',
]);
export type DecisionKind = z.infer<typeof decisionKind>;

const numbers = z.array(z.number());
const ghostArray = z.object({ __array: numbers });
const eitherArray = z.preprocess(
  (value) => (typeof value === 'object' && value !== null && '__array' in value ? value.__array : value),
  numbers,
);

/** What the parsed JSON of a record has at a key, whatever its shape. */
const at = (value: unknown, key: string): unknown =>
  (value as Record<string, unknown> | null | undefined)?.[key];

const outcome = z.object({ actual_belief_stamp_sim_ns: stampNs, verdict: band });
const ownOutcome = z.compile(
  outcome.extend({ score: z.number(), scores: z.record(z.string(), z.number()).optional() }),
);
const ghostOutcome = z.compile(
  outcome.extend({
    position_error_enu_m: ghostArray,
    orientation_error_rad: ghostArray,
    prediction: z.object({
      source_belief_stamp_sim_ns: stampNs,
      predicted_pose_std: z.object({ position_std_enu_m: ghostArray, orientation_std_rad: ghostArray }),
    }),
  }),
);
export type Outcome = z.infer<typeof ownOutcome | typeof ghostOutcome>;

export const outcomeSchemaFor = (json: unknown): z.ZodType<Outcome> =>
  at(json, 'score') === undefined ? ghostOutcome : ownOutcome;

const reading = z.number().nullable();
const raw = z.object({ belief_stamp_sim_ns: stampNs, overall_level: level });
const ownRaw = raw.extend({
  inputs: z.object({
    attitude_age_s: reading,
    position_age_s: reading,
    estimator_age_s: reading,
    estimate_valid: z.boolean(),
    position_std_m: reading,
    velocity_std_mps: reading,
  }),
});
export type LevelInputs = z.infer<typeof ownRaw>['inputs'];

const ghostRaw = raw.extend({
  position_axis_x_std_m: reading,
  position_axis_y_std_m: reading,
  position_axis_z_std_m: reading,
  velocity_axis_x_std_mps: reading,
  velocity_axis_y_std_mps: reading,
  velocity_axis_z_std_mps: reading,
  orientation_axis_x_std_rad: reading,
  orientation_axis_y_std_rad: reading,
  orientation_axis_z_std_rad: reading,
  thresholds_used: z.object({
    position_known_std_m: z.number(),
    position_unknown_std_m: z.number(),
    velocity_known_std_mps: z.number(),
    velocity_unknown_std_mps: z.number(),
    orientation_known_std_rad: z.number(),
    orientation_unknown_std_rad: z.number(),
  }),
});
export type GhostRawAssessment = z.infer<typeof ghostRaw>;

const history = z.object({
  outcomes_considered: count,
  count_within_1_std: count,
  count_beyond_1_std: count,
  count_beyond_3_std: count,
  count_beyond_5_std: count,
});
export type History = z.infer<typeof history>;

const assessment = z.object({
  calibration_history: history,
  adjusted_overall_level: level,
  adjustment_policy_id: z.string(),
});
const ownAssessment = z.compile(assessment.extend({ raw_assessment: ownRaw }));
const ghostAssessment = z.compile(assessment.extend({ raw_assessment: ghostRaw }));
export type Assessment = z.infer<typeof ownAssessment | typeof ghostAssessment>;

export const assessmentSchemaFor = (json: unknown): z.ZodType<Assessment> =>
  at(at(json, 'raw_assessment'), 'inputs') === undefined ? ghostAssessment : ownAssessment;

/** Only our logs have the optional fields. */
export const decisionSchema = z.compile(
  z.object({
    belief_stamp_sim_ns: stampNs,
    decision: z.object({ kind: decisionKind, reason: z.string() }),
    cycle: count.optional(),
    holder: z.enum(['nobody', 'agent', 'pilot', 'operator', 'failsafe']).optional(),
    latch: z.string().nullish(),
    vehicle: z.object({ armed: z.boolean(), height_m: reading }).optional(),
  }),
);
export type Decision = z.infer<typeof decisionSchema>;

const command = z.object({
  q_target: eitherArray.optional(),
  thrust_normalized: z.number().optional(),
  yaw_rate_rps: z.number().nullish(),
  throttle: eitherArray.optional(),
  velocity_ned_mps: numbers.optional(),
});
export type ActuatorCommand = z.infer<typeof command>;

export const actuationSchema = z.compile(
  z.object({
    directive_stamp_sim_ns: stampNs,
    decision: z.object({ kind: decisionKind }),
    actuator_command: command.nullable(),
    mode_request: z.string().nullish(),
    reason: z.string(),
  }),
);
export type Actuation = z.infer<typeof actuationSchema>;

export const versionSchema = z.object({ format_version: count });

const classesById = z.record(z.string(), z.string());

export const openingSchema = z.object({
  format_version: count,
  enforced: z.boolean(),
  analysis: z.boolean().default(false),
  previous_file: z.string().nullable(),
  links: z.array(z.object({ id: z.string(), role: z.string() })),
  governance: inForceSchema,
  /** Format 2 has none. */
  parameter_frames: z.array(z.hex().max(560)).default([]),
  config: z.object({
    baud: z.object({ min_outcomes: count, downgrade_threshold: count.min(1), max_history: count }),
    level: z.object({
      max_attitude_age_s: z.number(),
      max_position_age_s: z.number(),
      max_estimator_age_s: z.number(),
      position_known_std_m: z.number(),
      position_unknown_std_m: z.number(),
      velocity_known_std_mps: z.number(),
      velocity_unknown_std_mps: z.number(),
    }),
    hold: z.enum(['level', 'steady']).default('level'),
    min_hold_height_m: z.number(),
    fallback: z.string(),
    frozen_gps: z.string().default('keep'),
    component_id: count,
    agent_may_take_over: z.boolean(),
    classify: z.object({ messages: classesById, commands: classesById }),
  }),
});
export type Opening = z.infer<typeof openingSchema>;

export const lossSchema = z.object({ cause: z.string().regex(/^\w{1,64}$/), records_lost: count });
