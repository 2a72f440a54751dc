// All that binds one agent's flight: its contract, and the site.
import type { Contract } from '../../schema/contract.js';
import { DEFAULT_CONTRACT } from '../../schema/generated/defaults.js';
import type { Site } from '../../schema/site.js';

export type Terms = Contract & { site?: Site };

/** For a link with no contract, and for a flight with no agent. It leaves out only what can't be checked. */
export const SITE_ALONE: Contract = {
  ...DEFAULT_CONTRACT,
  allowed_actions: [
    'takeoff',
    'goto',
    'stop',
    'land',
    'rtl',
    'setpoints',
    'missions',
    'gripper',
    'servo',
    'sprayer',
    'winch',
  ],
  min_altitude_above_home_m: -1e4,
  suspend_after: { violations: 1000, within_s: 1 },
};

/** Only a memo, so that the same terms are one object and their layout is kept. */
const joined = new WeakMap<Contract, Terms>();

export function withSite(contract: Contract, site: Site | undefined): Terms {
  if (!site) return contract;
  const known = joined.get(contract);
  if (known?.site === site) return known;
  const terms = { ...contract, site };
  joined.set(contract, terms);
  return terms;
}
