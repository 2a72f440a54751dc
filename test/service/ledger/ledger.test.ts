import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { describe, expect, it, vi } from 'vitest';
import { Backlog } from '../../../src/service/ledger/backlog.js';
import { Database, LEDGER_FILE } from '../../../src/service/ledger/database.js';
import {
  findFlow,
  listFlows,
  openFlows,
  pruneFlows,
  rewordFlows,
  saveFlow,
} from '../../../src/service/ledger/flows.js';
import { claimKey, releaseKey } from '../../../src/service/ledger/idempotency.js';
import {
  register,
  registeredAgent,
  saveStanding,
  setSuspension,
  versionsOf,
} from '../../../src/service/ledger/registry.js';
import { issueToken, storedTokens } from '../../../src/service/ledger/tokens.js';
import { type ApiFlow, ROUTES } from '../../../src/schema/api.js';
import { entry } from '../api/rig.js';
import { scratchFolder } from '../../runtime/links/far-ends.js';

const flow = (dfid: string, rest: object = {}) =>
  ({
    dfid,
    agent_id: 'survey',
    state: 'CLOSED',
    reasons: [],
    rulings: [],
    proposal: {},
    ...rest,
  }) as unknown as ApiFlow;
const dfids = ({ flows }: { flows: ApiFlow[] }) => flows.map(({ dfid }) => dfid);

describe('the file', () => {
  it('opens as version 1 wrote it', () => {
    const folder = scratchFolder();
    new Libsql(join(folder, LEDGER_FILE)).exec(
      readFileSync('test/service/ledger/formats/version-1.sql', 'utf8'),
    );
    const database = Database.open(folder);
    expect(registeredAgent(database, 'survey')).toMatchObject({
      contract: { max_speed_mps: 8 },
      suspension: 'by safety-pilot',
    });
    expect(storedTokens(database).map(({ role }) => role)).toEqual(['agent', 'operator']);
    const [saved] = listFlows(database, { limit: 1 }).flows;
    expect(ROUTES.flow.answer.safeParse(saved).error).toBeUndefined();
    expect(ROUTES.agents.answer.safeParse([registeredAgent(database, 'survey')]).error).toBeUndefined();
    expect(claimKey(database, 'leg-1', { ...flow('new'), proposal: saved?.proposal ?? null })).toEqual({
      dfid: saved?.dfid,
      isSameBody: true,
    });
  });

  it('finds an older flow by the words that are shown of it, and tells its one ruling', () => {
    const folder = scratchFolder();
    const ruling = '"ruling":{"ruling":"OVERRIDE","operator":"ann","note":"Fine"}';
    const stored = readFileSync('test/service/ledger/formats/version-1.sql', 'utf8');
    new Libsql(join(folder, LEDGER_FILE)).exec(stored.replace('"ruling":null', ruling));
    const database = Database.open(folder);
    const found = () => listFlows(database, { limit: 1, search: 'OVERRIDE by ann. Fine' }).flows;
    expect(found()).toEqual([]);
    expect(rewordFlows(database, rewordFlows(database))).toBeUndefined();
    const [{ rulings, action }] = found();
    expect(rulings).toMatchObject([{ ruling: 'OVERRIDE', note: 'Fine', about: action, modified: null }]);
  });

  it("takes an old MONITOR's feeds, and gives them back when its own file writes them out", () => {
    const folder = scratchFolder();
    const stored = readFileSync('test/service/ledger/formats/version-1.sql', 'utf8');
    new Libsql(join(folder, LEDGER_FILE)).exec(stored.replaceAll('"EXECUTOR"', '"MONITOR"'));
    const database = Database.open(folder);
    const old = versionsOf(database, 'survey').at(-1);
    expect(old.contract.estimator_feeds).toBe(false);
    expect(register(database, { ...old, contract: { ...old.contract, estimator_feeds: true } })).toBe(
      'again',
    );
    expect(registeredAgent(database, 'survey').contract.estimator_feeds).toBe(true);
    expect(() => register(database, old)).toThrow('other content');
  });

  it.each([
    [
      'is of a newer version',
      (path: string) => new Libsql(path).exec('PRAGMA user_version = 99'),
      'newer baudguard',
    ],
    ['is no database', (path: string) => writeFileSync(path, 'notes\n'.repeat(100)), 'not a database'],
    ['has been emptied', (path: string) => writeFileSync(path, ''), 'it is empty'],
    ['has been cut to one byte', (path: string) => writeFileSync(path, 'S'), 'it is empty'],
  ])('is refused and left alone if it %s', (_, make, words) => {
    const folder = scratchFolder();
    const path = join(folder, LEDGER_FILE);
    make(path);
    const before = readFileSync(path);
    expect(() => Database.open(folder)).toThrow(words);
    expect(readFileSync(path)).toEqual(before);
  });

  it('is private, and holds no token', () => {
    const folder = scratchFolder();
    const token = issueToken(Database.open(folder), { role: 'operator', name: 'safety-pilot' });
    expect(statSync(join(folder, LEDGER_FILE)).mode & 0o077).toBe(0);
    expect(readFileSync(join(folder, LEDGER_FILE)).includes(token.slice(3))).toBe(false);
  });
});

