// `baudguard agents`. Each command takes effect on a running guard at once.
import { stringify } from 'yaml';
import { readContractFile } from '../runtime/daemon/contract-file.js';
import {
  register,
  registeredAgent,
  registeredAgents,
  removeAgent,
  setSuspension,
  versionsOf,
} from '../service/ledger/registry.js';
import { MAX_AGENTS } from '../schema/contract.js';
import { UsageError } from '../schema/usage-error.js';
import { printJson, printTable, withLedger, type LedgerFlags } from './ledger-command.js';

const REGISTRATIONS = {
  new: 'registered',
  again: 'was registered already',
  back: 'is the current version again',
};

/** All the agents of the file are registered, or none. */
export async function registerAgents(file: string, flags: LedgerFlags): Promise<void> {
  const entries = await readContractFile(file);
  const rows = withLedger(flags, 'create', (database) => {
    const outcomes = entries.map((entry) => REGISTRATIONS[register(database, entry)]);
    if (registeredAgents(database).length > MAX_AGENTS) {
      throw new UsageError(`a vehicle can have at most ${MAX_AGENTS} agents`);
    }
    return entries.map(({ agent_id, version }, index) => [
      `${agent_id} ${version} ${outcomes[index] ?? ''}; mission_context_hash ${registeredAgent(database, agent_id).mission_context_hash}`,
    ]);
  });
  printTable(rows);
}

export function listAgents(flags: LedgerFlags): void {
  const agents = withLedger(flags, 'read', registeredAgents);
  if (flags.json) {
    printJson(agents);
    return;
  }
  printTable([
    ['AGENT', 'VERSION', 'ROLE', 'STANDING'],
    ...agents.map(({ agent_id, version, contract, suspension }) => [
      agent_id,
      version,
      contract.role,
      suspension === null ? 'active' : `suspended: ${suspension}`,
    ]),
  ]);
}

export function showAgent(agentId: string, flags: LedgerFlags): void {
  const agent = withLedger(flags, 'read', (database) => ({
    ...registeredAgent(database, agentId),
    versions: versionsOf(database, agentId).map(({ version }) => version),
  }));
  if (flags.json) printJson(agent);
  else
    printTable(
      stringify(agent)
        .trimEnd()
        .split('\n')
        .map((line) => [line]),
    );
}

export function suspendAgent(agentId: string, flags: LedgerFlags & { reason?: string }): void {
  changeSuspension(agentId, flags.reason?.trim().slice(0, 200) || 'suspended from the command line', flags);
}

export function restoreAgent(agentId: string, flags: LedgerFlags): void {
  changeSuspension(agentId, null, flags);
}

export function unregisterAgent(agentId: string, flags: LedgerFlags): void {
  withLedger(flags, 'change', (database) => removeAgent(database, agentId));
  printTable([[`${agentId} is removed; its tokens are revoked, and its link moves nothing`]]);
}

function changeSuspension(agentId: string, reason: string | null, flags: LedgerFlags): void {
  withLedger(flags, 'change', (database) =>
    setSuspension(database, registeredAgent(database, agentId).agent_id, reason),
  );
  printTable([[`${agentId} is ${reason === null ? 'restored' : 'suspended'}`]]);
}
