// Says so when the vehicle is where it should not be, whoever or whatever took it there.
import type { Trespass } from '../../schema/views.js';
import { hundredths } from '../flows/situation.js';
import { agentNamed, executingFlow } from '../flows/table.js';
import { breachesAt } from '../limits/airspace.js';
import { navigationState } from '../limits/navigation.js';
import { SITE_ALONE, withSite } from '../limits/terms.js';
import { notify, tellOperators } from '../output/notices.js';
import type { Flight } from '../step.js';

/** A vehicle that hovers on an edge must not be announced again and again. */
const ENTRY_M = 0.5;

const isSame = (a: Pick<Trespass, 'rule' | 'zone'>, b: typeof a) => a.rule === b.rule && a.zone === b.zone;

const areaWords = ({ rule, zone }: Trespass) =>
  zone === null ? (rule === 'inclusion_fence' ? 'the fence' : 'the distance limit') : `the zone "${zone}"`;

/** Call each cycle, after `watchPlace`. A contract's areas count while its agent is the last to have flown. */
export function watchTrespasses(flight: Flight): void {
  const { state, vehicle, timeNs } = flight;
  const { status } = state;
  status.flyerId = executingFlow(flight)?.flow.agent_id ?? status.flyerId;
  const { fix, flyerId, trespasses: before } = status;
  const { site } = state.flowTable;
  const contract = flyerId === undefined ? undefined : agentNamed(flight, flyerId)?.entry.contract;
  const home = navigationState(flight)?.home ?? vehicle.home;
  if (!home || !fix) return;

  const breaches = breachesAt(withSite(contract ?? SITE_ALONE, site), home, fix.nedM);
  status.trespasses = breaches.flatMap(({ rule, zone, depthM }) => {
    const known = before.find((each) => isSame(each, { rule, zone }));
    if (!known && !(vehicle.armed && depthM > ENTRY_M)) return [];
    return { rule, zone, depth_m: hundredths(depthM), since_ns: known?.since_ns ?? timeNs };
  });

  const doubt = fix.isTrusted ? '' : '; that is by a position which is not trusted';
  for (const entered of status.trespasses.filter((now) => !before.some((each) => isSame(each, now)))) {
    const [code, verb] = entered.zone === null ? ['fence_left', 'outside'] : ['zone_entered', 'inside'];
    tellOperators(flight, 'critical', code, `${verb} ${areaWords(entered)}${doubt}`);
  }
  for (const ended of before.filter((then) => !status.trespasses.some((each) => isSame(each, then)))) {
    const [code, verb] = ended.zone === null ? ['fence_regained', 'outside'] : ['zone_left', 'inside'];
    notify(flight, 'info', code, `no longer ${verb} ${areaWords(ended)}`);
  }
}
