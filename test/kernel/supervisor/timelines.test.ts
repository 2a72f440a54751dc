import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { FLYING, play } from './events.js';
import { timeline } from './timeline.js';
import { newWorld } from './world.js';

const [, ...entries] = readFileSync(new URL('timelines.txt', import.meta.url), 'utf8')
  .trim()
  .split('\n\n');

it.each(entries.map((entry) => entry.split('\n').map((line) => line.trim())))(
  '%s',
  (_rule, script, ...expected) => {
    const [autopilot, events] = script.split(': ');
    expect(timeline(autopilot, events)).toEqual(expected);
  },
);

it.each([
  ['spoof 3', {}, 'landing without GPS'],
  ['agent_lands 1 hung_receiver 0.1', {}, 'Land would fall'],
  ['agent_lands 1 no_fix 0.1', { descent: { isFlyable: true, savesDrift: true } }, 'Land would drift'],
])('says why it flies the descent after %s', (script, facts, why) => {
  const told = [];
  const onSupervised = (_world, { notices }) => told.push(...notices.map(({ message }) => message));
  play(newWorld('ardupilot', { facts, onSupervised }), `${FLYING} ${script}`);
  expect(told.at(-1)).toBe(`${why}; the guard flies the descent`);
});
