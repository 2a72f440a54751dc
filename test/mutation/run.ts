import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { tests } from './collect.js';

const SUITES = [
  'gate-rules',
  'gate/allow-list',
  'supervisor/mode-tracker',
  'supervisor/timelines',
  'contracts/verdict',
];

const mutants: string[] = [];
let [active, reached, uses] = [undefined, new Set(), 0];

/** A mutant that loops for ever is killed. */
function use() {
  if (++uses > 100_000) throw new Error('endless');
  return true;
}

Object.assign(globalThis, {
  addMutants: (names) => mutants.push(...names),
  isMutant: (name) => (active === undefined ? !reached.add(name) : name === active && use()),
});

function fails(test) {
  uses = 0;
  try {
    test();
    return false;
  } catch {
    return true;
  }
}

it('leaves no mutant alive but those that are listed as harmless', async () => {
  for (const suite of SUITES)
    await import(/* @vite-ignore */ `${import.meta.dirname}/../kernel/${suite}.test.ts`);
  const reaches = tests.map((test) => {
    reached = new Set();
    test();
    return reached;
  });

  // Neighbouring mutants tend to die in the same test, so the last killer goes first.
  let order = tests.map((_test, index) => index);
  const survivors = mutants.filter((name) => {
    active = name;
    const killer = order.find((index) => reaches[index].has(name) && fails(tests[index]));
    if (killer !== undefined) order = [killer, ...order.filter((index) => index !== killer)];
    return killer === undefined;
  });
  console.log(
    `${mutants.length} mutants, ${mutants.length - survivors.length} killed by ${tests.length} tests`,
  );

  const harmless = readFileSync(`${import.meta.dirname}/harmless.txt`, 'utf8').split('\n');
  expect(survivors.filter((name) => !harmless.includes(name)).join('\n')).toBe('');
});
