import { expect, it } from 'vitest';
import { MESSAGES } from '../../../src/kernel/mavlink/dialect.js';
import { SECRETS } from '../../../src/kernel/mavlink/secrets.js';

it.each([...SECRETS])('knows message %i as the dialects do', (id, { name, crcExtra }) => {
  expect([MESSAGES.get(id)?.MSG_NAME, MESSAGES.get(id)?.MAGIC_NUMBER]).toEqual([name, crcExtra]);
});
