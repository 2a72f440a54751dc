// Other people's logs, which are not in the repository. The detection benchmark judges the channels on them.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyzeFile } from '../../../src/tools/analysis/analyze.js';

const corpus = process.env.BAUDGUARD_CORPUS;

describe.skipIf(!corpus)('real logs', () => {
  const folder = join(corpus ?? '', 'real-logs');

  // The airborne seconds were counted with pyulog and pymavlink.
  test.each([
    ['px4-mission-rtl.ulg', 39],
    ['px4-mission-ekf-switch.ulg', 40],
    ['apm-2013-loiter.tlog', 299],
    ['copter33-acro-crash.bin', 178],
    ['copter41-three-boots.tlog', 475],
    ['copter41-clock-jumps.tlog', 411],
  ])('%s is airborne for %i s, and never stale', async (name, airborneS) => {
    const path = readdirSync(folder, { recursive: true, encoding: 'utf8' }).find((file) =>
      file.endsWith(name),
    );
    const { airborne_s, interventions } = await analyzeFile(join(folder, path!));
    expect(Math.abs(airborne_s - airborneS)).toBeLessThan(3);
    expect(interventions.filter(({ cause }) => cause === 'stale')).toEqual([]);
  });
});
