import { expect, it } from 'vitest';
import { UNKNOWN_SITUATION } from '../../../src/service/api/withheld.js';
import { firstDraft, limitsBroken } from '../../../src/service/console/page/draft.js';
import { entry } from '../api/rig.js';
import { flow } from '../../tools/audit/fleet.js';

it("holds a modified take-off's speed to the climb rate, as the guard does", () => {
  const { contract } = entry('a', { allowed_actions: ['takeoff'], max_speed_mps: 8, max_climb_rate_mps: 2 });
  const path = [{ north_of_home_m: 0, east_of_home_m: 0, altitude_above_home_m: 5 }];
  const action = { type: 'takeoff', altitude_above_home_m: 5, speed_mps: 4 } as const;
  const draft = firstDraft(flow({ action, path }), contract);
  expect(draft.speed).toBe('2');
  const situation = { ...UNKNOWN_SITUATION, home: { latitude_deg: 47, longitude_deg: 8 } };
  expect(limitsBroken({ ...draft, speed: '4' }, situation, contract)).toMatchObject([
    { rule: 'max_climb_rate_mps' },
  ]);
});
