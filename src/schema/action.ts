// What an agent may propose. Places are relative to home, or on the globe; heights are above home.
import { z } from 'zod';

const MAX_OFFSET_M = 1e6;
export const MAX_WAYPOINTS = 1000;
const MAX_CORNERS = 200;

const metres = z.number().min(-MAX_OFFSET_M).max(MAX_OFFSET_M);
const speed = z.number().min(0.1).max(1000).optional();

const photoEvery = z.number().min(0.5).max(MAX_OFFSET_M).optional();
const resume = z.boolean().optional().describe('Go on from where the same action was broken off');
const [latitude, longitude] = [z.number().min(-90).max(90), z.number().min(-180).max(180)];

const place = {
  north_of_home_m: metres.optional(),
  east_of_home_m: metres.optional(),
  latitude_deg: latitude.optional(),
  longitude_deg: longitude.optional(),
  altitude_above_home_m: metres,
};

export type Waypoint = z.infer<z.ZodObject<typeof place>>;

export type Spot = Omit<Waypoint, 'altitude_above_home_m'>;

function namesOnePlace({ north_of_home_m, east_of_home_m, latitude_deg, longitude_deg }: Spot): boolean {
  const given = (...pair: (number | undefined)[]) => pair.filter((each) => each !== undefined).length;
  const [local, global] = [given(north_of_home_m, east_of_home_m), given(latitude_deg, longitude_deg)];
  return local + global === 2 && local !== 1;
}

const ONE_PLACE = 'give north_of_home_m and east_of_home_m, or else latitude_deg and longitude_deg';

export const actionSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('takeoff'), altitude_above_home_m: metres.positive(), speed_mps: speed }),
  z.strictObject({ type: z.literal('goto'), ...place, speed_mps: speed }).refine(namesOnePlace, ONE_PLACE),
  z
    .strictObject({
      type: z.literal('move'),
      north_m: metres.optional(),
      east_m: metres.optional(),
      up_m: metres.optional(),
      speed_mps: speed,
    })
    .describe('From where the vehicle is when the action is proposed'),
  z.strictObject({
    type: z.literal('route'),
    waypoints: z.array(z.strictObject(place).refine(namesOnePlace, ONE_PLACE)).min(1).max(MAX_WAYPOINTS),
    speed_mps: speed,
    resume,
  }),
  z
    .strictObject({
      type: z.literal('orbit'),
      ...place,
      radius_m: z.number().min(1).max(10_000),
      turns: z.number().min(0.05).max(100).optional().describe('Clockwise. Left out: 1.'),
      photo_every_m: photoEvery,
      speed_mps: speed,
      resume,
    })
    .refine(namesOnePlace, ONE_PLACE),
  z.strictObject({
    type: z.literal('survey'),
    polygon: z
      .array(z.tuple([latitude, longitude]))
      .min(3)
      .max(MAX_CORNERS)
      .describe('[latitude, longitude]'),
    altitude_above_home_m: metres,
    line_spacing_m: z.number().min(0.5).max(MAX_OFFSET_M),
    photo_every_m: photoEvery,
    speed_mps: speed,
    resume,
  }),
  z
    .strictObject({
      type: z.literal('look'),
      heading_deg: z.number().min(-360).max(360).optional(),
      at: z
        .strictObject({ ...place, altitude_above_home_m: metres.optional() })
        .refine(namesOnePlace, ONE_PLACE)
        .optional(),
      gimbal_pitch_deg: z.number().min(-90).max(90).optional().describe('-90 is straight down'),
    })
    .refine(({ heading_deg, at }) => heading_deg === undefined || !at, 'give heading_deg or at, not both')
    .refine(
      ({ heading_deg, at, gimbal_pitch_deg }) => (heading_deg ?? at ?? gimbal_pitch_deg) !== undefined,
      'give heading_deg, at or gimbal_pitch_deg',
    ),
  z.strictObject({ type: z.literal('photo') }),
  z.strictObject({ type: z.literal('stop') }),
  z
    .strictObject({ type: z.literal('release') })
    .describe("Ends the bar that this agent's stop put on the others"),
  z.strictObject({ type: z.literal('land') }),
  z.strictObject({ type: z.literal('rtl'), speed_mps: speed }),
]);
export type Action = z.infer<typeof actionSchema>;
export type ActionOf<Type extends Action['type']> = Extract<Action, { type: Type }>;

export const proposalSchema = z.strictObject({
  mission_context_hash: z.string().max(200),
  action: actionSchema,
  justification: z.string().max(4000).default('').describe('Recorded, and never judged'),
  explain: z.string().max(8000).optional().describe('A longer narrative. Recorded, and never judged'),
  confidence: z.number().min(0).max(1).optional().describe('A proposal without one escalates'),
  idempotency_key: z.string().min(1).max(200).optional(),
  valid_for_s: z.number().min(0).max(1e9).optional().describe('It must start to fly within this time'),
});
export type Proposal = z.infer<typeof proposalSchema>;

export const rulingSchema = z
  .strictObject({
    ruling: z.enum(['OVERRIDE', 'MODIFY', 'ABORT']),
    action: actionSchema.optional(),
    note: z.string().max(2000).optional(),
  })
  .refine(
    ({ ruling, action }) => (ruling === 'MODIFY') === (action !== undefined),
    'MODIFY needs an action, and the other rulings take none',
  );
export type Ruling = z.infer<typeof rulingSchema>;

/** What an operator may do at any time. */
export const orderSchema = z.discriminatedUnion('command', [
  z.strictObject({ command: z.enum(['stop', 'land', 'resume', 'kill']) }),
  z.strictObject({ command: z.literal('suspend'), agent_id: z.string().max(64) }),
]);
export type OperatorOrder = z.infer<typeof orderSchema>;

/** An order is recorded when it is given, and again, with the same `id`, when a pending one is settled. */
export const orderResultSchema = z.object({
  id: z.int().describe('Counts the orders of a run, from 1'),
  operator: z.string(),
  order: orderSchema,
  accepted: z.boolean().describe('The guard took it up. That says nothing of the vehicle.'),
  state: z
    .enum(['pending', 'confirmed', 'refused', 'not_confirmed'])
    .describe('`confirmed`: telemetry shows it. `not_confirmed`: it was sent, and may have acted.'),
  message: z.string(),
});
export type OrderResult = z.infer<typeof orderResultSchema>;
