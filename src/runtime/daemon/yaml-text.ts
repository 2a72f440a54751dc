import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { errorText } from '../../record/error-text.js';
import { UsageError } from '../../schema/usage-error.js';

const MAX_BYTES = 256 * 1024;

/** The text of a YAML file, however an editor saved it, with `\n` for every line end. */
export async function readYamlText(file: string, noun: string): Promise<string> {
  // A bounded read, because a pipe or a device has no size to check first.
  const bytes = await buffer(createReadStream(file, { end: MAX_BYTES })).catch((error: unknown) => {
    const isFolder = (error as NodeJS.ErrnoException).code === 'EISDIR';
    throw new UsageError(
      `${file}: cannot read the ${noun}: ${isFolder ? 'it is a folder' : errorText(error)}`,
    );
  });
  if (bytes.length > MAX_BYTES) {
    throw new UsageError(`${file}: over ${MAX_BYTES / 1024} KiB, which is too large for a ${noun}`);
  }
  const text = decode(bytes);
  if (text.includes('\0')) throw new UsageError(`${file}: not a text file; a ${noun} is YAML`);
  // Text copied from a web page has no-break spaces, which look like spaces but are letters to YAML.
  return text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
}

/** TextDecoder drops a byte order mark. Without one, UTF-16 shows by the zero half of its first character. */
function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || second === 0) return new TextDecoder('utf-16le').decode(bytes);
  if ((first === 0xfe && second === 0xff) || first === 0) return new TextDecoder('utf-16be').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}
