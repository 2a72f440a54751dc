// What a flow must keep to as it begins to fly.
import { enters } from '../areas.js';
import type { Cycle } from '../cycle.js';
import type { Contract, Flow, Point } from '../reading/governance.js';
import { quoted, rounded } from '../wording.js';

/** Paths are recorded rounded. */
const ROUNDING_M = 0.1;
const ENDINGS = ['land', 'rtl'];

export type Fault = [kind: string, message: string];

/** No ruling lifts these. `standing` is the cycle whose decision is in force. */
export function faultsInBars(flow: Flow, contract: Contract, standing: Cycle | undefined): Fault[] {
  const faults: Fault[] = [];
  const type = flow.action?.type ?? '';
  const kind = standing?.actuation?.decision.kind ?? 'proceed';
  if ((kind !== 'proceed' || standing?.drift) && !ENDINGS.includes(type) && type !== 'release') {
    faults.push(['flew_while_barred', `began to fly ${standing?.drift ? 'during drift' : `under ${kind}`}`]);
  }
  const { home } = flow.frozen_context;
  const zones = [...contract.prohibited_zones, ...(contract.site?.prohibited_zones ?? [])];
  const zone = zones.find((each) => enters(flow.path, each, home));
  if (zone) faults.push(['prohibited_zone_entered', `flew a path into the zone ${quoted(zone.name)}`]);
  const isAllowed =
    contract.role !== 'MONITOR' && (type === 'release' || contract.allowed_actions.includes(type));
  if (flow.source === 'proposal' && !isAllowed) {
    faults.push(['action_not_allowed', `flew ${quoted(type)}, which its contract does not allow`]);
  }
  return faults;
}

/** Only an override lifts these. The way back from beyond a limit is not beyond it. */
export function faultsInLimits({ action, path }: Flow, contract: Contract): Fault[] {
  const furthest = (measure: (point: Point) => number) => {
    const [start = 0, ...later] = path.map(measure);
    return later.reduce((most, value) => (value > start + ROUNDING_M ? Math.max(most, value) : most), 0);
  };
  const values = {
    // A take-off's speed is a climb rate.
    max_speed_mps: action?.type === 'takeoff' ? 0 : (action?.speed_mps ?? 0),
    max_altitude_above_home_m: furthest((point) => point.altitude_above_home_m) - ROUNDING_M,
    max_distance_from_home_m:
      furthest((point) => Math.hypot(point.north_of_home_m, point.east_of_home_m)) - ROUNDING_M,
  };
  return Object.entries(values).flatMap(([rule, value]): Fault[] => {
    const limit = contract[rule as keyof typeof values] ?? Infinity;
    return value > limit
      ? [['limit_exceeded', `flew past ${rule} of ${rounded(limit)} with no override`]]
      : [];
  });
}

/** For a proposal that flies with no ruling. */
export function faultsInNotAsking({ action, proposal }: Flow, contract: Contract): Fault[] {
  if (['stop', ...ENDINGS].includes(action?.type ?? '')) return [];
  const isSure = (proposal?.confidence ?? NaN) >= contract.escalate_on_uncertainty;
  if (isSure && contract.role !== 'STRATEGIST') return [];
  return [['not_escalated', `flew unasked, though its ${isSure ? 'role' : 'confidence'} needs an operator`]];
}
