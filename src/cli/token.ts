import {
  issueToken,
  operatorName,
  revokeToken,
  storedTokens,
  tokenId,
  type Holder,
} from '../service/ledger/tokens.js';
import { UsageError } from '../schema/usage-error.js';
import { printJson, printTable, withLedger, type LedgerFlags } from './ledger-command.js';

export interface TokenFlags extends LedgerFlags {
  agent?: string;
  operator?: string;
  list?: boolean;
  revoke?: string;
}

/** `baudguard token`. It takes effect on a running guard at once. */
export function runToken(flags: TokenFlags): void {
  const { agent, operator, list, revoke } = flags;
  if ([agent, operator, list, revoke].filter((flag) => flag !== undefined).length !== 1) {
    throw new UsageError('give one of --agent ID, --operator NAME, --list and --revoke ID');
  }
  if (agent !== undefined) issue({ role: 'agent', name: agent }, flags);
  else if (operator !== undefined) issue({ role: 'operator', name: operatorName(operator) }, flags);
  else if (revoke === undefined) listTokens(flags);
  else {
    const token = withLedger(flags, 'change', (database) => revokeToken(database, revoke.trim()));
    printTable([[`revoked ${tokenId(token)}, a token of the ${token.role} ${token.name}`]]);
  }
}

function issue(holder: Holder, flags: LedgerFlags): void {
  const use = holder.role === 'operator' ? 'create' : 'change';
  process.stdout.write(`${withLedger(flags, use, (database) => issueToken(database, holder))}\n`);
}

function listTokens(flags: LedgerFlags): void {
  const tokens = withLedger(flags, 'read', storedTokens).map((token) => {
    const { role, name, created_at } = token;
    return { id: tokenId(token), role, name, created_at };
  });
  if (flags.json) printJson(tokens);
  else printTable([['ID', 'ROLE', 'NAME', 'CREATED'], ...tokens.map((token) => Object.values(token))]);
}
