import { execFile } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runResume } from '../../src/cli/resume.js';
import { now } from '../../src/runtime/daemon/computer-clock.js';
import { MemoryFile, readMemory } from '../../src/runtime/daemon/memory-file.js';
import { createEmpty, namesOf } from '../../src/runtime/daemon/name-message.js';
import { REQUEST_LIFE_S, ResumeRequests } from '../../src/runtime/daemon/resume-request.js';
import { readBack } from '../record/flight.js';
import { baudguard, startGuard } from '../runtime/daemon/guard-process.js';
import { guardFolder, guardIn, vehicleOnUdp } from '../runtime/daemon/live-flight.js';
import { eventually, scratchFolder } from '../runtime/links/far-ends.js';
import { GROUND_STATION, kill } from '../runtime/links/frames.js';
import { session } from '../runtime/links/session.js';

const RESUME = ['resume', '--config', 'guard.yaml'];
const TOPIC = 'resume-0123456789ab-request';
/** 64 characters of 4 bytes each. */
const LONGEST_NAME = '𠮷'.repeat(64);

session('resume on a running guard with no HTTP', (step) => {
  step("ends a kill, and is recorded under the operator's name", async () => {
    const [folder, { url }] = [guardFolder(), await vehicleOnUdp()];
    const guard = await guardIn(folder, url);
    const isKilled = async () => (await readMemory(join(folder, 'state')))?.memory.killed;
    await guard.operator.send(kill(GROUND_STATION));
    await eventually(async () => expect(await isKilled()).toBe(true));
    const { code, stdout } = await baudguard([...RESUME, '--operator', 'Ann'], folder);
    expect([code, stdout]).toEqual([0, expect.stringContaining('resumed by Ann')]);
    await eventually(async () => expect(await isKilled()).toBe(false));
    await guard.stop();
    expect((await readBack(guard.logPath)).on('/orders').at(-1)).toMatchObject({
      operator: 'Ann',
      order: { command: 'resume' },
      state: 'confirmed',
    });
  });
});

session('resume that does not succeed', (step) => {
  step('exits 1 with the cause of a refusal, and 3 if the guard is stalled, leaving no request', async () => {
    const folder = guardFolder();
    const guard = await startGuard(['--config', 'guard.yaml', '--autopilot', 'udp::0'], folder);
    const refused = await baudguard(RESUME, folder);
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('no autopilot')]);
    guard.signal('SIGSTOP');
    const untaken = await baudguard(RESUME, folder);
    expect([untaken.code, untaken.stderr]).toEqual([3, expect.stringContaining('nothing has changed')]);
    expect(readdirSync(join(folder, 'state')).filter((name) => name.startsWith('resume'))).toEqual([]);
  });
});

test.each([
  ['that is too old', { computer_uptime_s: now().computer_uptime_s - REQUEST_LIFE_S - 1 }],
  ['from before a power cut', { computer_boot_id: 'earlier' }],
])('the guard removes a request %s, and does not act on it', async (_name, moment) => {
  const folder = scratchFolder();
  await createEmpty(folder, namesOf(TOPIC, { ...now(), ...moment, operator: LONGEST_NAME }));
  const resume = vi.fn();
  const requests = new ResumeRequests(folder, resume);
  onTestFinished(() => requests.close());
  await eventually(() => expect(readdirSync(folder)).toEqual([]));
  await new Promise((resolve) => setTimeout(resolve, 100));
  expect(resume).not.toHaveBeenCalled();
});

test('the guard leaves a request alone until every part is there, and then acts once', async () => {
  const folder = scratchFolder();
  const parts = namesOf(TOPIC, { ...now(), operator: LONGEST_NAME });
  await createEmpty(folder, parts.slice(0, -1));
  const resume = vi.fn(() => ({ state: 'confirmed', message: 'the agent may fly' }) as const);
  const requests = new ResumeRequests(folder, resume);
  onTestFinished(() => requests.close());
  await new Promise((resolve) => setTimeout(resolve, 700));
  expect(readdirSync(folder)).toHaveLength(parts.length - 1);
  await createEmpty(folder, parts.slice(-1));
  await eventually(() => expect(readdirSync(folder)).toEqual([expect.stringContaining('-answer.')]));
  expect(resume.mock.calls).toEqual([[LONGEST_NAME]]);
});

test('a short request holds as much room in the folder as a long answer needs', () => {
  const lengthsOf = (text: string) => namesOf(TOPIC, text).map((name) => name.length);
  expect(lengthsOf('x')).toEqual(lengthsOf('x'.repeat(148)));
});

const BOTH_SIDES = `
import { askToResume, ResumeRequests } from './dist/runtime/daemon/resume-request.js';
const [folder, operator] = process.argv.slice(1);
new ResumeRequests(folder, (name) => ({ state: 'confirmed', message: name.repeat(10) }));
console.log(JSON.stringify(await askToResume(folder, operator)));`;

test.each([
  ['a plain name', 'Ann'],
  ['a name with path characters', '../"Zoë" 50%.\\'],
  ['the longest name', LONGEST_NAME],
])('answers %s in full though no file can take a byte, as on a full disk', async (_name, operator) => {
  const folder = scratchFolder();
  const node = [process.execPath, '--input-type=module', '-e', BOTH_SIDES, folder, operator];
  const { stdout } = await promisify(execFile)('sh', ['-c', 'ulimit -f 0 && exec "$@"', 'sh', ...node]);
  expect(JSON.parse(stdout)).toEqual({ state: 'confirmed', message: operator.repeat(10) });
  expect(readdirSync(folder)).toEqual([]);
});

function quietResume(stateDir: string) {
  vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  vi.spyOn(console, 'error').mockReturnValue();
  return runResume({ stateDir, operator: 'Ann' }).finally(() => vi.restoreAllMocks());
}

test('with no guard running it clears the stored latch and kill, and keeps the rest', async () => {
  const folder = scratchFolder();
  const flight = { mode: 4, holder: 'agent', agent_has_flown: true, resume_mode: null } as const;
  const latch = { cause: 'fault_persists', fallback: 'land', since_boot_s: 50 } as const;
  const vehicle = { autopilot: 'px4', system_id: 7, autopilot_boot_s: 60 } as const;
  const file = new MemoryFile(folder, (problem) => expect.fail(problem));
  file.keep({ ...vehicle, killed: true, latch: 'fault_persists', flight: { ...flight, latch } }, 0);
  await file.close();
  expect(await quietResume(folder)).toBe(0);
  expect((await readMemory(folder))?.memory).toEqual({
    ...vehicle,
    killed: false,
    latch: null,
    flight: { ...flight, latch: null },
  });
});

test('with no guard running it removes a damaged state, and makes nothing in a wrong folder', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'flight-state.json'), '{"vers');
  expect([await quietResume(folder), readdirSync(folder)]).toEqual([0, []]);
  expect([await quietResume(folder), readdirSync(folder)]).toEqual([3, []]);
  expect([await quietResume(join(folder, 'typo')), existsSync(join(folder, 'typo'))]).toEqual([3, false]);
});
