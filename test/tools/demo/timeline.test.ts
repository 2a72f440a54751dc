import { afterEach, describe, expect, it, vi } from 'vitest';
import { Timeline } from '../../../src/tools/demo/timeline.js';

function printed(isTTY: boolean, noColor: string): string {
  vi.stubEnv('NO_COLOR', noColor);
  let text = '';
  new Timeline({ isTTY, write: (more) => (text += more) }).event(9.46, 'guard', 'hold', true);
  return text;
}

afterEach(() => vi.unstubAllEnvs());

describe('the timeline', () => {
  it('is coloured on a terminal', () => {
    expect(printed(true, '')).toContain('\x1b[1mhold');
  });

  it('is plain in a pipe, and under NO_COLOR', () => {
    expect([printed(false, ''), printed(true, '1')]).toEqual(Array(2).fill('   9.5 s  guard    hold\n'));
  });
});
