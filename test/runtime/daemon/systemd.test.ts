import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { SystemdNotifier } from '../../../src/runtime/daemon/systemd.js';
import { eventually, HAS_SOCAT, scratchFolder } from '../links/far-ends.js';
import { startGuard } from './guard-process.js';

const HAS_SYSTEMD = spawnSync('systemd-notify', ['--version']).status === 0;

async function notifySocket(path = join(scratchFolder(), 'notify')) {
  const socat = spawn('socat', ['-u', `UNIX-RECV:${path}`, 'STDOUT']);
  onTestFinished(() => void socat.kill());
  let heard = '';
  socat.stdout.on('data', (chunk) => (heard += chunk));
  await eventually(() => expect(existsSync(path)).toBe(true));
  return { path, messages: () => heard.match(/READY|WATCHDOG|STOPPING/g) ?? [] };
}

function newNotifier(path: string) {
  const problems: string[] = [];
  const env = { PATH: process.env.PATH, NOTIFY_SOCKET: path, WATCHDOG_USEC: '500000' };
  const notifier = new SystemdNotifier((problem) => problems.push(problem), env);
  onTestFinished(() => notifier.stopping());
  const cycleUntil = (check: () => void) =>
    eventually(() => {
      notifier.cycleRan();
      check();
    });
  return { notifier, problems, cycleUntil };
}

describe.skipIf(!HAS_SOCAT || !HAS_SYSTEMD)('toward systemd', () => {
  test('the guard says that it is ready, without an autopilot, and then feeds the watchdog', async () => {
    const { path, messages } = await notifySocket();
    vi.stubEnv('NOTIFY_SOCKET', path).stubEnv('WATCHDOG_USEC', '500000');
    onTestFinished(() => void vi.unstubAllEnvs());
    const guard = await startGuard(['--autopilot', 'udpin://127.0.0.1:0']);
    await eventually(() => expect(messages().slice(0, 4).join()).toBe('READY,WATCHDOG,READY,WATCHDOG'));
    expect(await guard.stop()).toBe(0);
    await eventually(() => expect(messages()).toContain('STOPPING'));
  });

  test('nothing is said before the start is complete, or without a cycle', async () => {
    const { path, messages } = await notifySocket();
    const { notifier } = newNotifier(path);
    notifier.cycleRan();
    notifier.started();
    await sleep(100);
    expect(messages()).toEqual([]);
    notifier.cycleRan();
    await eventually(() => expect(messages()).toContain('WATCHDOG'));
    await sleep(200);
    expect(messages()).toEqual(['READY', 'WATCHDOG']);
  });

  test('a failure is reported once, and readiness is sent again', async () => {
    const path = join(scratchFolder(), 'notify');
    const { notifier, problems, cycleUntil } = newNotifier(path);
    notifier.started();
    await cycleUntil(() => expect(problems).not.toEqual([]));
    const { messages } = await notifySocket(path);
    await cycleUntil(() => expect(messages()[0]).toBe('READY'));
    expect(problems).toEqual([expect.stringContaining('systemd-notify failed')]);
  });

  test('the unit passes systemd-analyze verify, and its user is the one that sysusers makes', () => {
    const { status, stderr } = spawnSync('systemd-analyze', ['verify', 'systemd/baudguard.service']);
    expect([status, stderr.toString().match(/.*baudguard.*/g)]).toEqual([0, null]);
    const [, user] = /^User=(.*)$/m.exec(readFileSync('systemd/baudguard.service', 'utf8')) ?? [];
    expect(readFileSync('systemd/sysusers.conf', 'utf8')).toMatch(new RegExp(`^u +${user} `, 'm'));
  });
});
