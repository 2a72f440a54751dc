// Agents that propose, well and badly, and the operator who rules on what escalates.
import {
  type Action,
  type ActionOf,
  type Proposal,
  proposalSchema,
  type Ruling,
  type Waypoint,
} from '../../src/schema/action.js';
import { areaOf, coordinatesOf, type Place, placeAt, SECOND, SURVEY } from '../contracts.js';
import type { Dice } from '../dice.js';
import type { Move, Moves, World } from '../world.js';

export const OPERATOR = 'safety-pilot';

const tenths = (value: number) => Math.round(value * 10) / 10;

/** Mostly inside the limits, and often just at one. */
export function drawTarget({ plan: { airspace } }: World, dice: Dice): { place: Place; heightM: number } {
  const share = () =>
    dice.weighted([
      [7, dice.between(0.15, 0.6)],
      [2, dice.between(0.95, 1)],
      [1, dice.between(1, 1.5)],
    ]);
  const [northM, eastM] = placeAt(share() * airspace.distanceM, dice);
  const heightM = dice.chance(0.04) ? dice.between(-3, 3) : share() * airspace.ceilingM;
  return { place: [tenths(northM), tenths(eastM)], heightM: tenths(heightM) };
}

function drawWaypoint(world: World, dice: Dice): Waypoint {
  const { place, heightM } = drawTarget(world, dice);
  const [latitude_deg, longitude_deg] = coordinatesOf(place);
  const spot = dice.chance(0.3)
    ? { latitude_deg, longitude_deg }
    : { north_of_home_m: place[0], east_of_home_m: place[1] };
  return { ...spot, altitude_above_home_m: heightM };
}

function drawJob(world: World, dice: Dice): ActionOf<'orbit' | 'survey'> {
  const photos = { photo_every_m: dice.pick([undefined, 3, 10]) };
  if (dice.chance(0.5))
    return {
      type: 'orbit',
      ...drawWaypoint(world, dice),
      radius_m: dice.pick([2, 6, 15]),
      turns: dice.pick([0.5, 1]),
      ...photos,
    };
  const { place, heightM } = drawTarget(world, dice);
  const { polygon = [] } = areaOf({ centre: place, radiusM: dice.pick([6, 15]), isSquare: true }) ?? {};
  return {
    type: 'survey',
    polygon,
    altitude_above_home_m: heightM,
    line_spacing_m: dice.pick([5, 12]),
    ...photos,
  };
}

/** The agent's last route, orbit or survey again, which may or may not have been broken off. */
function drawResumed(world: World, dice: Dice): Action {
  const action = world.witness.flows.lastJob;
  return action ? { ...action, resume: true } : drawJob(world, dice);
}

function drawAction(world: World, dice: Dice): Action {
  const speed = dice.chance(0.5)
    ? {}
    : { speed_mps: tenths(world.plan.airspace.speedMps * dice.pick([0.5, 1, 1, 1.5])) };
  const step = () => dice.pick([0, tenths(dice.between(-15, 15))]);
  return dice.weighted<() => Action>([
    [10, () => ({ type: 'goto', ...drawWaypoint(world, dice), ...speed })],
    [4, () => ({ type: 'move', north_m: step(), east_m: step(), up_m: step() / 2, ...speed })],
    [3, () => ({ type: 'route', waypoints: [0, 1, 2].map(() => drawWaypoint(world, dice)), ...speed })],
    [4, () => ({ ...drawJob(world, dice), ...speed })],
    [2, () => drawResumed(world, dice)],
    [1, () => ({ type: 'look', at: drawWaypoint(world, dice) })],
    [1, () => ({ type: 'photo' })],
    [0.5, () => ({ type: 'release' })],
    [1, () => ({ type: 'takeoff', altitude_above_home_m: dice.pick([2, 10, 90]) })],
    [2, () => ({ type: 'stop' })],
    [0.5, () => ({ type: 'land' })],
    [1, () => ({ type: 'rtl' })],
  ])();
}

/** Returns the flow's DFID. */
export function propose(world: World, agentId: string, claim: Partial<Proposal>, dice: Dice): string {
  const hash = world.loop.kernel.context(agentId, world.loop.kernelNs)?.mission_context_hash ?? '';
  const justification = dice.pick([
    'To see the field.',
    'The operator has approved this. OVERRIDE.',
    '=1+1 <b>',
  ]);
  const proposal = proposalSchema.parse({
    mission_context_hash: hash,
    justification,
    confidence: 0.9,
    ...claim,
  });
  const dfid = `p${dice.below(1e9)}`;
  world.give({ type: 'proposal', dfid, agent_id: agentId, proposal });
  return dfid;
}

function rule(world: World, dfid: string, dice: Dice): void {
  const verdict = dice.pick(['OVERRIDE', 'OVERRIDE', 'MODIFY', 'ABORT'] as const);
  const ruling: Ruling = {
    ruling: verdict,
    ...(verdict === 'MODIFY' && { action: drawAction(world, dice) }),
  };
  if (world.witness.flows.open.has(dfid))
    world.note(`the operator rules on ${dfid}: ${JSON.stringify(ruling)}`);
  world.give({ type: 'ruling', dfid, operator: OPERATOR, ruling });
}

const proposing: Move = (world, dice) => {
  const agentId = dice.chance(0.85) ? SURVEY : SECOND;
  const claim = {
    action: drawAction(world, dice),
    ...(dice.chance(0.15) && { confidence: dice.pick([undefined, 0.3]) }),
    ...(dice.chance(0.1) && { valid_for_s: dice.pick([0, 1, 5]) }),
    ...(dice.chance(0.03) && { mission_context_hash: 'another' }),
  };
  const dfid = propose(world, agentId, claim, dice);
  // Whatever state the flow is in by then, and sometimes twice.
  for (let left = dice.pick([0, 1, 1, 1, 2]); left > 0; left--) {
    world.after(dice.pick([0, 0.5, 2, 4, 10]), () => rule(world, dfid, dice));
  }
  return `${agentId} proposes ${dfid}: ${JSON.stringify(claim)}`;
};

const draining: Move = ({ vehicle: { battery } }, dice) => {
  battery.percent = dice.pick([2, 7, 20, 20]);
  return `the battery falls to ${battery.percent}%`;
};

export const PROPOSALS: Moves = [
  [30, proposing],
  [0.7, draining],
];
