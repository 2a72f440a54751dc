// The commands of the first two pages, read from the pages and typed into a shell.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { afterAll, describe, expect, inject, it, vi } from 'vitest';
import { commandsOf, read } from './pages.js';

const PATIENTLY = { timeout: 60_000, interval: 50 };
const running = new Set<ChildProcess>();

afterAll(() => {
  for (const child of running) process.kill(-child.pid, 'SIGKILL');
});

/** A clone that is built already, since other tests use this build. Its user has a home of their own. */
function newClone() {
  const home = mkdtempSync(join(inject('runFolder'), 'reader-'));
  const cwd = mkdtempSync(join(home, 'clone-'));
  const { name, version, bin, scripts } = JSON.parse(read('package.json'));
  const manifest = { name, version, bin, scripts: { start: scripts.start } };
  writeFileSync(join(cwd, 'package.json'), JSON.stringify(manifest));
  symlinkSync(resolve('dist'), join(cwd, 'dist'));
  const env = {
    HOME: home,
    PATH: [join(home, 'bin'), dirname(process.execPath), process.env.PATH].join(delimiter),
    npm_config_prefix: home,
    npm_config_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  };
  return { cwd, env };
}

/** A test must reach no vehicle and no ground station, so each link listens on a free port instead. */
const withOwnLinks = (command: string) => command.replace(/\b(serial|udpout):\S+/g, 'udpin://127.0.0.1:0');

/** Those that run until Ctrl-C, each with what must be seen before it. */
const UNTIL_INTERRUPTED: Record<string, (stdout: () => string) => Promise<unknown>> = {
  'baudguard run': (stdout) => vi.waitUntil(() => stdout().includes('"code":"started"'), PATIENTLY),
  'baudguard demo --scenario escalation': (stdout) =>
    vi.waitUntil(() => /^Console: http.* guard +ready/ms.test(stdout()), PATIENTLY),
  async 'baudguard try'(stdout) {
    const line = await vi.waitUntil(() => /^"drone": (.*)\n/m.exec(stdout())?.[1], PATIENTLY);
    const { args, env } = JSON.parse(line);
    const answer = await fetch(`${args.at(-1)}/v1/context`, {
      headers: { authorization: `Bearer ${env.BAUDGUARD_TOKEN}` },
    });
    expect(args[0]).toBe(resolve('dist/cli/main.js'));
    expect(await answer.json()).toMatchObject({ site: { version: 1 } });
  },
};

/** Each command must succeed. Gives what they printed. */
async function follow(commands: string[], clone = newClone()): Promise<string[]> {
  const printed = [];
  for (const command of commands) {
    const child = spawn('sh', ['-c', `exec ${withOwnLinks(command)}`], { ...clone, detached: true });
    running.add(child);
    const closed = once(child, 'close').finally(() => running.delete(child));
    let [stdout, stderr] = ['', ''];
    child.stdout.on('data', (chunk) => (stdout += chunk));
    child.stderr.on('data', (chunk) => (stderr += chunk));
    const watch = Object.entries(UNTIL_INTERRUPTED).find(([start]) => command.startsWith(start))?.[1];
    if (watch) await Promise.race([watch(() => stdout).then(() => child.kill('SIGINT')), closed]);
    const [exitCode] = await closed;
    expect({ command, exitCode, stderr, wasInterrupted: child.killed }).toEqual({
      command,
      exitCode: 0,
      stderr: '',
      wasInterrupted: watch !== undefined,
    });
    printed.push(stdout);
  }
  return printed;
}

describe.concurrent('a reader who types each command', () => {
  it('of the README sees a hold through the daemon, and finds it in the record', async () => {
    const commands = commandsOf('README.md');
    // That one runs this test.
    expect(commands).toContain('npm test');
    const [demo, ...rest] = await follow(commands.filter((command) => command !== 'npm test'));
    expect(demo).toMatch(/udpout:\/\/127\.0\.0\.1:\d+.* fault .* guard +hold.*BAUD-v2: HOLDS/s);
    expect(demo).toMatch(/Flight record: .*logs.flight-\d+\.mcap\n$/);
    expect(demo).toMatch(/^Console: http:\/\/127\.0\.0\.1:\d+\/#token=\w+$/m);
    expect(demo).not.toContain('\x1b');
    expect(rest.join('')).toMatch(/would have stepped in once.*gps_fix/s);
  });

  it('of getting started sees the lines that it quotes, and gets a report', async () => {
    const clone = newClone();
    const [demo, ...rest] = await follow(commandsOf('docs/getting-started.md'), clone);
    const withoutFigures = (text: string) => text.replace(/[\d.]+/g, '');
    const quoted = /^```text\n(.*?)\n```/ms.exec(read('docs/getting-started.md'))[1];
    for (const line of quoted.split('\n')) expect(withoutFigures(demo)).toContain(withoutFigures(line));
    expect(rest.join('')).toContain('Verdict: HOLDS');
    expect(read(join(clone.cwd, 'flight.html'))).toMatch(/^<!doctype html>/i);
  });
});
