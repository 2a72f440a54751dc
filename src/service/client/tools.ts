// The tools that a language model gets, through MCP or LangChain. Every word here is paid for in each prompt.
import { z } from 'zod';
import { type Action, actionSchema, proposalSchema } from '../../schema/action.js';
import type { ApiContext, ApiFlow } from '../../schema/api.js';
import type { FlowState } from '../../schema/flow.js';
import { isOpen } from '../../schema/readings.js';
import { readArguments } from './arguments.js';
import { MAX_OVERRUN_S } from './connection.js';
import type { GuardClient, Proposal } from './guard-client.js';
import { GuardError } from './guard-error.js';

/** The official SDK's client gives up on a call after 60 s. */
const MAX_TOOL_WAIT_S = Math.floor((60 - MAX_OVERRUN_S) / 10) * 10;

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  /** Strict, since a misspelt `speed_mps` that was dropped would fly at another speed. */
  input: Input;
  movesVehicle: boolean;
  run(guard: GuardClient, input: z.output<Input>, signal?: AbortSignal): Promise<object>;
}

const define = <Input extends z.ZodObject>(tool: Tool<Input>): Tool => tool;

const NEXT: Record<FlowState, string> = {
  VALIDATING: 'Call wait_for_flow for the verdict.',
  EXECUTING: 'It is being flown. Call wait_for_flow for the outcome. A new proposal would replace it.',
  ESCALATED:
    'A human operator was asked, whose ruling you cannot give. Call wait_for_flow to wait for it, ' +
    'or propose something that answers the reasons.',
  REJECTED: 'It was refused. Do what the reasons say before you propose again.',
  ABORTED: 'It did not finish. Read the reasons, and call get_context before you propose again.',
  CLOSED: 'It was flown to its end.',
};

/** Of waypoints, photos and zones. More would crowd out all else that a model knows. */
const MAX_LISTED = 30;
const MAX_SITE_CHARACTERS = 8000;

function shortened(action: Action | null) {
  const isLong = action?.type === 'route' && action.waypoints.length > MAX_LISTED;
  return isLong ? { ...action, waypoints: `${action.waypoints.length} places` } : action;
}

/** What a model needs of a flow. It knows its own proposal, and the frozen contexts are the operator's. */
function summaryOf({ dfid, agent_id, source, state, reasons, action, progress, ruling, receipt }: ApiFlow) {
  const { duration_s, end, miss_m, photos, photos_missed, heading_deg, gimbal_pitch_deg } = receipt ?? {};
  const taken = {
    photos_taken: photos?.length,
    photos_missed,
    photos: photos?.slice(0, MAX_LISTED).map((photo) => ({ ...photo, stamp_ns: undefined })),
  };
  return {
    ...{ dfid, agent_id, source: source === 'proposal' ? undefined : source, state, reasons },
    action: shortened(action),
    progress: state === 'CLOSED' || state === 'REJECTED' ? undefined : progress,
    ruling: ruling ? { ruling: ruling.ruling, note: ruling.note } : undefined,
    receipt: receipt ? { duration_s, end, miss_m, heading_deg, gimbal_pitch_deg, ...taken } : undefined,
  };
}

function contextSummary({ site, recent_flows: flows, ...context }: ApiContext) {
  const names = site?.prohibited_zones.slice(0, MAX_LISTED).map(({ name }) => name);
  const isLarge = JSON.stringify(site).length > MAX_SITE_CHARACTERS;
  return {
    ...context,
    site: isLarge ? { note: 'Too large to show. A refusal names the area.', first_zones: names } : site,
    recent_flows: flows.map((flow) => ({ ...flow, action: shortened(flow.action) })),
  };
}

/** Until the flow ends or needs a human. One that needs a human already is waited for through the ruling. */
async function outcomeOf(
  guard: GuardClient,
  dfid: string,
  timeoutS: number,
  signal?: AbortSignal,
): Promise<ApiFlow> {
  const endMs = performance.now() + timeoutS * 1000;
  const leftS = () => Math.max(0, endMs - performance.now()) / 1000;
  let flow = await guard.waitWhile(dfid, 'ESCALATED', { timeoutS, signal });
  while (isOpen(flow) && flow.state !== 'ESCALATED' && leftS() > 0)
    flow = await guard.waitWhile(dfid, flow.state, { timeoutS: leftS(), signal });
  return flow;
}

const withNextStep = (flow: ApiFlow) => ({ ...summaryOf(flow), next: NEXT[flow.state] });

const figure = z.number().optional();
const place = z.strictObject({
  ...{ north_of_home_m: figure, east_of_home_m: figure, latitude_deg: figure, longitude_deg: figure },
  altitude_above_home_m: figure,
});

/**
 * One object for all actions, with no tuples, as some models and frameworks can take neither a union nor
 * those. The guard checks the mix, and each figure's range.
 */
