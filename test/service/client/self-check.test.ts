import fc from 'fast-check';
import { expect, it } from 'vitest';
import { selfCheck } from '../../../src/service/client/index.js';
import { GovernedRig, registered } from '../../kernel/flows/governed.js';

const metres = (max: number) => fc.integer({ min: 1, max: max * 2 }).map((halves) => halves / 2);
const place = { north_of_home_m: metres(30), east_of_home_m: metres(30), altitude_above_home_m: metres(20) };
const speed_mps = fc.option(metres(10), { nil: undefined });
const typed = (type: string, fields = {}) => fc.record({ type: fc.constant(type), ...fields });

const proposals = fc.record({
  mission_context_hash: fc.constantFrom('hash', 'hash', 'other'),
  confidence: fc.constantFrom(undefined, 0.5, 0.65, 1),
  action: fc.oneof(
    typed('goto', { ...place, speed_mps }),
    typed('takeoff', { altitude_above_home_m: metres(20), speed_mps }),
    typed('route', { waypoints: fc.array(fc.record(place), { minLength: 1, maxLength: 3 }), speed_mps }),
    typed('rtl', { speed_mps }),
    typed('land'),
  ),
});

const contracts = fc.record({
  role: fc.constantFrom('EXECUTOR', 'STRATEGIST', 'MONITOR'),
  allowed_actions: fc.subarray(['takeoff', 'goto', 'route', 'land', 'rtl']),
  max_climb_rate_mps: metres(5),
  max_altitude_above_home_m: fc.constantFrom(5, 11, 15),
  max_distance_from_home_m: metres(40),
});

const namesOf = (reasons: { code: string; rule?: string }[]) =>
  reasons.map(({ code, rule }) => `${code} ${rule}`);

it('gives only reasons that the guard gives, and for a vehicle that hovers inside its limits, all that it checks', () => {
  const rig = new GovernedRig('ardupilot');
  const seen = new Set<string>();
  let agents = 0;
  const property = fc.property(
    contracts,
    fc.constantFrom(null, 'by hand'),
    proposals,
    (contract, suspension, proposal) => {
      const agent = `agent-${++agents}`;
      rig.register(registered(agent, contract, { suspension }));
      const advice = namesOf(selfCheck(rig.kernel.context(agent, rig.nowS * 1e9), proposal));
      const verdict = namesOf(rig.propose(proposal.action, { agent, ...proposal }).reasons);
      expect(verdict).toEqual(expect.arrayContaining(advice));
      const isInside = contract.max_altitude_above_home_m > 10 && contract.max_distance_from_home_m > 1;
      const isChecked = (name: string) => seen.has(name) && (isInside || !name.includes('_home_m'));
      expect(advice).toEqual(expect.arrayContaining(verdict.filter(isChecked)));
      for (const name of advice) seen.add(name);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
  expect(seen.size).toBe(10);
});
