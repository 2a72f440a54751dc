import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdir, open, realpath, rename, stat } from 'node:fs/promises';
import { basename, dirname, extname, join, parse, sep } from 'node:path';
import { errorText } from '../record/error-text.js';
import { UsageError } from '../schema/usage-error.js';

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

function statIfAny(path: string) {
  return stat(path, { bigint: true }).catch(() => undefined);
}

/**
 * Writes `path` whole or not at all: the parts go to a draft beside it, which takes the name only once it is
 * on the disk and `approve` has not thrown.
 */
export async function writeWhole(
  path: string,
  parts: AsyncIterable<Uint8Array | string> | Iterable<string>,
  approve?: (draftPath: string) => Promise<void>,
): Promise<void> {
  const draftPath = join(dirname(path), `.baudguard-${randomBytes(6).toString('hex')}.part`);
  const stop = (signal: NodeJS.Signals) => {
    rmSync(draftPath, { force: true });
    process.kill(process.pid, signal);
  };
  const writing = <T>(step: Promise<T>) =>
    step.catch((error: unknown) => {
      throw new UsageError(`cannot write ${path}: ${errorText(error)}`, { cause: error });
    });

  // If the folder can't be made, `open` names the cause better.
  await mkdir(dirname(path), { recursive: true }).catch(() => undefined);
  const draft = await writing(open(draftPath, 'wx'));
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  try {
    for await (const part of parts) if (part.length > 0) await writing(draft.appendFile(part));
    await writing(draft.sync());
    await approve?.(draftPath);
    await writing(rename(draftPath, path));
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    await draft.close();
    rmSync(draftPath, { force: true });
  }
}
