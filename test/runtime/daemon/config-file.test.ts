import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readConfigFile } from '../../../src/runtime/daemon/config-file.js';
import { configSchema } from '../../../src/schema/config.js';
import { UsageError } from '../../../src/schema/usage-error.js';
import { scratchFolder } from '../links/far-ends.js';

function read(content: string | Buffer) {
  const file = join(scratchFolder(), 'guard.yaml');
  writeFileSync(file, content);
  return readConfigFile(file);
}

describe('the examples and the manual', () => {
  const defaults = configSchema.parse({});
  const settings = Object.entries({
    autopilot: undefined,
    profile: undefined,
    vehicle_system_id: undefined,
    ...defaults,
  }).flatMap(([key, value]): [string, unknown][] =>
    typeof value === 'object' && !Array.isArray(value)
      ? Object.entries(value).map(([inner, preset]) => [`${key}.${inner}`, preset])
      : [[key, value]],
  );

  test("defaults.yaml holds every setting, at the schema's default", async () => {
    expect(await readConfigFile('config/defaults.yaml')).toEqual(defaults);
    const text = readFileSync('config/defaults.yaml', 'utf8');
    for (const [name] of settings) expect(text).toMatch(new RegExp(`^[ #]*${name.split('.').at(-1)}:`, 'm'));
  });

  test("the manual lists every setting, with the schema's default", () => {
    const text = readFileSync('docs/reference.md', 'utf8');
    for (const [name, preset] of settings) {
      const stated = preset === undefined || typeof preset === 'object' ? '' : ` (\`${preset}\`)`;
      expect(text).toContain(`\`${name}\`${stated}`);
    }
  });

  test.each(readdirSync('config').filter((name) => name.endsWith('.yaml') && name !== 'defaults.yaml'))(
    '%s has an autopilot, an agent and an operator',
    async (name) => {
      expect(await readConfigFile(join('config', name))).toMatchObject({
        autopilot: expect.any(String),
        agents: [expect.anything()],
        operators: [expect.anything()],
      });
    },
  );
});

const TEXT = '# Höhe\nlog_dir: vols-été\nbaud:\n  max_history: 40\n';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

test.each([
  ['a byte order mark', `\uFEFF${TEXT}`],
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['CR', TEXT.replaceAll('\n', '\r')],
  ['UTF-16 LE', utf16(`\uFEFF${TEXT}`)],
  ['UTF-16 BE', utf16(`\uFEFF${TEXT}`).swap16()],
  ['Windows-1252 in a comment', Buffer.concat([Buffer.from('# Höhe\n', 'latin1'), Buffer.from(TEXT)])],
  ['no-break spaces', TEXT.replaceAll(' ', '\u00a0')],
  ['a quoted number', TEXT.replace('40', '"40"')],
  ['JSON', '{"log_dir": "vols-été", "baud": {"max_history": 40}}'],
])('reads a file with %s', async (_form, content) => {
  expect(await read(content)).toMatchObject({ log_dir: 'vols-été', baud: { max_history: 40 } });
});

