import { expect, it } from 'vitest';
import { readArguments } from '../../../src/service/client/arguments.js';
import { TOOLS } from '../../../src/service/client/tools.js';
import { actionSchema } from '../../../src/schema/action.js';

const inputOf = (name) => TOOLS.find((tool) => tool.name === name).input;
const PROPOSAL = inputOf('emit_policy_proposal');
const parse = (given) => PROPOSAL.safeParse(readArguments(PROPOSAL, given));
const action = {
  type: 'route',
  waypoints: [{ north_of_home_m: 1.5, east_of_home_m: -2, altitude_above_home_m: 10 }],
  resume: false,
};
const PLAIN = { mission_context_hash: 'h', confidence: 0.9, action };

it.each([
  ['nulls', { ...PLAIN, explain: null, action: { ...action, speed_mps: null, at: null } }],
  [
    'empty stand-ins',
    {
      ...PLAIN,
      idempotency_key: '',
      action: { ...action, polygon: [], turns: 'None', at: { north_of_home_m: null } },
    },
  ],
  [
    'quoted values',
    JSON.parse(JSON.stringify(PLAIN, (_, value) => (typeof value === 'object' ? value : String(value)))),
  ],
  ['the action as JSON text', { ...PLAIN, action: JSON.stringify(action) }],
  ['a list as JSON text', { ...PLAIN, action: { ...action, waypoints: JSON.stringify(action.waypoints) } }],
  [
    'a Python dict',
    { ...PLAIN, action: JSON.stringify(action).replaceAll('"', "'").replace('false', 'False') },
  ],
  ['a fenced call', `\`\`\`json\n${JSON.stringify(PLAIN)}\n\`\`\``],
  ['a wrapped call', { kwargs: JSON.stringify(PLAIN) }],
  ["a host's own keys", { ...PLAIN, sessionId: 'a', toolCallId: 'b', security_context: {} }],
  ['a type in capitals', { ...PLAIN, action: { ...action, type: 'ROUTE' } }],
])('reads %s as the plain call', (_, given) => {
  expect(parse(given).data).toEqual(parse(PLAIN).data);
});

it.each([
  ['an unknown key in the action, even a null one', { ...PLAIN, action: { ...action, speed: null } }],
  ['a speed beside the action', { ...PLAIN, speed_mps: 1 }],
  ['a misspelt field', { ...PLAIN, valid_for: 1 }],
  ['a number with a unit', { ...PLAIN, action: { type: 'move', up_m: '10 ft' } }],
  ['a number with a comma', { ...PLAIN, action: { type: 'move', up_m: '1,500' } }],
])('refuses %s', (_, given) => {
  expect(parse(given).success).toBe(false);
});

it('takes no arguments in any spelling', () => {
  for (const given of [undefined, null, '', '{}', { random_string: 'x' }])
    expect(readArguments(inputOf('get_context'), given)).toEqual({});
});

it('offers a model every field of every action', () => {
  const fields = new Set(actionSchema.options.flatMap(({ shape }) => Object.keys(shape)));
  expect(new Set(Object.keys(PROPOSAL.shape.action.shape))).toEqual(fields);
});
