import { contractFileSchema, type AgentEntry } from '../../schema/contract.js';
import { tangledArea } from './tangled-area.js';
import { readYamlFile } from './yaml-file.js';
import type { Problem } from './yaml-problem.js';

/** @throws UsageError, as `file:line: what is wrong`. */
export async function readContractFile(file: string): Promise<AgentEntry[]> {
  const kind = {
    noun: 'contract file',
    schema: contractFileSchema,
    reference: 'docs/contracts.md',
    ifEmpty: 'start from config/contracts/survey.yaml',
    textKeys: ['agent_id', 'version', 'created_by', 'created_at', 'name'],
  };
  return (await readYamlFile(file, kind, ({ agents }) => repeatedAgent(agents) ?? tangledContract(agents)))
    .agents;
}

function repeatedAgent(agents: AgentEntry[]): Problem | undefined {
  const ids = agents.map((agent) => agent.agent_id);
  const index = ids.findIndex((id, each) => ids.indexOf(id) < each);
  if (index < 0) return undefined;
  return {
    path: ['agents', index, 'agent_id'],
    message: `${ids[index] ?? ''} is in this file twice; keep one`,
  };
}

function tangledContract(agents: AgentEntry[]): Problem | undefined {
  return agents.flatMap(({ contract }, index) => {
    const problem = tangledArea(contract);
    return problem ? { ...problem, path: ['agents', index, 'contract', ...problem.path] } : [];
  })[0];
}
