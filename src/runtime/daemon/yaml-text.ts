import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { errorText } from '../../record/error-text.js';
import { UsageError } from '../../schema/usage-error.js';

const MAX_BYTES = 256 * 1024;

/** The text of a YAML file, with `\n` for every line end, and U+FFFD for each byte that is not text. */
export async function readYamlText(file: string, noun: string, maxBytes = MAX_BYTES): Promise<string> {
  // A bounded read, because a pipe or a device has no size to check first.
  const bytes = await buffer(createReadStream(file, { end: maxBytes })).catch((error: unknown) => {
    const isFolder = (error as NodeJS.ErrnoException).code === 'EISDIR';
    throw new UsageError(
      `${file}: cannot read the ${noun}: ${isFolder ? 'it is a folder' : errorText(error)}`,
    );
  });
  if (bytes.length > maxBytes) {
    throw new UsageError(`${file}: over ${maxBytes / 1024} KiB, which is too large for a ${noun}`);
  }
  // The Encoding Standard's "decode": UTF-8, unless a byte order mark says UTF-16.
  const text = legacyHookDecode(bytes, 'utf-8');
  if (text.includes('\0'))
    throw new UsageError(
      `${file}: not a text file, or UTF-16 with no byte order mark; save the ${noun} as UTF-8`,
    );
  // Text copied from a web page has no-break spaces, which look like spaces but are letters to YAML.
  return text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
}
