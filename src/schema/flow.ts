// A decision flow: one proposal, from the context that it met to its receipt. Stamps are the kernel's time.
import { z } from 'zod';
import { actionSchema, proposalSchema } from './action.js';

const stampNs = z.int().nonnegative();

export const flowState = z.enum(['VALIDATING', 'REJECTED', 'ESCALATED', 'EXECUTING', 'CLOSED', 'ABORTED']);
export type FlowState = z.infer<typeof flowState>;

const reasonCode = z.enum([
  'action_not_allowed',
  'prohibited_zone',
  'mission_hash_mismatch',
  'expired',
  'agent_suspended',
  'guard_not_proceeding',
  'retries_exhausted',
  'escalation_budget_spent',
  'state_changed',
  'vehicle_busy',
  'not_flyable',
  'area_misplaced',
  'battery_low',
  'battery_unknown',
  'limit_exceeded',
  'low_confidence',
  'execution_failed',
  'role_escalates',
  'operator_abort',
  'escalation_expired',
  'guard_intervened',
  'superseded',
  'guard_restarted',
]);
export type ReasonCode = z.infer<typeof reasonCode>;

const quantity = z.union([z.number(), z.string()]).nullable();

export const reasonSchema = z.object({
  code: reasonCode,
  message: z.string().describe('Stands alone: it names the rule, the limit, the value and the remedy'),
  rule: z
    .string()
    .optional()
    .describe('The key of the contract, or the part of the context, that it is about'),
  limit: quantity.optional(),
  value: quantity.optional(),
  remedy: z.string().optional(),
});
export type Reason = z.infer<typeof reasonSchema>;

const usage = z.record(z.string(), z.number()).describe('By key of the contract: the value over the limit');
export type Usage = z.infer<typeof usage>;

export const pointSchema = z.object({
  north_of_home_m: z.number(),
  east_of_home_m: z.number(),
  altitude_above_home_m: z.number(),
});
export type Point = z.infer<typeof pointSchema>;

const known = z.number().nullable();

/** Null: the autopilot has not said, or not lately. */
export const situationSchema = z.object({
  stamp_ns: stampNs,
  vehicle: z.object({
    latitude_deg: known,
    longitude_deg: known,
    north_of_home_m: known,
    east_of_home_m: known,
    altitude_above_home_m: known,
    velocity_north_mps: known,
    velocity_east_mps: known,
    velocity_up_mps: known,
    heading_deg: known,
    battery_percent: known,
    mode: z.string().nullable(),
    armed: z.boolean(),
    airborne: z.boolean(),
  }),
  home: z.object({ latitude_deg: z.number(), longitude_deg: z.number() }).nullable(),
  guard: z.object({
    decision: z.string(),
    reason: z.string().nullable().describe('Why no agent may move the vehicle'),
    holder: z.string(),
    interruptions: z.int().describe('Counts the times that the decision has left `proceed`'),
  }),
});
export type Situation = z.infer<typeof situationSchema>;

/** By the camera's own message. Null: it did not say. */
export const photoSchema = z.object({
  stamp_ns: stampNs,
  latitude_deg: known,
  longitude_deg: known,
  north_of_home_m: known,
  east_of_home_m: known,
  altitude_above_home_m: known,
});
export type Photo = z.infer<typeof photoSchema>;

export const batterySchema = z.object({
  percent: known,
  minimum_percent: known.describe('Of the agent that flew last'),
  needed_percent: known.describe('For the way home, with its reserve'),
  is_low: z.boolean().describe('It is at one of the two, in flight'),
});
export type BatteryState = z.infer<typeof batterySchema>;

const progress = z.object({
  waypoint: z.int().describe('The one that it flies to, counted from 1'),
  of: z.int(),
  remaining_s: z.number(),
});
export type Progress = z.infer<typeof progress>;

const receipt = z.object({
  stamp_ns: stampNs,
  duration_s: z.number(),
  frames_sent: z.int(),
  frames_refused: z.int(),
  end: pointSchema.nullable(),
  miss_m: known.describe('From the end of the path'),
  max_speed_mps: z.number(),
  photos: z.array(photoSchema).optional().describe('Those that the camera reported'),
  photos_missed: z.int().optional().describe('Asked for, and not reported'),
  heading_deg: known.optional().describe('After a `look`'),
  gimbal_pitch_deg: known.optional().describe('After a `look`'),
});
export type Receipt = z.infer<typeof receipt>;

const givenRuling = z.object({
  ruling: z.enum(['OVERRIDE', 'MODIFY', 'ABORT']),
  operator: z.string(),
  note: z.string().nullable(),
});

const pastRuling = givenRuling.extend({
  about: actionSchema.nullable().describe('The action that waited for it'),
  reasons: z.array(reasonSchema).describe('Why that waited'),
  modified: actionSchema.nullable().describe('What a MODIFY put in its place'),
});
export type PastRuling = z.infer<typeof pastRuling>;

export const flowSchema = z.object({
  dfid: z.string(),
  state: flowState,
  reasons: z.array(reasonSchema).describe('Why it is in this state'),
  agent_id: z.string(),
  contract_version: z.string(),
  source: z
    .enum(['proposal', 'link', 'link_return', 'silence', 'battery'])
    .describe(
      "`link`: a run of raw MAVLink. `link_return`: a raw Return that the guard flies. `silence`: the contract's `on_silence`. `battery`: the guard's answer to a low one.",
    ),
  proposal: proposalSchema.nullable().describe('Null for raw MAVLink'),
  action: actionSchema.nullable().describe("What is flown: the proposal's, unless an operator modified it"),
  path: z.array(pointSchema).describe('What was checked, from where the vehicle was'),
  planned_photos: z.array(pointSchema).optional(),
  progress: progress.optional().describe('Along its path. One that was broken off keeps its last.'),
  usage,
  frozen_context: situationSchema.describe('When it was proposed, or last escalated'),
  escalation: z
    .object({ reasons: z.array(reasonSchema), expires_ns: stampNs })
    .nullable()
    .describe('Stays after the ruling'),
  ruling: givenRuling
    .extend({ context: situationSchema.describe('What the just-in-time check saw') })
    .nullable()
    .describe('On the last escalation'),
  rulings: z.array(pastRuling).default([]).describe('On every escalation, oldest first'),
  receipt: receipt.nullable().describe('From telemetry, once it has stopped executing'),
  opened_ns: stampNs,
  changed_ns: stampNs,
});
export type Flow = z.infer<typeof flowSchema>;

/** What a ruling would make of a flow. */
export const forecastSchema = flowSchema.pick({ state: true, reasons: true, path: true });
export type Forecast = z.infer<typeof forecastSchema>;
