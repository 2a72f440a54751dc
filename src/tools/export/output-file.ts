import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, open, realpath, rename, stat } from 'node:fs/promises';
import { basename, dirname, extname, join, parse, sep } from 'node:path';
import { errorText } from '../../record/error-text.js';
import { UsageError } from '../../schema/usage-error.js';

const FLIGHT_RECORD_NAME = /^flight-\d{6,}\.mcap$/;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * The file that `--out` names. In a folder, that is the input's name with `suffix`. Refuses anything whose
 * replacement would lose evidence or break the system: the input, a flight record, a device.
 */
export async function chooseOutput(input: string, out: string, suffix: string): Promise<string> {
  if (out === '') throw new UsageError('--out needs a path');
  const isFolder = out.endsWith(sep) || (await statIfAny(out))?.isDirectory();
  const path = isFolder ? join(out, `${parse(input).name}${suffix}`) : out;
  const [source, existing] = await Promise.all([statIfAny(input), statIfAny(path)]);
  if (!existing) return path;

  const refusal = (what: string) => new UsageError(`${path} is ${what}; give --out another path`);
  if (existing.dev === source?.dev && existing.ino === source.ino) throw refusal('the input itself');
  if (!existing.isFile()) throw refusal('not a regular file');
  const target = await realpath(path);
  // An MCAP file under another name may be an earlier export, but only to MCAP.
  if (
    FLIGHT_RECORD_NAME.test(basename(target)) ||
    (extname(target) === '.mcap' && !suffix.endsWith('.mcap'))
  ) {
    throw refusal('a flight record, which is never replaced');
  }
  return target;
}

/** For an output that may replace only an empty file or an earlier one of its `kind`, so that no input is lost. */
export async function requireReplaceable(
  path: string,
  kind: string,
  isOfKind: (path: string) => Promise<unknown>,
): Promise<void> {
  if (path === '') throw new UsageError('--out needs a file');
  const refusal = (cause: string) => new UsageError(`cannot write ${path}: ${cause}`);
  const existing = await statIfAny(path);
  if (existing?.isDirectory() || path.endsWith(sep)) throw refusal('it is a folder; give a file name');
  if (!existing) return;
  if (existing.isFile() && (existing.size === 0n || (await isOfKind(path).catch(() => false)))) return;
  throw refusal(`it exists and is not ${kind}; choose another name`);
}

function statIfAny(path: string) {
  return stat(path, { bigint: true }).catch(() => undefined);
}

function writing<T>(path: string, step: Promise<T>): Promise<T> {
  return step.catch((error: unknown) => {
    throw new UsageError(`cannot write ${path}: ${errorText(error)}`, { cause: error });
  });
}

/**
 * Makes `path` whole or not at all. `draft` writes a file in a hidden folder beside it, and resolves to that
 * file's path once it is on the disk. Only then does the file take the name.
 */
export async function placeWhole(path: string, draft: (folder: string) => Promise<string>): Promise<void> {
  // If the folder can't be made, the next step names the cause better.
  await mkdir(dirname(path), { recursive: true }).catch(() => undefined);
  const folder = await writing(path, mkdtemp(join(dirname(path), '.baudguard-')));
  const discard = () => rmSync(folder, { recursive: true, force: true });
  const stop = (signal: NodeJS.Signals) => {
    discard();
    process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  try {
    await writing(path, rename(await draft(folder), path));
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    discard();
  }
}

/** Writes the parts to `path` whole, unless `approve` throws. */
export function writeWhole(
  path: string,
  parts: AsyncIterable<Uint8Array | string> | Iterable<string>,
  approve?: (draftPath: string) => Promise<void>,
): Promise<void> {
  return placeWhole(path, async (folder) => {
    const draftPath = join(folder, 'draft');
    const file = await writing(path, open(draftPath, 'wx'));
    try {
      for await (const part of parts) if (part.length > 0) await writing(path, file.appendFile(part));
      await writing(path, file.sync());
    } finally {
      await file.close();
    }
    await approve?.(draftPath);
    return draftPath;
  });
}
