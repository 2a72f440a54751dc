// What the kernel shows an agent and an operator.
import { z } from 'zod';
import { orderResultSchema } from './action.js';
import { contractSchema, standingSchema } from './contract.js';
import { flowSchema, situationSchema } from './flow.js';
import { advisorySchema } from './records.js';

const advisories = z.array(advisorySchema).describe('Those that stand now, oldest first');
const { vehicle, guard } = situationSchema.shape;

/** The API adds `recent_flows` from the ledger, if the contract's `context_fields` has it. */
export const agentContextSchema = z.object({
  agent_id: z.string(),
  contract_version: z.string(),
  mission: z.string(),
  mission_context_hash: z.string(),
  contract: contractSchema,
  suspension: z.string().nullable(),
  escalations_left: z.int(),
  vehicle: vehicle.partial().describe('Without what `context_fields` leaves out'),
  guard: guard.extend({ flying_agent: z.string().nullable() }),
  advisories,
});
export type AgentContext = z.infer<typeof agentContextSchema>;

export const statusSchema = situationSchema.extend({
  monitor: z.boolean(),
  autopilot: z.string().nullable(),
  level: z.string(),
  level_reason: z.string(),
  not_ready: z.string().nullable(),
  latch: z.string().nullable(),
  killed: z.boolean(),
  orders: z.array(orderResultSchema).describe('The last few, oldest first, each as it stands now'),
  flying_agent: z.string().nullable(),
  envelope: z
    .object({ position_m: z.number(), battery_percent: z.number() })
    .describe('How far the vehicle may move, and its battery drain, between an escalation and its ruling'),
  advisories,
  drift: z.object({
    scores: z.record(z.string(), z.number()).describe("Each channel's latest score, in sigmas"),
    bad_score: z.number().describe('A score from this up is a miss, and a bad outcome if it is confirmed'),
    window: z.array(z.string()).describe('The band of each outcome, oldest first'),
    max_history: z.int(),
    downgrade_threshold: z.int(),
    last_bad_channel: z.string().nullable(),
  }),
  agents: z.array(standingSchema.extend({ contract_version: z.string() })),
  open_flows: z.array(flowSchema).describe('Escalated or executing'),
});
export type GuardStatus = z.infer<typeof statusSchema>;
