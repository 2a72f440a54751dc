import { generateKeyPairSync, type KeyObject } from 'node:crypto';

/** A key for one flight. The vehicle's own key must never vouch for a simulated one. */
export function demoKey(): KeyObject {
  return generateKeyPairSync('ed25519').privateKey;
}
