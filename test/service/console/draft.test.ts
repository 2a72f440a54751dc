import { expect, it } from 'vitest';
import { actionSchema } from '../../../src/schema/action.js';
import { firstDraft, readDraft } from '../../../src/service/console/page/draft.js';
import { FORMS } from '../../../src/service/console/page/forms.js';
import { goto, GovernedRig, registered } from '../../kernel/flows/governed.js';

const { contract } = registered('survey', { max_climb_rate_mps: 2 });
const rig = new GovernedRig('ardupilot', contract);

it("holds a modified take-off's speed to the climb rate, as the guard does", () => {
  const flow = rig.propose({ type: 'takeoff', altitude_above_home_m: 15.25, speed_mps: 4 });
  expect(readDraft(firstDraft(flow, contract), rig.status).action).toEqual({ ...flow.action, speed_mps: 2 });
});

it.each(Object.keys(FORMS))('turns a goto into a %s that the API takes, or says what is missing', (type) => {
  const { action, problem } = readDraft(
    { ...firstDraft(rig.propose(goto(5, 5, 30)), contract), type } as never,
    rig.status,
  );
  expect(problem ?? actionSchema.parse(action).type).toMatch(new RegExp(`^${type}$|needs`));
});

it('names a value that is out of range in words', () => {
  const draft = firstDraft(rig.propose(goto(5)), contract);
  const values = { ...draft.values, speed_mps: '0' };
  expect(readDraft({ ...draft, values }, rig.status)).toEqual({
    problem: 'Speed (m/s) must be between 0.1 and 1,000.',
  });
});
