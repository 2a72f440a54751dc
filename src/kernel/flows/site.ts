// The site in force, and the areas that lie where they can't be meant.
import { apartM } from '../../geometry/place.js';
import type { RegisteredAgent } from '../../schema/contract.js';
import type { Reason } from '../../schema/flow.js';
import { reason } from '../governance/reason.js';
import { isOnGlobe } from '../limits/boundaries.js';
import { misplacedAreas } from '../limits/misplaced.js';
import { navigationState } from '../limits/navigation.js';
import { SITE_ALONE } from '../limits/terms.js';
import { announce, notify } from '../output/notices.js';
import { flightOf, type Step } from '../step.js';

/** A vehicle that was carried this far is somewhere else. */
const ELSEWHERE_M = 1000;
/** A site of a thousand far zones must not flood a radio. The status has them all. */
const MAX_TOLD = 10;

/** Whether a link that has no contract may fly at all. Once an agent has been registered, few may. */
export function mayFlyUnbound(
  { config }: Step,
  link: string,
  registered: number,
  removed: readonly string[],
): boolean {
  const isUngoverned = registered + removed.length === 0;
  return !removed.includes(link) && (isUngoverned || config.agents_without_contract.includes(link));
}

/** The site binds a link with no contract too, as an agent whose contract adds nothing to it. */
export function boundBySite(link: string): RegisteredAgent {
  return {
    ...{ agent_id: link, version: 'site', created_by: 'baudguard', created_at: 'with the site' },
    ...{
      mission: 'It has no contract, and keeps to the site.',
      mission_context_hash: '',
      contract: SITE_ALONE,
    },
    ...{ tokens: null, suspension: null, revision: 0 },
  };
}

/** Call each cycle, and when the contracts or the site have changed. */
export function reviewAreas(step: Step): void {
  const { flowTable } = step.state;
  const flight = flightOf(step);
  const home = flight && navigationState(flight)?.home;
  if (!home || !isOnGlobe(home)) return;
  const { areas, site, agents } = flowTable;
  const isSameHome =
    areas.home?.latitudeDeg === home.latitudeDeg && areas.home.longitudeDeg === home.longitudeDeg;
  if (isSameHome || (areas.home && apartM(areas.home, home) < ELSEWHERE_M)) return;
  const misplaced = [
    ...(site ? misplacedAreas(site, undefined, home) : []),
    ...agents.flatMap(({ entry }) => misplacedAreas(entry.contract, entry.agent_id, home)),
  ].toSorted((a, b) => Number(b.isSwapped) - Number(a.isSwapped));
  const told = new Set(areas.misplaced.map(({ message }) => message));
  const news = misplaced.filter(({ message }) => !told.has(message));
  for (const { isSwapped, message } of news.slice(0, MAX_TOLD)) {
    if (isSwapped)
      announce(step, 'critical', 'area_swapped', `${message}; no new work flies until it is corrected`);
    else announce(step, 'warning', 'area_far', message);
  }
  if (news.length > MAX_TOLD)
    notify(step, 'warning', 'area_far', `${news.length - MAX_TOLD} more areas are far from the vehicle`);
  flowTable.areas = { home: { latitudeDeg: home.latitudeDeg, longitudeDeg: home.longitudeDeg }, misplaced };
}

export const misplacedFor = ({ state }: Step, agentId: string) =>
  state.flowTable.areas.misplaced.filter((each) => (each.agentId ?? agentId) === agentId);

/** A zone whose coordinates are swapped leaves the real one unguarded. */
export function swapBar(step: Step, agentId: string): Reason | undefined {
  const swapped = misplacedFor(step, agentId).find(({ isSwapped }) => isSwapped);
  const remedy = 'an operator must correct it; YAML takes [latitude, longitude], and GeoJSON the reverse';
  return swapped && reason('area_misplaced', swapped.message, remedy);
}
