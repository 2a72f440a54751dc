// The HTTP API: every route, with who may call it, what it takes and what it answers.
// The server, its OpenAPI document and its clients all read this table. Add to it, never rename.
import { z } from 'zod';
import { orderResultSchema, orderSchema, proposalSchema, rulingSchema } from './action.js';
import { registeredAgentSchema } from './contract.js';
import { flowSchema, flowState, forecastSchema } from './flow.js';
import { healthSchema } from './health.js';
import { unquoted } from './lenient.js';
import { siteSchema } from './site.js';
import { agentContextSchema, mapSpotSchema, statusSchema } from './views.js';

/** A route of 1,000 points fits, indented and with every digit. */
export const MAX_BODY_BYTES = 256 * 1024;
export const MAX_WAIT_S = 60;

/** The HTTP status of each error. */
export const ERROR_STATUS = {
  malformed_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  not_escalated: 409,
  idempotency_conflict: 409,
  body_too_large: 413,
  unreadable_log: 422,
  rate_limited: 429,
  internal_error: 500,
  busy: 503,
  ledger_unavailable: 503,
} as const;
export type ErrorCode = keyof typeof ERROR_STATUS;

/** The body of every answer that is not a 2xx. */
export const errorSchema = z.object({
  error: z.object({
    code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]),
    message: z.string().describe('What was wrong, and what to do about it'),
  }),
});
export type ApiErrorBody = z.infer<typeof errorSchema>;

const flow = flowSchema.extend({
  opened_at: z.string().describe("The vehicle's computer's date, which may be wrong"),
});
export type ApiFlow = z.infer<typeof flow>;

const recentFlow = flow.pick({ dfid: true, state: true, reasons: true, action: true, source: true });
export type RecentFlow = z.infer<typeof recentFlow>;

const context = agentContextSchema.extend({
  recent_flows: z.array(recentFlow).describe('Newest first. Empty if `context_fields` leaves it out.'),
});
export type ApiContext = z.infer<typeof context>;

const waitUntil = (end: string) =>
  unquoted(z.number().min(0))
    .default(0)
    .describe(`Answers once ${end}, or after this long. More than ${MAX_WAIT_S} counts as that.`);

const flowQuery = z.strictObject({
  wait_s: waitUntil('the flow has ended'),
  while: flowState.optional().describe('Ends the wait as soon as the state is another'),
});

const flowsQuery = z.strictObject({
  search: z
    .string()
    .max(200)
    .optional()
    .describe('For operators. Words that must all be in the flow, or in what the console shows of it.'),
  limit: unquoted(z.int().min(1).max(100)).default(20),
  before: unquoted(z.int().min(0)).optional().describe('The `next` of the page before'),
});

const flowPage = z.object({
  flows: z.array(flow).describe('Newest first'),
  next: z.int().nullable().describe('Null on the last page'),
});
export type FlowPage = z.infer<typeof flowPage>;

const statusQuery = z.object({
  following: z
    .stringbool()
    .optional()
    .describe('The caller polls, so a guard that stops waits a second to tell it'),
});

const status = statusSchema.extend({
  operator: z.string().describe('Who asked'),
  run_id: z.string().describe('Changes when the guard restarts'),
  health: healthSchema,
  ended_escalations: z.array(z.string()).describe("The DFIDs of this run's last few, oldest first"),
  stopped: z
    .string()
    .nullable()
    .describe('Why the guard has stopped, on purpose. This is then its last status.'),
});
export type ApiStatus = z.infer<typeof status>;

const trackQuery = z.strictObject({
  edition: z.string().max(64).optional().describe('Of the points that the caller has'),
  have: unquoted(z.int().min(0)).default(0).describe('How many those are'),
});

const track = z.object({
  edition: z.string().describe('Changes with a new flight, and when the points are thinned'),
  from: z.int().describe('The index of the first of `points`'),
  points: z.array(
    mapSpotSchema.extend({
      trusted: z.boolean().describe('False also after a silence, when the way to it is not known'),
    }),
  ),
});
export type TrackPage = z.infer<typeof track>;

const baseMap = z.object({
  tiles: z
    .object({
      url: z.string().nullable().describe("A tile server's template. Null: the guard serves them."),
      min_zoom: z.int(),
      max_zoom: z.int(),
      attribution: z.string(),
    })
    .nullable()
    .describe('Null: a plain grid'),
  problem: z.string().nullable().describe('Why the tile file cannot be used'),
});
export type BaseMap = z.infer<typeof baseMap>;

const logFile = z.object({
  name: z.string(),
  bytes: z.int(),
  modified_at: z.string(),
  recording: z.boolean().describe('It is still growing'),
});
export type LogFile = z.infer<typeof logFile>;

export type Role = 'agent' | 'operator';

export interface Route {
  method: 'GET' | 'POST';
  /** With `{name}` for each parameter. */
  path: string;
  summary: string;
  /** Whose token it takes. */
  roles: readonly Role[];
  /** Who may call it with no token. */
  open?: 'anyone' | 'loopback';
  /** Its requests are limited apart from all others. */
  ownLimit?: true;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** The schema of a JSON answer, or the media type of a download. */
  answer: z.ZodType | string;
}