test.each<[string | Buffer, string]>([
  ['monitor: no\nhold_timout_s: 3', ':2: hold_timout_s is not a setting; did you mean hold_timeout_s?'],
  ['hold_timeout: 3', ':1: hold_timeout is not a setting; did you mean hold_timeout_s?'],
  ['agent:\n  - udp::1', ':1: agent is not a setting; did you mean agents?'],
  ['baud:\n  min_outcomes: 4\n  max_histry: 9', ':3: max_histry is not a setting; did you mean max_history?'],
  ['max_history: 9', ':1: max_history is not a setting here; did you mean max_history, indented under baud?'],
  ['baud:\n  fallback: land', ':2: fallback is not a setting here; did you mean fallback, not indented?'],
  ['map: { tiles: https://tiles.example.com/map.png }', ':1: map.tiles'],
  ['map: { tiles: "https://tiles.example.com/{Z}/{X}/{Y}.png" }', ':1: map.tiles'],
  ['map: { tiles: "https://tiles.example.com:99999/{z}/{x}/{y}.png" }', ':1: map.tiles'],
  ['colour: red', ':1: colour is not a setting; config/defaults.yaml lists them all'],
  ['__proto__: 1', ':1: __proto__ is not a setting'],
  ['\nstate_dir: ~pi/state', ':2: state_dir: "~pi/state" is not expanded'],
  ['log_dir: $HOME/logs', ':1: log_dir: "$HOME/logs" is not expanded'],
  ['cycle_hz: 500', ':1: cycle_hz must be at most 50, not 500'],
  ['cycle_hz: .nan', ':1: cycle_hz must be a number, not NaN'],
  ['cycle_hz:', ':1: cycle_hz must be a number, but is empty'],
  ['hold_timeout_s: 2,5', ':1: hold_timeout_s must be a number, not "2,5"'],
  ['baud:\n  max_history: 9.5', ':2: baud.max_history must be a whole number, not 9.5'],
  ['\nbaud:\n  max_history: 3', ':2: baud: min_outcomes and downgrade_threshold must not exceed max_history'],
  ['fallback: loiter', ':1: fallback must be one of auto, land, rtl, brake, kill, not "loiter"'],
  ['monitor: maybe', ':1: monitor must be true or false, not "maybe"'],
  ['agents: udp::1', ':1: agents must be a list'],
  ['agents:\n  - id: a', ':2: agents[0] must be a URL, or an id and a url'],
  ['agents:\n  - udp::1\n  - udp:x', ':3: bad link URL "udp:x"'],
  ['agents:\n  - a=udp::1\noperators:\n  - a=udp::2', ':4: two links have the id "a"'],
  ['classify:\n  messages:\n    TUNNEL: read', ':3: classify.messages.TUNNEL: expected a numeric id'],
  ['new_key: 1\nversion: 2', ':2: version 2 needs a newer baudguard'],
  ['baud:\n\tmax_history: 9', ':2: indented with a tab; YAML needs spaces'],
  ['fallback: land\r\nfallback: kill', ':2: fallback is set twice'],
  ['monitor: true\n---\nmonitor: false', ':2: a second YAML document'],
  ['```yaml\nmonitor: true\n```', ':1: a Markdown fence was pasted in'],
  ['log_dir: "open', ':1: not valid YAML'],
  ['log_dir: *nowhere', ': Unresolved alias'],
  ['- monitor', ':1: the config must be a group of `key: value` lines, not a list'],
  ['', ': the config is empty'],
  [utf16(TEXT), ': not a text file, or UTF-16 with no byte order mark'],
  [Buffer.from(TEXT, 'latin1'), ':2: this is not UTF-8, but perhaps Latin-1'],
  ['# nothing\n', ': the config is empty'],
  [Buffer.from([0x89, 0x4d, 0x43, 0, 0, 1]), ': not a text file'],
])('names the place and the mistake in %j', async (content, message) => {
  const error = await read(content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(`guard.yaml${message}`);
  expect(error.message).not.toContain('\n');
});

test('takes ~ for the home folder in every path', async () => {
  const text = 'log_dir: ~/a\nstate_dir: ~/b\nprofile: ~/c\nsigning: { key_file: ~/d }';
  const [log_dir, state_dir, profile, key_file] = [...'abcd'].map((name) => join(homedir(), name));
  expect(await read(text)).toMatchObject({ log_dir, state_dir, profile, signing: { key_file } });
});

test('refuses an oversized file', async () => {
  await expect(read(`monitor: true\n${'#'.repeat(300_000)}`)).rejects.toThrow('too large for a config');
});

test('refuses nesting without end', async () => {
  await expect(read(`agents: ${'['.repeat(20_000)}`)).rejects.toThrow(UsageError);
});
