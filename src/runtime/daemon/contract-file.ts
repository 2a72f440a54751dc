import { offsetNedM } from '../../geometry/place.js';
import { isSimplePolygon } from '../../geometry/region.js';
import { contractFileSchema, type AgentEntry, type Area } from '../../schema/contract.js';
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
  return (await readYamlFile(file, kind, ({ agents }) => repeatedAgent(agents) ?? tangledArea(agents)))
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

/** A field's corners in the wrong order make a bow tie, which leaves half of the field out. */
function tangledArea(agents: AgentEntry[]): Problem | undefined {
  const areas = agents.flatMap(({ contract }, index) => {
    const at = (area: Area | undefined, ...path: PropertyKey[]) => ({
      area,
      path: ['agents', index, 'contract', ...path, 'polygon'],
    });
    const zones = contract.prohibited_zones.map((zone, each) => at(zone, 'prohibited_zones', each));
    return [at(contract.inclusion_fence, 'inclusion_fence'), ...zones];
  });
  const tangled = areas.find(({ area }) => {
    const corners = (area?.polygon ?? []).map(([latitudeDeg, longitudeDeg]) => ({
      latitudeDeg,
      longitudeDeg,
    }));
    const [first] = corners;
    return first && !isSimplePolygon(corners.map((corner) => offsetNedM(first, corner)));
  });
  const message =
    'this polygon crosses itself or encloses nothing; list its corners in order around the area';
  return tangled && { path: tangled.path, message };
}
