// The operator, the pilot, and whoever keeps the registry.
import type { OperatorOrder } from '../../src/schema/action.js';
import { drawAgent, SECOND, SURVEY } from '../contracts.js';
import type { Move, World } from '../world.js';
import type { Moves } from './families.js';
import { OPERATOR, propose } from './proposals.js';

const order = (world: World, given: OperatorOrder) =>
  world.give({ type: 'order', operator: OPERATOR, order: given });

function restore(world: World, id: string): void {
  world.companion.amend(id, ({ revision }) => ({ suspension: null, revision: revision + 1 }));
  world.give(world.companion.registry);
}

/** Without it most flights would be spent latched, or on the ground. */
const recovering: Move = (world, dice) => {
  const status = world.companion.kernel?.status(world.companion.nowNs);
  if (status?.agents.some(({ agent_id: id, suspension }) => id === SURVEY && suspension !== null)) {
    restore(world, SURVEY);
    return `${SURVEY} is restored`;
  }
  if (status && (status.latch !== null || status.killed || status.guard.decision === 'yield_to_pilot')) {
    order(world, { command: 'resume' });
    return 'the operator orders: resume';
  }
  if (!world.vehicle.landed) return 'all is flying';
  const takeoff = { type: 'takeoff', altitude_above_home_m: 8 } as const;
  return `${SURVEY} proposes ${propose(world, SURVEY, { action: takeoff }, dice)}: a take-off to 8 m`;
};

const ordering: Move = (world, dice) => {
  const command = dice.weighted([
    [5, 'stop'],
    [2, 'land'],
    [3, 'resume'],
    [1, 'suspend'],
    [0.2, 'kill'],
  ] as const);
  order(
    world,
    command === 'suspend' ? { command, agent_id: dice.pick([SURVEY, SECOND, 'nobody']) } : { command },
  );
  return `the operator orders: ${command}`;
};

const switching: Move = (world, dice) => {
  const position = dice.pick([
    'position',
    'position',
    'altitude',
    'agent',
    'agent',
    'mission',
    'return',
    'land',
  ] as const);
  world.witness.containment.excuse(world.nowS);
  world.witness.noteHuman();
  world.vehicle.pilotSelects(position);
  return `the pilot selects ${position}`;
};

const registering: Move = (world, dice) => {
  const id = dice.pick([SURVEY, SECOND]);
  const next = drawAgent(id, world.plan.airspace, dice);
  world.companion.amend(id, ({ tokens, suspension, revision }) => ({
    ...next,
    tokens,
    suspension,
    revision,
  }));
  world.give(world.companion.registry);
  return `${id} is registered anew: ${next.mission} ${JSON.stringify(next.contract.allowed_actions)}`;
};

export const RECOVERY: Moves = [[10, recovering]];
export const ORDERS: Moves = [[4, ordering]];
export const PILOT: Moves = [[3, switching]];
export const REGISTRY: Moves = [[2, registering]];