const flatAction = z
  .strictObject({
    type: z.enum(actionSchema.options.map(({ shape }) => shape.type.value)),
    ...place.shape,
    ...{ north_m: figure, east_m: figure, up_m: figure, speed_mps: figure },
    waypoints: z.array(place).optional(),
    ...{ radius_m: figure, turns: figure, photo_every_m: figure, line_spacing_m: figure },
    polygon: z.array(z.array(z.number())).optional(),
    ...{ heading_deg: figure, at: place.optional(), gimbal_pitch_deg: figure },
    resume: z.boolean().optional(),
  })
  .describe(
    'takeoff: altitude_above_home_m. goto: a place. route: waypoints, up to 1000 places. ' +
      'move: north_m, east_m, up_m from the vehicle. ' +
      'orbit: a place as centre, which it faces; radius_m; turns; photo_every_m. ' +
      'survey: polygon of [latitude, longitude]; altitude_above_home_m; line_spacing_m; photo_every_m. It avoids zones. ' +
      'look: heading_deg or at (a place); gimbal_pitch_deg (-90 is down). photo: take one. ' +
      'stop: hover. release: let other agents fly after your stop. land: here. rtl: fly home around zones and land. ' +
      'A place is altitude_above_home_m with north_of_home_m and east_of_home_m, ' +
      'or with latitude_deg and longitude_deg. South, west and down are negative. ' +
      'speed_mps is optional, for actions that travel. ' +
      'To go on with an aborted route, orbit or survey, repeat it with resume: true.',
  );

const { mission_context_hash: hash, confidence, idempotency_key: key } = proposalSchema.shape;

export const TOOLS: readonly Tool[] = [
  define({
    name: 'get_context',
    description:
      "Your mission, your contract's limits, the site's zones, the drone's state and your recent flows. " +
      'Call it first: a proposal needs its mission_context_hash.',
    input: z.strictObject({}),
    movesVehicle: false,
    run: async (guard, _, signal) => contextSummary(await guard.context({ signal })),
  }),
  define({
    name: 'emit_policy_proposal',
    description:
      'Propose one action for the drone. The guard checks it against your contract and returns its flow at once: ' +
      'EXECUTING, ESCALATED to a human, or REJECTED with reasons. It replaces your action in progress.',
    input: proposalSchema.extend({
      mission_context_hash: hash.describe('From get_context'),
      action: flatAction,
      confidence: confidence.describe('Your honest chance that this is right. Low or missing escalates.'),
      idempotency_key: key.describe('Only to resend a proposal that got no answer'),
    }),
    movesVehicle: true,
    run: async (guard, proposal, signal) =>
      withNextStep(await guard.propose(proposal as Proposal, { signal })),
  }),
  define({
    name: 'wait_for_flow',
    description:
      'Wait until a flow ends (CLOSED: telemetry shows it done; REJECTED; ABORTED) or becomes ESCALATED. ' +
      `If it is still open after timeout_s (at most ${MAX_TOOL_WAIT_S}), call again.`,
    input: z.strictObject({ dfid: z.string().min(1), timeout_s: z.number().min(0).default(MAX_TOOL_WAIT_S) }),
    movesVehicle: false,
    run: async (guard, { dfid, timeout_s }, signal) =>
      withNextStep(await outcomeOf(guard, dfid, Math.min(timeout_s, MAX_TOOL_WAIT_S), signal)),
  }),
  define({
    name: 'list_flows',
    description: 'Your latest flows and why each ended as it did, newest first.',
    input: z.strictObject({ limit: z.int().min(1).max(100).default(10) }),
    movesVehicle: false,
    run: async (guard, { limit }, signal) => ({
      flows: (await guard.flows({ limit, signal })).map(summaryOf),
    }),
  }),
];

/** Without `$schema`, which some models' APIs refuse. */
export function inputSchemaOf({ input }: Tool): { type: 'object' } {
  const schema = z.toJSONSchema(input, { io: 'input', target: 'draft-7' });
  delete schema.$schema;
  return { ...schema, type: 'object' };
}

/** A tool's answer, as a model reads it. A request that failed is an answer too, so that the model can act on it. */
export async function answerOf(
  tool: Tool,
  guard: GuardClient,
  given: unknown,
  signal?: AbortSignal,
): Promise<{ text: string; isError: boolean }> {
  const input = tool.input.safeParse(readArguments(tool.input, given));
  if (!input.success) {
    const issues = input.error.issues
      .slice(0, 5)
      .map(({ message, path }) => `${message} at ${z.core.toDotPath(path) || 'the top'}`);
    return { text: `malformed_request: ${issues.join('; ')}`, isError: true };
  }
  try {
    return { text: JSON.stringify(await tool.run(guard, input.data, signal)), isError: false };
  } catch (error) {
    if (!(error instanceof GuardError)) throw error;
    return { text: JSON.stringify({ error: { code: error.code, message: error.message } }), isError: true };
  }
}
