import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pino from 'pino';
import { expect, test } from 'vitest';
import { runStatus } from '../../src/cli/status.js';
import { readConfigFile } from '../../src/runtime/daemon/config-file.js';
import { startDaemon } from '../../src/runtime/daemon/daemon.js';
import { openLink } from '../../src/runtime/links/link.js';
import { replayLog } from '../../src/tools/replay/replay.js';
import { configSchema } from '../../src/schema/config.js';
import { UsageError } from '../../src/schema/usage-error.js';
import { baudguard, startGuard } from '../runtime/daemon/guard-process.js';
import { scratchFolder, tcpServer, udpEnd } from '../runtime/links/far-ends.js';
import { session } from '../runtime/links/session.js';

const RUN = ['run', '--autopilot', 'udp::0'];

async function expectRefusal(args: string[], cause: string) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'typo.yaml'), 'monitor: true\nfalback: land\n');
  const { code, stdout, stderr } = await baudguard(args, folder);
  expect(stderr).toMatch(/^baudguard: .*\n$/);
  expect(stderr).toContain(cause);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(existsSync(join(folder, 'logs')) ? readdirSync(join(folder, 'logs')) : []).toEqual([]);
}

// Each start of the program costs a second, so one refusal of each stage of the start is run whole.
session('refusals', (step) => {
  const refusals: [args: string[], cause: string][] = [
    [['fly'], "unknown command 'fly'"],
    [['run', '--autopilto', 'udp::0'], 'Did you mean --autopilot?'],
    [['verify'], "missing required argument 'file'"],
    [[...RUN, '--autopilot', 'udp::0'], 'only once'],
    [[...RUN, '--config', 'typo.yaml'], 'typo.yaml:2: falback is not a setting; did you mean fallback?'],
    [[...RUN, '--log-dir', 'typo.yaml'], 'typo.yaml'],
    [['run', '--autopilot', './ttyUSB9,57600'], 'autopilot: cannot open ./ttyUSB9: no such device'],
  ];
  for (const [args, cause] of refusals)
    step(`refuses ${args.join(' ')} in one line, with exit 2 and no record`, () =>
      expectRefusal(args, cause),
    );
});

const start = (settings: object) =>
  startDaemon({ config: configSchema.parse(settings), logger: pino({ level: 'silent' }) });
const open = (url: string) => openLink(url, { onFrame: () => undefined });

test.each([
  ['no autopilot link', () => start({})],
  ['bad link URL "upd://:14540"', () => start({ autopilot: 'upd://:14540' })],
  ['the link id "guard" is reserved', () => start({ autopilot: 'udp::0', agents: ['guard=udp::0'] })],
  ["cannot keep the vehicle's key in LICENSE", () => start({ autopilot: 'udp::0', state_dir: 'LICENSE' })],
  ['none.yaml: cannot read the config: no such file', () => readConfigFile('none.yaml')],
  ['./LICENSE: it is not a serial device', () => open('./LICENSE')],
  ['/dev/null: it is not a serial device', () => open('/dev/null')],
  ['the port is already in use', async () => open(`udp::${(await udpEnd()).port}`)],
  ['already in use', async () => open(`tcpin::${(await tcpServer()).port}`)],
  ['it is not an MCAP file', () => replayLog('LICENSE')],
  ['bad URL "ftp://127.0.0.1"', () => runStatus({ url: 'ftp://127.0.0.1' })],
])('calls it bad usage: %s', async (cause, attempt) => {
  const error = await attempt().catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(String(error)).toContain(cause);
});

test('prints its version and its help with exit 0', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await baudguard(['--version'])).toMatchObject({ code: 0, stdout: `${version}\n` });
  expect(await baudguard(['run', '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('--agent'),
  });
});

test('lets a flag override the file, and keeps what no flag names', async () => {
  const folder = scratchFolder();
  const settings =
    'autopilot: ./missing\nagents: [old=udp::0]\noperators: [pilot=udp::0]\nlog_dir: old\nmonitor: true';
  writeFileSync(join(folder, 'guard.yaml'), settings);
  const flags = [
    '--autopilot',
    'udp::0',
    '--agent',
    'new=udp::0',
    '--log-dir',
    'new',
    '--state-dir',
    'state',
  ];
  const guard = await startGuard(['--config', 'guard.yaml', ...flags], folder);
  expect(await guard.logged('started')).toMatchObject({
    links: [{ id: 'autopilot' }, { id: 'new' }, { id: 'pilot' }],
    monitor: true,
  });
  expect(readdirSync(join(folder, 'new'))).toContain('flight-000001.mcap');
});
