// What the kernel shows an agent and an operator.
import { z } from 'zod';
import { orderResultSchema } from './action.js';
import { contractSchema, standingSchema } from './contract.js';
import { batterySchema, flowSchema, photoSchema, pointSchema, situationSchema } from './flow.js';
import { advisorySchema } from './records.js';
import { siteSchema } from './site.js';

const advisories = z.array(advisorySchema).describe('Those that stand now, oldest first');
const { vehicle, guard } = situationSchema.shape;
const stoppedBy = z.array(z.string()).describe('The agents whose stop bars the others');
const areaWarnings = z.array(z.string()).describe('Of each area that is far from the vehicle');

/** The API adds `recent_flows` from the ledger, if the contract's `context_fields` has it. */
export const agentContextSchema = z.object({
  agent_id: z.string(),
  contract_version: z.string(),
  mission: z.string(),
  mission_context_hash: z.string(),
  contract: contractSchema,
  site: siteSchema.nullable(),
  area_warnings: areaWarnings,
  suspension: z.string().nullable(),
  escalations_left: z.int(),
  vehicle: vehicle.partial().describe('Without what `context_fields` leaves out'),
  guard: guard.extend({ flying_agent: z.string().nullable(), stopped_by: stoppedBy }),
  advisories,
});
export type AgentContext = z.infer<typeof agentContextSchema>;

export const mapSpotSchema = z.object({
  latitude_deg: z.number().nullable().describe('Null indoors'),
  longitude_deg: z.number().nullable(),
  north_of_home_m: z.number(),
  east_of_home_m: z.number(),
});
export type MapSpot = z.infer<typeof mapSpotSchema>;
export type TrackFix = MapSpot & { trusted: boolean; atS: number };

const fix = mapSpotSchema.extend({
  age_s: z.number(),
  speed_mps: z.number().describe('Over the ground'),
});

const observed = z.object({
  live: z.boolean().describe('False: all of this is `age_s` old'),
  age_s: z.number(),
  hears_guard: z.boolean().nullable().describe('The autopilot answers. Null: that cannot be told.'),
  activity: z.enum([
    'on_ground',
    'taking_off',
    'flying',
    'returning',
    'landing',
    'landed',
    'stopped_in_flight',
  ]),
  vehicle,
  home: situationSchema.shape.home,
  place: fix
    .extend({
      trusted: z.boolean(),
      last_trusted: fix
        .extend({ flown_s: z.number().describe('How long it was seen to fly on') })
        .nullable()
        .describe('While the place is not trusted'),
    })
    .nullable()
    .describe('The last estimate. On the ground, only a trusted one moves it.'),
});
export type Observed = z.infer<typeof observed>;

const intervention = z.object({
  cause: z.string().nullable().describe('The first fault: a channel, or a reason for the level'),
  followed: z.boolean().describe('Telemetry shows the hold, landing or return of `guard.decision`'),
  next: z
    .object({
      step: z.enum(['brake', 'land', 'return', 'kill']),
      in_s: z.number(),
      firm: z
        .boolean()
        .describe('False after a GPS jump: the guard may wait longer, or brake once the position settles'),
    })
    .nullable()
    .describe('What the guard does if the fault goes on and nobody acts'),
});

const trespass = z.object({
  rule: z.string().describe('The key that names the area'),
  zone: z.string().nullable().describe('Null for a fence'),
  depth_m: z.number(),
  since_ns: z.int(),
});
export type Trespass = z.infer<typeof trespass>;

export const statusSchema = situationSchema.extend({
  observed: observed.nullable().describe('What telemetry last showed. Null: nothing yet.'),
  intervention: intervention.nullable().describe('While a fault, a hold or a latch stands'),
  trespasses: z
    .array(trespass)
    .describe('The zones that the vehicle is in, and the fences that it is outside'),
  monitor: z.boolean(),
  autopilot: z.string().nullable(),
  level: z.string(),
  level_reason: z.string(),
  not_ready: z.string().nullable(),
  latch: z.string().nullable(),
  killed: z.boolean(),
  orders: z.array(orderResultSchema).describe('The last few, oldest first, each as it stands now'),
  flying_agent: z.string().nullable(),
  stopped_by: stoppedBy,
  site_version: z.int().nullable().describe('GET /v1/site gives the site'),
  area_warnings: areaWarnings,
  origin: pointSchema.nullable().describe("The estimator's origin. Indoors it stands in for home."),
  battery: batterySchema,
  way_home: z
    .object({ path: z.array(pointSchema), duration_s: z.number().describe('Until it has landed') })
    .nullable()
    .describe('Null on the ground, with no contract, and where there is no way'),
  photos: z.array(photoSchema).describe('Of this flight, oldest first'),
  envelope: z
    .object({ position_m: z.number(), battery_percent: z.number() })
    .describe('How far the vehicle may move, and its battery drain, between an escalation and its ruling'),
  advisories,
  drift: z.object({
    scores: z.record(z.string(), z.number()).describe("Each channel's latest score, in sigmas"),
    no_data: z
      .array(z.string())
      .describe('The channels that have stopped scoring, which `scores` leaves out'),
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
