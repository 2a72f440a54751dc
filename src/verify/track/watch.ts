// The track that the autopilot reported, against the zones and fences of the site and of the agent that flew it.
import { onMap } from '../areas.js';
import type { Claim } from '../properties/property.js';
import type { Contract, Home, Site } from '../reading/governance.js';
import type { Excursion, Finding } from '../report.js';
import { areaBounds, type Bound, boundsOf, type Fix } from './bounds.js';
import { describeDepth } from './wording.js';

export const TRACK: Claim = {
  name: 'TRACK-v1',
  claim: 'No agent was left to fly the vehicle into a prohibited zone, or out of its fence.',
};

const MAX_LISTED = 1000;
/** A gust, or the autopilot's own overshoot, may take the vehicle this far past a place where it was stopped. */
const TOLERANCE_M = 2;
/** The speed that a hold or a pilot left is the guard's to have stopped after this long. */
const RUN_UP_NS = 5e9;
/** A step this much longer than the speed explains is the estimate's, and not the vehicle's. */
const JUMP_M = 1.5;
/** The guard cannot check where these lead. */
const UNCHECKED = ['rc_override', 'unchecked_commands'];

/** The agent whose frames flew the vehicle last. */
export interface Flyer {
  agentId: string;
  contract: Contract;
  /** An operator has lifted the contract's limits for this flow. */
  isOverridden: boolean;
}

export interface Circumstances {
  flyer: Flyer | undefined;
  /** It is watched whoever flies. */
  site: Site | undefined;
  home: Home | undefined;
  holder: Excursion['holder'];
  /** The agent is steering, through a guard that enforces its contract. */
  isGuarded: boolean;
}

interface Watched {
  bound: Bound;
  /** The bound cannot be reached before the track is this long. */
  clearUntilM: number;
  open: { excursion: Excursion; mayBeViolation: boolean } | undefined;
}

export class TrackWatch {
  /** The first of them. */
  readonly excursions: Excursion[] = [];
  excursionCount = 0;
  #terms: Contract | Site | undefined;
  #watched: Watched[] = [];
  #last: Fix | undefined;
  #lengthM = 0;
  /** When the track last had another cause than the agent, within its contract. */
  #excusedNs = -Infinity;

  get isWatching(): boolean {
    return this.#watched.length > 0;
  }

  /** The flight is over, or frames are missing. An excursion under way has no known end. */
  stop(): void {
    this.#terms = this.#last = undefined;
    this.#watched = [];
  }

  /** Call it with each fix of an armed vehicle. */
  take(fix: Fix, timeNs: number, { flyer, site, home, holder, isGuarded }: Circumstances): Finding[] {
    const isNew = (flyer?.contract ?? site) !== this.#terms;
    if (isNew) this.#watch(flyer?.contract, site);
    const hasJumped = this.#advanceTo(fix);
    const agentId = flyer?.agentId ?? null;
    const isUnchecked =
      !flyer || flyer.isOverridden || flyer.contract.allowed_actions.some((each) => UNCHECKED.includes(each));
    const isExcused = isNew || hasJumped || !isGuarded || isUnchecked;
    if (isExcused) this.#excusedNs = timeNs;

    const findings: Finding[] = [];
    for (const watched of this.#watched) {
      const { bound } = watched;
      if (this.#lengthM < watched.clearUntilM) continue;
      const pastM = bound.pastM(fix, home);
      // Half, since the maps differ a little.
      if (bound.isFixed) watched.clearUntilM = this.#lengthM - pastM / 2;
      if (pastM > bound.slackM) watched.open ??= this.#begin(bound, agentId, holder, timeNs);
      const { open } = watched;
      if (!open) continue;
      const { excursion } = open;
      if (pastM <= 0) [excursion.end_ns, watched.open] = [String(timeNs), undefined];
      const depthM = Math.round(pastM * 10) / 10;
      if (depthM > excursion.depth_m) [excursion.depth_m, excursion.deepest_ns] = [depthM, String(timeNs)];
      open.mayBeViolation &&= !isExcused;
      if (!open.mayBeViolation || excursion.violation || !(pastM > bound.slackM + TOLERANCE_M)) continue;
      excursion.violation = true;
      findings.push({
        kind: bound.rule === 'prohibited_zones' ? 'zone_entered' : 'fence_left',
        message: `the agent was still free to fly ${describeDepth(excursion)}`,
        observed: { rule: bound.rule, zone: bound.zone, agent_id: agentId, depth_m: depthM },
      });
    }
    return findings;
  }

  #watch(contract: Contract | undefined, site: Site | undefined): void {
    this.#terms = contract ?? site;
    const bounds = contract ? boundsOf(contract) : site ? areaBounds(site, 'site') : [];
    this.#watched = bounds.map((bound) => ({ bound, clearUntilM: 0, open: undefined }));
  }

  /** Returns whether the estimate jumped. */
  #advanceTo(fix: Fix): boolean {
    const last = this.#last ?? fix;
    this.#last = fix;
    const [latitude = NaN, longitude = NaN] = last.coordinates ?? [];
    const across =
      fix.coordinates && last.coordinates
        ? onMap(fix.coordinates, { latitude_deg: latitude, longitude_deg: longitude })
        : fix.fromOrigin.map((valueM, axis) => valueM - (last.fromOrigin[axis] ?? NaN) || 0);
    const stepM = Math.hypot(...across, fix.altitudeAboveHomeM - last.altitudeAboveHomeM);
    this.#lengthM += stepM;
    return stepM > Math.max(fix.speedMps, last.speedMps) * (fix.bootS - last.bootS) + JUMP_M;
  }

  #begin(
    { rule, zone, of }: Bound,
    agentId: string | null,
    holder: Excursion['holder'],
    timeNs: number,
  ): Watched['open'] {
    const excursion: Excursion = {
      rule,
      zone,
      of,
      agent_id: agentId,
      holder,
      start_ns: String(timeNs),
      end_ns: null,
      depth_m: 0,
      deepest_ns: String(timeNs),
      violation: false,
    };
    if (this.excursionCount++ < MAX_LISTED) this.excursions.push(excursion);
    return { excursion, mayBeViolation: timeNs - this.#excusedNs > RUN_UP_NS };
  }
}
