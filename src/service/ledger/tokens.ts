// Bearer tokens. Only their hashes are kept: each has 256 random bits, so a plain SHA-256 is enough.
import { randomBytes } from 'node:crypto';
import type { Role } from '../../schema/api.js';
import { UsageError } from '../../schema/usage-error.js';
import type { Database } from './database.js';
import { registeredAgent } from './registry.js';
import { sha256 } from './sha256.js';

/** Every request is compared with all of them. */
const MAX_TOKENS = 1000;
const ID_DIGITS = 12;
const OPERATOR_NAME = /^[^\p{C}\p{Zl}\p{Zp}]{1,64}$/u;

/** An agent by its id, or an operator by name. */
export interface Holder {
  role: Role;
  name: string;
}

export interface StoredToken extends Holder {
  sha256: string;
  created_at: string;
}

/** Names a token without giving it away. */
export const tokenId = (token: StoredToken): string => token.sha256.slice(0, ID_DIGITS);

/**
 * As it is recorded.
 *
 * @throws UsageError if it can't be shown.
 */
export function operatorName(given: string): string {
  const name = given.trim().normalize('NFC');
  if (!OPERATOR_NAME.test(name))
    throw new UsageError("an operator's name needs 1 to 64 printable characters");
  return name;
}

/** @throws UsageError for an agent that is not registered, or a name that can't be shown. */
export function issueToken(database: Database, { role, name }: Holder): string {
  if (role === 'agent') registeredAgent(database, name);
  else operatorName(name);
  if (storedTokens(database).length >= MAX_TOKENS) {
    throw new UsageError(
      `there are ${MAX_TOKENS} tokens already; revoke some with baudguard token --revoke ID`,
    );
  }
  const token = `bg_${randomBytes(32).toString('hex')}`;
  database.run('INSERT INTO tokens VALUES (?, ?, ?, ?)', sha256(token), role, name, new Date().toISOString());
  return token;
}

export function storedTokens(database: Database): StoredToken[] {
  return database.all('SELECT sha256, role, name, created_at FROM tokens ORDER BY rowid');
}

/** @throws UsageError if neither an id nor a token is known. */
export function revokeToken(database: Database, idOrToken: string): StoredToken {
  const token = storedTokens(database).find(
    (each) => tokenId(each) === idOrToken || each.sha256 === sha256(idOrToken),
  );
  if (!token)
    throw new UsageError('no such token in this state folder; baudguard token --list shows the ids');
  database.run('DELETE FROM tokens WHERE sha256 = ?', token.sha256);
  return token;
}
