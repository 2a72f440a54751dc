// Which records a folder holds, each one once.
import { createHash } from 'node:crypto';
import { readdir, realpath, stat } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { hashOfStart, worthOfCopy } from '../../record/copies.js';
import type { LoggedOpening } from '../../record/entries.js';
import { errorText } from '../../record/error-text.js';
import { readOpening } from '../../record/reader.js';
import { FormatVersionError } from '../../record/versions.js';
import { UsageError } from '../../schema/usage-error.js';

export interface FleetRecord {
  path: string;
  /** From the audited folder. */
  name: string;
  /** The same for every copy of the record. */
  id: string;
  /** The start of its key's fingerprint, or else its folder. */
  vehicle: string;
  opening: LoggedOpening;
  /** Since the run began. */
  openedS: number;
}

export interface FileProblem {
  file: string;
  kind: 'duplicate' | 'skipped' | 'unreadable' | 'truncated' | 'damaged' | 'gap' | 'broken_seal';
  message: string;
}

export type OnProblem = (problem: FileProblem) => void;

const ID_LENGTH = 16;
const byName = new Intl.Collator('en', { numeric: true }).compare;

/** Why a file could not be read, without its path. */
export const causeOf = (error: unknown) => errorText((error as Error).cause ?? error);

async function* mcapFilesIn(
  folder: string,
  visited: Set<string>,
  onError: (path: string, error: unknown) => void,
): AsyncGenerator<string> {
  const real = await realpath(folder);
  if (visited.has(real)) return;
  visited.add(real);
  // macOS leaves a `._` file beside each file that it copies to a card.
  const names = (await readdir(folder)).filter((name) => !name.startsWith('._'));
  for (const path of names.sort(byName).map((name) => join(folder, name))) {
    try {
      if ((await stat(path)).isDirectory()) yield* mcapFilesIn(path, visited, onError);
      else if (/\.mcap$/i.test(path)) yield path;
    } catch (error) {
      onError(path, error);
    }
  }
}

/** The record at `path`, or why it is none to audit. */
async function identify(path: string, name: string): Promise<FleetRecord | string> {
  const first = await readOpening(path);
  if (!first) return "it has no opening: it is not baudguard's record, or its start is lost";
  const { opening, timeS: openedS } = first;
  if (opening.analysis) return 'it is an analysis, in which the guard flew nothing';
  const key = opening.public_key;
  const fingerprint = key && createHash('sha256').update(key, 'base64').digest('hex').slice(0, ID_LENGTH);
  const id = (await hashOfStart(path)).slice(0, ID_LENGTH);
  return { path, name, id, vehicle: fingerprint ?? dirname(name), opening, openedS };
}

/** The records under `folder`, with the files of each run in their order. */
export async function findRecords(folder: string, onProblem: OnProblem): Promise<FleetRecord[]> {
  const records = new Map<string, FleetRecord>();
  const unreadable = (path: string, error: unknown) =>
    onProblem({
      file: relative(folder, path),
      ...(error instanceof FormatVersionError
        ? { kind: 'skipped', message: error.reason }
        : { kind: 'unreadable', message: causeOf(error) }),
    });

  async function take(path: string): Promise<void> {
    const name = relative(folder, path);
    const record = await identify(path, name);
    if (typeof record === 'string') {
      onProblem({ file: name, kind: 'skipped', message: record });
      return;
    }
    const earlier = records.get(record.id);
    records.set(record.id, earlier ?? record);
    if (!earlier) return;
    const [kept, copy] =
      (await worthOfCopy(path)) > (await worthOfCopy(earlier.path)) ? [record, earlier] : [earlier, record];
    records.set(record.id, kept);
    onProblem({ file: copy.name, kind: 'duplicate', message: `it is counted once, as ${kept.name}` });
  }

  try {
    for await (const path of mcapFilesIn(folder, new Set(), unreadable)) {
      await take(path).catch((error: unknown) => unreadable(path, error));
    }
  } catch (error) {
    throw new UsageError(`cannot read the folder ${folder}: ${errorText(error)}`);
  }
  return [...records.values()].sort((a, b) => a.openedS - b.openedS);
}

/** The order of one folder's numbered files. */
export const inFileOrder = (a: FleetRecord, b: FleetRecord) => byName(a.name, b.name);