export const ROUTES = {
  context: {
    method: 'GET',
    path: '/v1/context',
    summary: 'The mission, the contract, the vehicle and the recent flows of this agent',
    roles: ['agent'],
    answer: context,
  },
  propose: {
    method: 'POST',
    path: '/v1/proposals',
    summary: 'Propose an action. The answer is its flow, whatever the verdict.',
    roles: ['agent'],
    body: proposalSchema,
    answer: flow,
  },
  flow: {
    method: 'GET',
    path: '/v1/flows/{dfid}',
    summary:
      'One flow, at once or when it ends. An agent sees only its own, unless it has `reads_all_flows`.',
    roles: ['agent', 'operator'],
    query: flowQuery,
    answer: flow,
  },
  flows: {
    method: 'GET',
    path: '/v1/flows',
    summary: 'A page of flows. An agent sees only its own, unless it has `reads_all_flows`.',
    roles: ['agent', 'operator'],
    query: flowsQuery,
    answer: flowPage,
  },
  site: {
    method: 'GET',
    path: '/v1/site',
    summary: 'The fence and the zones that bind every agent',
    roles: ['agent', 'operator'],
    answer: z.object({ site: siteSchema.nullable() }),
  },
  escalations: {
    method: 'GET',
    path: '/v1/escalations',
    summary: 'The flows that wait for a ruling, oldest first',
    roles: ['operator'],
    answer: z.array(flow),
  },
  rule: {
    method: 'POST',
    path: '/v1/escalations/{dfid}',
    summary: 'Rule on an escalated flow. The answer is the flow, after the just-in-time check.',
    roles: ['operator'],
    body: rulingSchema,
    answer: flow,
  },
  dryRun: {
    method: 'POST',
    path: '/v1/escalations/{dfid}/dry-run',
    summary: 'What the just-in-time check would make of a ruling now. Nothing is flown or recorded.',
    roles: ['operator'],
    ownLimit: true,
    body: rulingSchema,
    answer: forecastSchema,
  },
  status: {
    method: 'GET',
    path: '/v1/status',
    summary: 'The vehicle, the guard, the agents and the open flows, as they are now',
    roles: ['operator'],
    query: statusQuery,
    answer: status,
  },
  track: {
    method: 'GET',
    path: '/v1/track',
    summary: 'Where the vehicle has been since it last armed',
    roles: ['operator'],
    query: trackQuery,
    answer: track,
  },
  map: {
    method: 'GET',
    path: '/v1/map',
    summary: "What the console's map is drawn on",
    roles: ['operator'],
    answer: baseMap,
  },
  tile: {
    method: 'GET',
    path: '/v1/map/{tile}',
    summary: 'One image from the tile file, named ZOOM-X-Y',
    roles: ['operator'],
    ownLimit: true,
    answer: 'image/*',
  },
  order: {
    method: 'POST',
    path: '/v1/orders',
    summary: 'Stop, land, resume, kill, or suspend an agent. The answer comes at once, and may be `pending`.',
    roles: ['operator'],
    body: orderSchema,
    answer: orderResultSchema,
  },
  orderResult: {
    method: 'GET',
    path: '/v1/orders/{id}',
    summary: 'One order of this run, at once or when it is no longer pending',
    roles: ['operator'],
    query: z.strictObject({ wait_s: waitUntil('the order is no longer pending') }),
    answer: orderResultSchema,
  },
  agents: {
    method: 'GET',
    path: '/v1/agents',
    summary: 'Each agent, with the contract in force and its standing',
    roles: ['operator'],
    answer: z.array(registeredAgentSchema),
  },
  logs: {
    method: 'GET',
    path: '/v1/logs',
    summary: 'The flight records, newest first',
    roles: ['operator'],
    answer: z.array(logFile),
  },
  log: {
    method: 'GET',
    path: '/v1/logs/{name}',
    summary: 'Download a flight record',
    roles: ['operator'],
    answer: 'application/octet-stream',
  },
  report: {
    method: 'GET',
    path: '/v1/logs/{name}/report',
    summary: 'Download the report of a flight record, which takes a while to make',
    roles: ['operator'],
    answer: 'text/html',
  },
  health: {
    method: 'GET',
    path: '/v1/health',
    summary:
      "Counters of the links, the cycle and the recorder. On the vehicle's computer it needs no token.",
    roles: ['operator'],
    open: 'loopback',
    answer: healthSchema,
  },
  metrics: {
    method: 'GET',
    path: '/metrics',
    summary:
      "The same for Prometheus, with the vehicle's state. On the vehicle's computer it needs no token.",
    roles: ['operator'],
    open: 'loopback',
    answer: 'text/plain',
  },
  openapi: {
    method: 'GET',
    path: '/openapi.json',
    summary: 'This API, as an OpenAPI document',
    roles: [],
    open: 'anyone',
    answer: z.looseObject({ openapi: z.string() }),
  },
} as const satisfies Record<string, Route>;

export type RouteName = keyof typeof ROUTES;
type Routes = typeof ROUTES;

/** What a client sends. */
export type BodyOf<Name extends RouteName> = Routes[Name] extends { body: infer S } ? z.input<S> : undefined;
export type QueryOf<Name extends RouteName> = Routes[Name] extends { query: infer S }
  ? Partial<z.output<S>>
  : undefined;
export type AnswerOf<Name extends RouteName> = Routes[Name]['answer'] extends string
  ? Response
  : z.output<Routes[Name]['answer']>;
