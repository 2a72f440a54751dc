// The tools that a language model gets, through MCP or LangChain. Every word here is paid for in each prompt.
import { z } from 'zod';
import { actionSchema, proposalSchema } from '../../schema/action.js';
import type { ApiFlow } from '../../schema/api.js';
import type { FlowState } from '../../schema/flow.js';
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
    'It waits for a human operator, whose ruling you cannot give. Call wait_for_flow, ' +
    'or propose something that answers the reasons.',
  REJECTED: 'It was refused. Do what the reasons say before you propose again.',
  ABORTED: 'It did not finish. Read the reasons, and call get_context before you propose again.',
  CLOSED: 'It was flown to its end.',
};

/** What a model needs of a flow. It knows its own proposal, and the frozen contexts are the operator's. */
function summaryOf({ dfid, state, reasons, action, ruling, receipt }: ApiFlow) {
  return {
    dfid,
    state,
    reasons,
    action,
    ruling: ruling ? { ruling: ruling.ruling, note: ruling.note } : undefined,
    receipt: receipt
      ? { duration_s: receipt.duration_s, end: receipt.end, miss_m: receipt.miss_m }
      : undefined,
  };
}

const withNextStep = (flow: ApiFlow) => ({ ...summaryOf(flow), next: NEXT[flow.state] });

/** One object for all actions, as some models and frameworks can't take a union. The guard checks the mix. */
const flatAction = z
  .strictObject(Object.fromEntries(actionSchema.options.flatMap(({ shape }) => Object.entries(shape))))
  .partial()
  .extend({ type: z.enum(actionSchema.options.map(({ shape }) => shape.type.value)) })
  .describe(
    'takeoff: altitude_above_home_m. goto: a place. route: waypoints, each a place. ' +
      'move: north_m, east_m, up_m from the vehicle. stop: hover. land: here. rtl: fly home and land. ' +
      'A place is altitude_above_home_m with north_of_home_m and east_of_home_m, ' +
      'or with latitude_deg and longitude_deg. South, west and down are negative. ' +
      'speed_mps is optional, and not for stop or land.',
  );

const { mission_context_hash: hash, confidence, idempotency_key: key } = proposalSchema.shape;

export const TOOLS: readonly Tool[] = [
  define({
    name: 'get_context',
    description:
      "Your mission, your contract's limits, the drone's state and your recent flows. " +
      'Call it first: a proposal needs its mission_context_hash.',
    input: z.strictObject({}),
    movesVehicle: false,
    run: (guard, _, signal) => guard.context({ signal }),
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
      'Wait until a flow ends: CLOSED (telemetry shows it done), REJECTED or ABORTED. ' +
      `If it is still open after timeout_s (at most ${MAX_TOOL_WAIT_S}), call again.`,
    input: z.strictObject({ dfid: z.string().min(1), timeout_s: z.number().min(0).default(MAX_TOOL_WAIT_S) }),
    movesVehicle: false,
    run: async (guard, { dfid, timeout_s }, signal) =>
      withNextStep(await guard.waitForFlow(dfid, { timeoutS: Math.min(timeout_s, MAX_TOOL_WAIT_S), signal })),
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

/** A tool's answer as JSON. A request that failed is an answer too, so that the model can act on it. */
export async function answerOf(running: Promise<object>): Promise<{ text: string; isError: boolean }> {
  try {
    return { text: JSON.stringify(await running), isError: false };
  } catch (error) {
    if (!(error instanceof GuardError)) throw error;
    return { text: JSON.stringify({ error: { code: error.code, message: error.message } }), isError: true };
  }
}
