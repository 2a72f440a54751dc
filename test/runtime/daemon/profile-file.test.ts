import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readConfigFile } from '../../../src/runtime/daemon/config-file.js';
import { readProfileFile } from '../../../src/runtime/daemon/profile-file.js';
import { scratchFolder } from '../links/far-ends.js';

function read(content: string) {
  const file = join(scratchFolder(), 'quad.yaml');
  writeFileSync(file, content);
  return readProfileFile(file);
}

test('reads a profile as Windows saves it', async () => {
  const profile = await read('\uFEFFversion: 1\r\nautopilot: px4\r\nsigmas:\r\n  gps_position: "0.4"\r\n');
  expect(profile).toEqual({ version: 1, autopilot: 'px4', sigmas: { gps_position: 0.4 } });
});

test.each([
  ['version: 1\nsigmas:\n  gps_positon: 1', ':3: gps_positon is not a setting; did you mean gps_position?'],
  ['version: 1\nsigmas: {}\ngps_position: 1', ':3: gps_position is not a setting here; did you mean'],
  ['version: 1\nsigmas:\n  gps_position: 0', ':3: sigmas.gps_position must be over 0, not 0'],
  ['version: 1\nsigmas:\n  gps_position: .inf', ':3: sigmas.gps_position must be a number'],
  ['version: 2\nsigmas: {}\nnew_key: 1', ':1: version 2 needs a newer baudguard'],
  ['sigmas: {}', ':1: version must be 1, but is missing'],
  ['version: 1\ncycle_hz: 10', ':2: cycle_hz is not a setting'],
  ['', ': the profile is empty'],
])('names the place and the mistake in %j', async (content, message) => {
  await expect(read(content)).rejects.toThrow(`quad.yaml${message}`);
});

test("a config's profile is found beside the config", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'guard.yaml'), 'profile: quad.yaml');
  expect((await readConfigFile(join(folder, 'guard.yaml'))).profile).toBe(join(folder, 'quad.yaml'));
});
