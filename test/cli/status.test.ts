import { expect, test } from 'vitest';
import { healthUrl } from '../../src/cli/status.js';

test.each(['8081', ':8081', 'http://8081', '127.0.0.1:8081', 'http://127.0.0.1:8081/'])(
  'takes %j for that port on loopback, as --http does',
  (given) => expect(healthUrl(given).href).toBe('http://127.0.0.1:8081/v1/health'),
);

test.each(['99999', 'https://127.0.0.1:8081', ''])('refuses %j', (given) => {
  expect(() => healthUrl(given)).toThrow('bad URL');
});
