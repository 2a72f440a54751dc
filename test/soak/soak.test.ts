import { expect, it } from 'vitest';
import { fly } from '../../soak/flight.js';
import { drawPlan } from '../../soak/plan.js';
import { shrink } from '../../soak/shrink.js';

/** Their first half minutes are the busiest, and between them have every kind of trouble. */
const SEEDS = [46, 173, 295];

it('keeps to the contract and to BAUD through random proposals, rulings, faults and restarts', async () => {
  const happened = new Set();
  for (const seed of SEEDS) {
    const { failure, diary, counts } = await fly(drawPlan(seed, { durationS: 30 }));
    expect(failure?.message, `npm run soak -- --seed ${seed}\n${diary.join('\n')}`).toBeUndefined();
    for (const what of counts.keys()) happened.add(what);
  }
  expect([...happened]).toEqual(
    expect.arrayContaining([
      'proposal CLOSED',
      'flown after OVERRIDE',
      'link REJECTED',
      'drifts',
      'restarts',
      'held_to_contract_s',
    ]),
  );
});

it('fails a flight that leaves its airspace, the same way each time', async () => {
  const calm = drawPlan(1, { durationS: 14 });
  const airspace = { ...calm.airspace, speedMps: 12, distanceM: 100, fence: undefined, zones: [] };
  const misleading = (world) => {
    const [agent] = world.agents;
    const action = { type: 'goto', north_of_home_m: 90, east_of_home_m: 0, altitude_above_home_m: 10 };
    const proposal = {
      action,
      confidence: 1,
      justification: '',
      mission_context_hash: agent.mission_context_hash,
    };
    world.give({ type: 'proposal', dfid: 'far', agent_id: agent.agent_id, proposal });
    world.plan.airspace.zones.push({ centre: [20, 0], radiusM: 6, isSquare: false });
    return 'a zone appears that the guard is not told of';
  };
  const flown = () =>
    fly({
      ...calm,
      vehicle: { ...calm.vehicle, airborne: 10 },
      airspace: structuredClone(airspace),
      moves: [{ atS: 3, move: misleading, seed: 0 }],
    });
  const [first, second] = [await flown(), await flown()];
  expect(first.failure?.rule).toBe('beyond zone');
  expect([second.failure.message, second.diary]).toEqual([first.failure.message, first.diary]);
});

it('shrinks a failure to the moves that it needs', async () => {
  const plan = drawPlan(1);
  const needed = [plan.moves[2], plan.moves[9]];
  const flyOnPaper = async ({ moves }) => ({
    failure: needed.every((move) => moves.includes(move)) ? { rule: 'both' } : undefined,
    flownS: needed[1].atS + 5,
    moves,
  });
  expect((await shrink(plan, await flyOnPaper(plan), flyOnPaper)).moves).toEqual(needed);
});