describe('the registry', () => {
  it('never changes a version, and can go back to one', () => {
    const database = Database.inMemory();
    const versions = ['1', '1', '2', '1'].map((version) => register(database, entry('a', {}, { version })));
    expect(versions).toEqual(['new', 'again', 'new', 'back']);
    expect(() => register(database, entry('a', { max_speed_mps: 9 }))).toThrow('a version never changes');
  });

  it("keeps a person's suspension over the guard's older word, and over a new version", () => {
    const database = Database.inMemory();
    register(database, entry('a'));
    setSuspension(database, 'a', 'under review');
    saveStanding(database, { agent_id: 'a', version: '1', tokens: 0.5, suspension: null, revision: 0 });
    register(database, entry('a', {}, { version: '2' }));
    expect(registeredAgent(database, 'a')).toMatchObject({ suspension: 'under review', tokens: 0.5 });
  });
});

describe('flows', () => {
  it('are paged newest first, and searched as plain text', () => {
    const database = Database.inMemory();
    for (const dfid of ['a', 'b', 'c']) saveFlow(database, flow(dfid));
    saveFlow(database, flow('b', { proposal: { justification: "\0 100% l'été" } }));
    const page = listFlows(database, { limit: 2 });
    expect(dfids(page)).toEqual(['c', 'b']);
    expect(listFlows(database, { limit: 2, before: page.next ?? 0 })).toMatchObject({
      flows: [{ dfid: 'a' }],
      next: null,
    });
    expect(dfids(listFlows(database, { limit: 9, search: "% L'ETE" }))).toEqual(['b']);
  });

  it('are pruned oldest first, but not while open, and their keys stay spent', () => {
    const database = Database.inMemory();
    saveFlow(database, flow('open', { state: 'EXECUTING' }));
    claimKey(database, 'key', flow('old'));
    saveFlow(database, flow('new'));
    pruneFlows(database, 250);
    expect(dfids(listFlows(database, { limit: 9 }))).toEqual(['new', 'open']);
    expect(claimKey(database, 'key', flow('again')).dfid).toBe('old');
  });

  it('leave nothing behind when their key is released', () => {
    const database = Database.inMemory();
    claimKey(database, 'key', flow('first', { state: 'VALIDATING' }));
    releaseKey(database, 'survey', 'first');
    expect(openFlows(database)).toEqual([]);
    expect(claimKey(database, 'key', flow('second')).dfid).toBe('second');
  });

  it('keep their verdict when their claim comes late', () => {
    const database = Database.inMemory();
    saveFlow(database, flow('stop'));
    claimKey(database, 'key', flow('stop', { state: 'VALIDATING' }));
    expect(findFlow(database, 'stop')?.state).toBe('CLOSED');
  });

  it('wait out a full disk, which is reported', () => {
    const database = Database.inMemory();
    const onOutcome = vi.fn();
    const backlog = new Backlog(database, onOutcome, () => undefined);
    database.all('PRAGMA max_page_count = 1');
    backlog.addFlow(flow('long', { proposal: { justification: 'x'.repeat(20_000) } }));
    backlog.write();
    expect(onOutcome).toHaveBeenLastCalledWith(expect.stringContaining('disk is full'));
    database.all('PRAGMA max_page_count = 1000');
    backlog.writeNow();
    expect(onOutcome).toHaveBeenLastCalledWith(null);
    expect(findFlow(database, 'long')).toBeDefined();
  });
});
