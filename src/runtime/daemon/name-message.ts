// JSON in the names of empty files, which a full disk still takes: `TOPIC.INDEX.COUNT.BASE64URL`.
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** A name has 255 bytes at most, and an operator's name alone can take 256. */
const PART_CHARACTERS = 200;

const partsOf = (names: string[], topic: string) => names.filter((name) => name.startsWith(`${topic}.`));

/** A topic has no dot, and 40 characters at most. */
export function namesOf(topic: string, message: unknown): [string, ...string[]] {
  const text = Buffer.from(JSON.stringify(message)).toString('base64url');
  const count = Math.ceil(text.length / PART_CHARACTERS);
  // Parts are of one length, so that each fits in the folder where another was removed.
  const padded = text.padEnd(count * PART_CHARACTERS, '=');
  const nameOf = (index: number) =>
    [topic, index, count, padded.slice(index * PART_CHARACTERS, (index + 1) * PART_CHARACTERS)].join('.');
  return [nameOf(0), ...Array.from({ length: count - 1 }, (_, index) => nameOf(index + 1))];
}

export async function createEmpty(folder: string, names: string[]): Promise<void> {
  for (const name of names) await writeFile(join(folder, name), '', { flag: 'wx' });
}

/** Undefined while a part is missing from `names`, or if it is not JSON. */
export function messageIn(names: string[], topic: string): unknown {
  const parts = partsOf(names, topic).map((name) => name.split('.'));
  if (parts.some(([, , count]) => Number(count) !== parts.length)) return undefined;
  const text = parts.sort((a, b) => Number(a[1]) - Number(b[1])).map(([, , , part]) => part);
  try {
    return JSON.parse(Buffer.from(text.join(''), 'base64url').toString());
  } catch {
    return undefined;
  }
}

export async function removeMessage(folder: string, topic: string): Promise<void> {
  for (const name of partsOf(await readdir(folder), topic)) await rm(join(folder, name), { force: true });
}
