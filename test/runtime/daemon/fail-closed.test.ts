// The guard's own folders, files and ports are in trouble.
import {
  copyFileSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import pino from 'pino';
import { expect, test } from 'vitest';
import { startDaemon } from '../../../src/runtime/daemon/daemon.js';
import { MemoryFile } from '../../../src/runtime/daemon/memory-file.js';
import { loadVehicleKey } from '../../../src/runtime/daemon/vehicle-key.js';
import { configSchema } from '../../../src/schema/config.js';
import { UsageError } from '../../../src/schema/usage-error.js';
import { goto, request, stateFolder } from '../../service/api/rig.js';
import { arrives, eventually, scratchFolder, tcpServer, udpEnd } from '../links/far-ends.js';
import { commandLong, GROUND_STATION, SCRIPT, setpoint, TAKE_PICTURE } from '../links/frames.js';
import { onFinished, session } from '../links/session.js';

const FLIGHT = { mode: 4, holder: 'agent', agent_has_flown: true, resume_mode: null, latch: null } as const;

/** A state folder as a guard has left it, and the settings to start another on it. */
async function afterRun({ inFlight }: { inFlight: boolean }) {
  const state = stateFolder();
  onFinished(() => state.remove());
  const token = state.agent('survey');
  await loadVehicleKey(state.path);
  const memory = new MemoryFile(state.path, (problem) => expect.fail(problem));
  const flight = inFlight ? FLIGHT : null;
  memory.keep({ autopilot: 'ardupilot', system_id: 1, autopilot_boot_s: 60, killed: false, flight }, 0);
  await memory.close();
  const autopilot = await udpEnd();
  const settings: Record<string, unknown> = {
    autopilot: `udpout://:${autopilot.port}`,
    agents: ['survey=udpin://:0'],
    operators: ['udpin://:0'],
    state_dir: state.path,
    log_dir: join(state.path, 'logs'),
  };
  return { state, token, autopilot, settings, file: (name: string) => join(state.path, name) };
}
type Run = Awaited<ReturnType<typeof afterRun>>;

async function start(settings: object) {
  const daemon = await startDaemon({
    config: configSchema.parse(settings),
    logger: pino({ level: 'silent' }),
  });
  onFinished(() => daemon.stop());
  return daemon;
}

function overwritten(path: string, content: string) {
  copyFileSync(path, `${path}.good`);
  writeFileSync(path, content);
  return () => renameSync(`${path}.good`, path);
}

/** Each spoils something, and returns its repair. */
const TROUBLES: [name: string, code: string, spoil: (run: Run) => Promise<() => unknown>][] = [
  ['an empty key', 'key_problem', async ({ file }) => overwritten(file('seal.key'), '')],
  ['an emptied ledger', 'ledger_problem', async ({ file }) => overwritten(file('ledger.db'), '')],
  [
    'a damaged ledger',
    'ledger_problem',
    async ({ file }) => overwritten(file('ledger.db'), 'U'.repeat(8192)),
  ],
  [
    'a locked ledger',
    'ledger_problem',
    async ({ state }) => {
      state.database.run('BEGIN EXCLUSIVE');
      return () => state.database.run('COMMIT');
    },
  ],
  [
    'a busy HTTP port',
    'api_problem',
    async ({ settings }) => {
      const squatter = await tcpServer();
      settings.http = squatter.port;
      return squatter.close;
    },
  ],
  [
    "a busy port of an operator's link",
    'link_problem',
    async ({ settings }) => {
      const squatter = await tcpServer();
      settings.operators = ['udpin://:0', `tcpin://:${squatter.port}`];
      return squatter.close;
    },
  ],
  [
    'no signing key',
    'signing_problem',
    async ({ settings, file }) => {
      settings.signing = { key_file: file('signing.key') };
      return () => writeFileSync(file('signing.key'), 'ab'.repeat(32), { mode: 0o600 });
    },
  ],
];

for (const [name, code, spoil] of TROUBLES) {
  session(`a start with ${name}`, (step) => {
    step('is refused on the ground', async () => {
      const run = await afterRun({ inFlight: false });
      await spoil(run);
      await expect(start(run.settings)).rejects.toBeInstanceOf(UsageError);
    });
  });

  session(`a restart in flight with ${name}`, (step) => {
    step(
      'relays for the operator, says why agents are refused, and hears them after the repair',
      async () => {
        const run = await afterRun({ inFlight: true });
        const repair = await spoil(run);
        const daemon = await start(run.settings);
        const problem = () => daemon.health().problems.find((each) => each.code === code)?.message;
        const agent = await udpEnd(daemon.addresses.survey?.port);
        const operator = await udpEnd(daemon.addresses['operator-1']?.port);
        await agent.send(commandLong(TAKE_PICTURE, 1, SCRIPT));
        await eventually(() => expect(daemon.health().links[1]?.frames).toBe(1));
        await operator.send(setpoint(1, GROUND_STATION));
        await arrives(setpoint(1, GROUND_STATION), run.autopilot);
        await eventually(() =>
          expect(problem()).toMatch(/^(?!the (ledger does|API has) not).*agents are refused/),
        );

        await repair();
        const picture = commandLong(TAKE_PICTURE, 2, SCRIPT);
        await eventually(async () => {
          await agent.send(picture);
          expect(run.autopilot.inbox.from(SCRIPT)[0]).toEqual(picture);
        });
        expect(problem()).toBeUndefined();
      },
    );
  });
}

test('makes no new ledger for one that was lost in flight, and says why no token works', async () => {
  const { settings, state, file } = await afterRun({ inFlight: true });
  rmSync(file('ledger.db'));
  const daemon = await start({ ...settings, http: 0 });
  const problems = () => JSON.stringify(daemon.health().problems);
  await eventually(() =>
    expect([problems(), daemon.httpUrl]).toEqual([expect.stringContaining('is missing'), expect.any(String)]),
  );
  expect((await request(`${daemon.httpUrl}/v1/status`, state.operator)).body.error.code).toBe(
    'ledger_unavailable',
  );
  expect(statSync(file('ledger.db'), { throwIfNoEntry: false })).toBeUndefined();
});

test('takes orders but no proposal after a restart in flight without its profile', async () => {
  const { settings, state, token, file } = await afterRun({ inFlight: true });
  const daemon = await start({ ...settings, http: 0, profile: file('none.yaml') });
  await eventually(async () => {
    const { status, body } = await request(`${daemon.httpUrl}/v1/proposals`, token, goto(10));
    expect([status, body.error.message]).toEqual([503, expect.stringContaining('cannot read the profile')]);
  });
  const order = { command: 'suspend', agent_id: 'survey' };
  expect((await request(`${daemon.httpUrl}/v1/orders`, state.operator, order)).body.state).toBe('confirmed');
});

test('keeps its records from other users, and its folders from another guard until it stops', async () => {
  const { settings, file } = await afterRun({ inFlight: false });
  const first = await start(settings);
  expect([file('logs'), first.logPath].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0]);
  await expect(start({ ...settings, log_dir: scratchFolder() })).rejects.toThrow('its own --state-dir');
  await expect(start({ ...settings, state_dir: scratchFolder() })).rejects.toThrow('its own --log-dir');
  await first.stop();
  expect((await start(settings)).logPath).not.toBe(first.logPath);
});

test('guards on in flight though another guard has its log folder, and deletes nothing there', async () => {
  const { settings, file } = await afterRun({ inFlight: true });
  const other = await start({ autopilot: 'udpin://:0', state_dir: scratchFolder(), log_dir: file('logs') });
  const restarted = await start({ ...settings, max_log_dir_mb: 0.01 });
  await eventually(() => expect(statSync(restarted.logPath).size).toBeGreaterThan(10_000));
  await restarted.stop();
  expect(readFileSync(other.logPath).length).toBeGreaterThan(0);
});

test('does not start on a state folder that is out of reach, as on a disk that is not mounted', async () => {
  const { settings, file } = await afterRun({ inFlight: false });
  symlinkSync(file('unmounted/state'), file('link'));
  await expect(start({ ...settings, state_dir: file('link') })).rejects.toThrow(file('link'));
});
