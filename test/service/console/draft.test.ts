import { expect, it } from 'vitest';
import { actionSchema } from '../../../src/schema/action.js';
import { firstDraft } from '../../../src/service/console/page/draft.js';
import { readDraft } from '../../../src/service/console/page/read-draft.js';
import { actionWords } from '../../../src/wording/flow-words.js';
import { goto, GovernedRig, registered } from '../../kernel/flows/governed.js';

const { contract } = registered('survey', {
  max_climb_rate_mps: 2,
  allowed_actions: 'takeoff goto route orbit survey look photo stop land rtl'.split(' '),
});
const rig = new GovernedRig('ardupilot', contract);

it("holds a modified take-off's speed to the climb rate, as the guard does", () => {
  const flow = rig.propose({ type: 'takeoff', altitude_above_home_m: 15.25, speed_mps: 4 });
  expect(readDraft(firstDraft(flow, contract), rig.status).action).toEqual({ ...flow.action, speed_mps: 2 });
});

const at = (north_of_home_m, east_of_home_m) => ({
  north_of_home_m,
  east_of_home_m,
  altitude_above_home_m: 12.25,
});
const corners = [
  [0, 0],
  [30, 0],
  [30, 20],
].map(([northM, eastM]) => rig.zone(northM, eastM, 1).center);

it.each([
  [goto(5.5, -3, 15.4), /5\.5 m north and 3 m west of home, at a height of 15\.4 m/],
  [
    { type: 'route', waypoints: [at(5, 0), at(5, 9), at(0, 9)], speed_mps: 2.25 },
    /3 waypoints, .*12\.25 m, at 2\.25 m\/s/,
  ],
  [
    { type: 'orbit', ...at(9, 0), radius_m: 6, turns: 2, photo_every_m: 4 },
    /9 m north .* radius of 6 m .* 2 times, .* every 4 m/,
  ],
  [
    { type: 'survey', polygon: corners, altitude_above_home_m: 9, line_spacing_m: 5, photo_every_m: 3 },
    /9 m, in lines 5 m apart, .* every 3 m/,
  ],
  [
    { type: 'look', at: at(4, 2), gimbal_pitch_deg: -30 },
    /look at 4 m north .* 12\.25 m up, and point the camera 30° down/,
  ],
  [{ type: 'look', heading_deg: 0 }, /^turn to a heading of 0°$/],
  [{ type: 'photo' }, /take a photo/],
  [{ type: 'rtl', speed_mps: 3 }, /return home, at 3 m\/s/],
])('words all of %j, and gives it back from a form that nobody has touched', (asked, words) => {
  const { action } = readDraft(firstDraft(rig.propose(asked), contract), rig.status);
  const polygon = corners.map((corner) => corner.map((degrees) => expect.closeTo(degrees, 7)));
  expect(actionSchema.parse(action)).toEqual({ ...asked, ...(asked.type === 'survey' && { polygon }) });
  expect(actionWords(action).replaceAll('\u00A0', ' ')).toMatch(words);
});

it('names a value that is out of range in words', () => {
  const draft = firstDraft(rig.propose(goto(5)), contract);
  const values = { ...draft.values, speed_mps: '0' };
  expect(readDraft({ ...draft, values }, rig.status)).toEqual({
    problem: 'Speed (m/s) must be between 0.1 and 1,000.',
  });
});
