import { expect, it } from 'vitest';
import { parseHttpAddress } from '../../../src/runtime/daemon/http-address.js';

it.each([
  ['8080', '127.0.0.1', 8080],
  [':0', '127.0.0.1', 0],
  ['http://localhost:8080/', 'localhost', 8080],
  ['[::1]:80', '::1', 80],
])('reads %s', (text, host, port) => {
  expect(parseHttpAddress(text)).toEqual({ host, port });
});

it.each(['', '127.0.0.1', 'localhost:65536', '::1:80', 'https://localhost:443'])('refuses %j', (text) => {
  expect(() => parseHttpAddress(text)).toThrow('give HOST:PORT');
});
