import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { timeline } from './timeline.js';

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
