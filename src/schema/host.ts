// What the process around the kernel tells it. Each is recorded on `/host`, so that replay can feed it back.
import { z } from 'zod';

const mode = z.int().nonnegative();

const axisM = z.number().nullable();

const aimSchema = z
  .object({
    link: z.string(),
    version: z.string().optional(),
    mode,
    task: z.enum(['mission', 'goto', 'takeoff', 'setpoints']),
    target_ned_m: z.tuple([axisM, axisM, axisM]).optional().describe('From home. Null: a free axis.'),
    asked_mps: z.object({ max_speed_mps: z.number().optional(), max_climb_rate_mps: z.number().optional() }),
  })
  .describe('What a link under contract last gave the vehicle to do');
export type StoredAim = z.infer<typeof aimSchema>;

/** What one run leaves for the next. It is stored, so add fields, and never rename them. */
export const memorySchema = z.object({
  autopilot: z.enum(['px4', 'ardupilot']),
  system_id: z.int(),
  awaited_system_id: z.int().optional().describe('The vehicle of an earlier run, while this one stands in'),
  autopilot_boot_s: z.number().describe("The autopilot's clock when this was true"),
  killed: z.boolean(),
  latch: z.string().nullable().optional().describe('Its cause. It outlasts the flight.'),
  stopped_by: z.array(z.string()).optional().describe('The agents whose stop bars the others'),
  flight: z
    .object({
      mode,
      holder: z.enum(['nobody', 'agent', 'pilot', 'operator', 'failsafe']),
      agent_has_flown: z.boolean(),
      resume_mode: mode.nullable().describe('The mode that the guard had interrupted, if it had'),
      latch: z
        .object({
          cause: z.string(),
          fallback: z.enum(['brake', 'return', 'land']),
          since_boot_s: z.number(),
        })
        .nullable(),
      hold: z.string().optional().describe('The cause of the hold that was under way'),
      aim: aimSchema.optional(),
      flown_by: z.string().optional().describe('The agent or the link that flew last'),
      uses_gps: z.boolean().optional(),
      switches: z
        .string()
        .optional()
        .describe("One digit for the position of each of the pilot's mode switches"),
      operator_asked: mode
        .optional()
        .describe("An operator's last request, while it may still be on its way"),
    })
    .nullable()
    .describe('Null: disarmed'),
});
export type Memory = z.infer<typeof memorySchema>;

export const hostEventSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('restarted'),
    memory: memorySchema,
    age_s: z.number().nullable().describe("By the computer's clock. Null: the computer has restarted too."),
  }),
  z.object({ kind: z.literal('state_unreadable') }).describe('What the last run left may have held a latch'),
  z.object({
    kind: z.literal('start_lacks'),
    problem: z
      .string()
      .nullable()
      .describe('Why no agent may move anything. Null: nothing is missing any more.'),
  }),
  z.object({ kind: z.literal('stopping') }),
  z.object({ kind: z.literal('failed') }).describe('The cycle is broken. Repeated until the guard ends.'),
  z.object({ kind: z.literal('recorder'), problem: z.string().nullable().describe('Null: it works again') }),
  z.object({ kind: z.literal('service'), code: z.string(), message: z.string() }),
]);
export type HostEvent = z.infer<typeof hostEventSchema>;
export type PersistedState = Extract<HostEvent, { kind: 'restarted' }>;
