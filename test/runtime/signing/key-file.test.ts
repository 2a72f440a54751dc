import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSigningKey } from '../../../src/runtime/signing/key-file.js';
import { noise } from '../links/frames.js';
import { scratchFolder } from '../links/far-ends.js';

const KEY = noise(32);
const HEX = KEY.toString('hex');

function read(content: string | Buffer, mode = 0o600) {
  const path = join(scratchFolder(), 'signing.key');
  writeFileSync(path, content, { mode });
  return readSigningKey(path);
}

test.each([
  ["sha256sum's output", `${HEX}  -\n`],
  ['capitals, a byte order mark and CRLF', `\uFEFF${HEX.toUpperCase()}\r\n`],
  ['UTF-16', Buffer.from(`\uFEFF${HEX}\r\n`, 'utf16le')],
  ['32 bytes', KEY],
])('reads a key from %s', async (_form, content) => {
  expect(await read(content)).toEqual({ secret: KEY, exposed: false });
});

test.each(['', HEX.slice(1), HEX.slice(32), 'a passphrase', '0'.repeat(64)])(
  'refuses %j without quoting it',
  (content) => expect(read(content)).rejects.toThrow(/signing\.key is (not a signing key|all zeros)[^\n]*$/),
);

test('notices a key that every user can read', async () => {
  expect((await read(HEX, 0o604)).exposed).toBe(true);
});
