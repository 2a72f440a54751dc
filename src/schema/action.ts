// What an agent may propose. Places are relative to home, or on the globe; heights are above home.
import { z } from 'zod';

const MAX_OFFSET_M = 1e6;
export const MAX_WAYPOINTS = 64;

const metres = z.number().min(-MAX_OFFSET_M).max(MAX_OFFSET_M);
const speed = z.number().min(0.1).max(1000).optional();

const place = {
  north_of_home_m: metres.optional(),
  east_of_home_m: metres.optional(),
  latitude_deg: z.number().min(-90).max(90).optional(),
  longitude_deg: z.number().min(-180).max(180).optional(),
  altitude_above_home_m: metres,
};

export type Waypoint = z.infer<z.ZodObject<typeof place>>;

function namesOnePlace({ north_of_home_m, east_of_home_m, latitude_deg, longitude_deg }: Waypoint): boolean {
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
  }),
  z.strictObject({ type: z.literal('stop') }),
  z.strictObject({ type: z.literal('land') }),
  z.strictObject({ type: z.literal('rtl'), speed_mps: speed }),
]);
export type Action = z.infer<typeof actionSchema>;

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
