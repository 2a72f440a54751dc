// The operator, and whoever keeps the registry.
import type { OperatorOrder } from '../../src/schema/action.js';
import { drawAgent, SECOND, SURVEY } from '../contracts.js';
import { MANUAL_MODES } from '../judge/wire.js';
import type { Move, Moves, World } from '../world.js';
import { select } from './pilot.js';
import { OPERATOR, propose } from './proposals.js';
import { lose, stall } from './trouble.js';

const order = (world: World, given: OperatorOrder) =>
  world.give({ type: 'order', operator: OPERATOR, order: given });

/** Without it most flights would be spent latched, or on the ground. */
const recovering: Move = (world, dice) => {
  const status = world.loop.kernel.status(world.loop.kernelNs);
  if (status.agents.some(({ agent_id: id, suspension }) => id === SURVEY && suspension !== null)) {
    world.amend(SURVEY, ({ revision }) => ({ suspension: null, revision: revision + 1 }));
    return `${SURVEY} is restored`;
  }
  if (!world.vehicle.landed && MANUAL_MODES.includes(world.vehicle.mode) && dice.chance(0.7)) {
    world.after(1, () => order(world, { command: 'resume' }));
    return `${select(world, 'brake')}, for the operator to resume`;
  }
  if (
    status.latch !== null ||
    status.killed ||
    status.stopped_by.length > 0 ||
    status.guard.decision === 'yield_to_pilot'
  ) {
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

const orderingUnheard: Move = (world, dice) => {
  const command = dice.pick(['stop', 'land', 'kill'] as const);
  world.note(dice.chance(0.5) ? stall(world, 'uplink', 5) : lose(world, ['uplink'], 1, 5));
  order(world, { command });
  return `the operator orders: ${command}`;
};

const registering: Move = (world, dice) => {
  const id = dice.pick([SURVEY, SECOND]);
  const next = drawAgent(id, world.plan.airspace, dice);
  world.amend(id, ({ tokens, suspension, revision }) => ({
    ...next,
    tokens,
    suspension,
    revision,
  }));
  return `${id} is registered anew: ${next.mission} ${JSON.stringify(next.contract.allowed_actions)}`;
};

const renewingSite: Move = (world) => {
  world.renewSite();
  return 'the site gets a new version';
};

export const RECOVERY: Moves = [[10, recovering]];
export const ORDERS: Moves = [
  [4, ordering],
  [0.5, orderingUnheard],
];
export const REGISTRY: Moves = [
  [2, registering],
  [1, renewingSite],
];
