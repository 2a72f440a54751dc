import { expect, it } from 'vitest';
import { fly } from '../../soak/flight.js';
import { setMode } from '../../soak/moves/mavlink.js';
import { drawPlan } from '../../soak/plan.js';
import { shrink } from '../../soak/shrink.js';

/** Their first seconds are among the busiest, and between them have most kinds of trouble. */
const SEEDS = [14, 21, 34];

it('keeps every rule through random proposals, pilots, faults, stalls and restarts', async () => {
  const happened = new Set();
  for (const seed of SEEDS) {
    const { failure, diary, counts } = await fly(drawPlan(seed, { durationS: 24 }));
    expect(failure?.message, `npm run soak -- --seed ${seed}\n${diary.join('\n')}`).toBeUndefined();
    for (const what of counts.keys()) happened.add(what);
  }
  expect([...happened]).toEqual(
    expect.arrayContaining([
      'proposal EXECUTING',
      'takeovers',
      'radio losses',
      'spells of late telemetry',
      'stalls of the guard',
      'restarts',
      'held_to_contract_s',
    ]),
  );
});

it('fails a flight in which a pilot is overridden', async () => {
  const calm = drawPlan(1, { durationS: 6 });
  const overriding = (world) => {
    world.vehicle.pilotSelects('position');
    world.after(1, () => world.loop.uplink.send(world.encode('survey', setMode(world, 'land')), 'guard'));
    return 'the pilot takes over, and a Land is then sent in the name of the guard';
  };
  const vehicle = { ...calm.vehicle, airborne: 10, radio: true };
  const { failure } = await fly({ ...calm, vehicle, moves: [{ atS: 3, move: overriding, seed: 0 }] });
  expect(failure?.rule).toBe('overrode a pilot');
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
