import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeReplay } from '../src/tools/replay/describe.js';
import { replayLog } from '../src/tools/replay/replay.js';
import { verifyLog } from '../src/verify/verify.js';
import { Failure } from './failure.js';
import type { Plan } from './plan.js';
import { World } from './world.js';

/** A replay costs as much as the flight. The number is odd, so that both autopilots get theirs. */
const SEEDS_A_REPLAY = 7;

/** The record is synced every simulated second, which only a disk in memory does quickly. */
const SCRATCH = existsSync('/dev/shm') ? '/dev/shm' : tmpdir();

export interface Outcome {
  failure: Failure | undefined;
  /** When the flight ended. */
  flownS: number;
  diary: string[];
  counts: Map<string, number>;
  paths: string[];
}

async function judgeRecord(path: string, replays: boolean, pauses: number): Promise<void> {
  const { verdict, properties, doubts } = await verifyLog(path);
  for (const { property_version: name, violations } of Object.values(properties)) {
    const [first] = violations;
    if (first)
      throw new Failure(
        `${name} ${first.kind}`,
        `${first.message}, at ${Number(first.stamp_ns) / 1e9} s of ${path}`,
      );
  }
  // A file may end before its first cycle, and must own up to a guard that really was stalled.
  const isEmpty = doubts.some(({ kind }) => kind === 'no_cycles');
  const doubt = doubts.find(
    ({ kind, count }) => kind !== 'no_cycles' && (kind !== 'pause' || count > pauses),
  );
  if (doubt) throw new Failure(`${verdict} by ${doubt.kind}`, `${doubt.message}, in ${path}`);
  const replay = replays && !isEmpty ? await replayLog(path) : undefined;
  if (replay && replay.verdict !== 'same')
    throw new Failure('the replay differs', `${path}\n${describeReplay(replay)}`);
}

/** Flies the plan, and judges the flight and then its record. That is removed, unless it is kept. */
export async function fly(plan: Plan, { keepsRecord = false } = {}): Promise<Outcome> {
  const directory = mkdtempSync(join(keepsRecord ? tmpdir() : SCRATCH, 'baudguard-soak-'));
  const world = new World(plan, directory);
  const { paths } = world;
  let failure;
  try {
    await world.fly();
    for (const path of paths)
      await judgeRecord(path, plan.seed % SEEDS_A_REPLAY === 0, world.pauses.get(path) ?? 0);
  } catch (error) {
    failure = error instanceof Failure ? error : new Failure('an exception', String((error as Error).stack));
  }
  if (!keepsRecord) rmSync(directory, { recursive: true });
  return { failure, flownS: world.nowS, diary: world.diary, counts: world.witness.counts, paths };
}
