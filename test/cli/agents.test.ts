import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { listAgents, registerAgents, restoreAgent, showAgent, suspendAgent } from '../../src/cli/agents.js';
import { setSiteFrom, showSite } from '../../src/cli/site.js';
import { runToken } from '../../src/cli/token.js';
import { baudguard } from '../runtime/daemon/guard-process.js';
import { scratchFolder } from '../runtime/links/far-ends.js';

const SAMPLE = resolve('config/contracts/survey.yaml');

async function printed(command: () => unknown): Promise<string> {
  const write = vi.spyOn(process.stdout, 'write').mockClear().mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  await command();
  return write.mock.calls.map(([text]) => text).join('');
}

it('registers a contract and prints a token alone, which can be listed and revoked', async () => {
  const stateDir = join(scratchFolder(), 'new');
  const { stdout } = await baudguard(['agents', 'register', SAMPLE, '--state-dir', stateDir]);
  expect(stdout).toContain(createHash('sha256').update('Photograph the north field.').digest('hex'));
  const issued = await baudguard(['token', '--agent', 'survey', '--state-dir', stateDir]);
  expect(issued).toEqual({ code: 0, stderr: '', stdout: expect.stringMatching(/^bg_\w{64}\n$/) });

  const list = async () => JSON.parse(await printed(() => runToken({ stateDir, list: true, json: true })));
  const [{ id, name }] = await list();
  expect(name).toBe('survey');
  await printed(() => runToken({ stateDir, revoke: id }));
  expect(await list()).toEqual([]);
});

it('suspends and restores, and prints a reason as text', async () => {
  const stateDir = scratchFolder();
  await printed(() => registerAgents(SAMPLE, { stateDir }));
  suspendAgent('survey', { stateDir, reason: 'a\u001b[2Jb' });
  expect(await printed(() => listAgents({ stateDir }))).toContain('suspended: a\uFFFD[2Jb');
  restoreAgent('survey', { stateDir });
  expect(await printed(() => showAgent('survey', { stateDir }))).toContain('suspension: null');
});

it('registers none of a file if one version has changed', async () => {
  const stateDir = scratchFolder();
  await printed(() => registerAgents(SAMPLE, { stateDir }));
  const [head = '', agent = ''] = readFileSync(SAMPLE, 'utf8').split(/(?<=agents:\n)/);
  const file = join(stateDir, 'two.yaml');
  writeFileSync(file, head + agent.replace('survey', 'other') + agent.replace('mps: 8', 'mps: 9'));
  await expect(registerAgents(file, { stateDir })).rejects.toThrow(
    'survey 1.0.0 is registered with other content',
  );
  expect(await printed(() => listAgents({ stateDir }))).not.toContain('other');
});

it.each([
  [{}, 'give one of'],
  [{ agent: 'a', operator: 'b' }, 'give one of'],
  [{ agent: 'nobody' }, 'no agent "nobody"'],
  [{ operator: 'two\nlines' }, 'printable'],
  [{ revoke: 'abc' }, 'no such token'],
])('refuses a token for %j', (flags, words) => {
  expect(() => runToken({ ...flags, stateDir: scratchFolder() })).toThrow(words);
});

it('shows the site as a file that sets the same site', async () => {
  const stateDir = scratchFolder();
  await printed(() => setSiteFrom('config/sites/field.yaml', { stateDir }));
  const file = join(stateDir, 'shown.yaml');
  writeFileSync(file, await printed(() => showSite({ stateDir })));
  expect(await printed(() => setSiteFrom(file, { stateDir }))).toContain('version 1 was in force already');
});
