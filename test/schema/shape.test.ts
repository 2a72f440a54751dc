import { expect, it } from 'vitest';
import { SITE_ALONE } from '../../src/kernel/limits/terms.js';
import { contractSchema } from '../../src/schema/contract.js';
import { asStateFile } from '../../src/schema/state-file-check.js';
import { STATE_FILE_SCHEMAS } from '../../src/schema/state-files.js';

const moment = { computer_boot_id: 'boot', computer_uptime_s: 1.5 };
const aim = { link: 'a', mode: 4, task: 'goto', target_ned_m: [1, null, 2], asked_mps: { max_speed_mps: 3 } };
const latch = { cause: 'hold_timeout', fallback: 'land', since_boot_s: 3 };
const flight = { mode: 4, holder: 'agent', agent_has_flown: true, resume_mode: null, latch, aim };
const memory = {
  autopilot: 'px4',
  system_id: 1,
  autopilot_boot_s: 9,
  killed: true,
  stopped_by: ['a'],
  flight,
};
const FILES = {
  flightState: { version: 1, ...moment, memory },
  resumeRequest: { ...moment, operator: 'pilot' },
  resumeAnswer: { state: 'refused', message: 'no' },
};
const STRANGERS = [
  undefined,
  null,
  true,
  -1,
  2,
  0.5,
  1e99,
  '',
  'land',
  'x'.repeat(201),
  [],
  [1, 2, 3, 4],
  {},
];

/** The value itself, and each that differs from it in one place. */
function* variantsOf(value) {
  yield* [value, ...STRANGERS];
  if (typeof value !== 'object' || value === null) return;
  if (!Array.isArray(value)) yield { ...value, of_a_later_release: 1 };
  for (const [key, part] of Object.entries(value))
    for (const variant of variantsOf(part)) yield Object.assign(structuredClone(value), { [key]: variant });
}

it.each(Object.keys(FILES))('reads a %s without its schema just as the schema does', (name) => {
  expect(asStateFile(name, FILES[name])).toEqual(FILES[name]);
  for (const variant of variantsOf(FILES[name])) {
    const json = JSON.parse(JSON.stringify(variant ?? null));
    expect(asStateFile(name, json), JSON.stringify(json)).toEqual(
      STATE_FILE_SCHEMAS[name].safeParse(json).data,
    );
  }
});

it('binds a link that has no contract to one that the schema would make', () => {
  expect(contractSchema.parse(SITE_ALONE)).toEqual(SITE_ALONE);
});
