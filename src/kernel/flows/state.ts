// What the kernel remembers of agents and their open flows, as plain data.
import type { Coordinates } from '../../geometry/place.js';
import type { Vector3 } from '../../geometry/vector.js';
import type { Contract } from '../../schema/contract.js';
import type { Flow, Photo } from '../../schema/flow.js';
import type { Site } from '../../schema/site.js';
import type { Agent } from '../governance/agent.js';
import type { Home } from '../limits/boundaries.js';
import type { Misplaced } from '../limits/misplaced.js';
import type { Complaints } from '../vehicle/arming.js';
import { type Drain, newDrain } from './drain.js';
import type { Plan } from './places.js';
import type { Track } from './track.js';

export type Stage =
  | 'enter'
  | 'arm'
  | 'lift'
  | 'brake'
  | 'follow'
  | 'look'
  | 'photos'
  | 'park'
  | 'land'
  | 'return'
  | 'touch_down'
  | 'disarm';

export interface Run {
  /** The first is under way. */
  stages: Stage[];
  /** Of this stage. */
  sinceS: number;
  askedS: number;
  /** What the targets are measured from. The autopilot moves its home when it arms. */
  home: Home | undefined;
  track: Track | undefined;
  /** What is commanded. Undefined leaves it to the autopilot. */
  headingRad?: number;
  /** While the autopilot is asked to arm. */
  complaints?: Complaints;
}

export interface Tally {
  startS: number;
  lastFrameS: number;
  framesSent: number;
  framesRefused: number;
  maxSpeedMps: number;
  photos: Photo[];
  photosAsked: number;
  /** Before an override. */
  photosMissed: number;
  firstShotS?: number;
  /** The camera's number for the last photo, which it may report twice. */
  lastImage?: number;
  gimbalPitchDeg?: number;
}

export type ContractedAgent = Agent<Contract>;

export interface OpenFlow {
  flow: Flow;
  plan: Plan;
  /** While it waits: how far the vehicle was still to coast, and whether it would then hover. */
  wait: { coastM: number; hovering: boolean } | undefined;
  /** While it executes. */
  tally: Tally | undefined;
  /** While the guard flies it. A link's flow is flown by its agent. */
  run: Run | undefined;
}

export interface BatteryWatch {
  drain: Drain;
  /** `targetsNedM` is undefined where there is no way. The time is until it has landed. */
  way: { atS: number; fromNedM: Vector3; targetsNedM: Vector3[] | undefined; durationS: number } | undefined;
  /** Since when it has been at the minimum, at what the way home needs, and under the least that could reach home. */
  sinceS: { minimum?: number; needed?: number; least?: number };
  /** Of the guard's own flows. After one it lands beside the zones, and after two where it is. */
  failures: number;
  unknown: { sinceS: number; isTold: boolean } | undefined;
}

export const newBatteryWatch = (): BatteryWatch => ({
  drain: newDrain(),
  way: undefined,
  sinceS: {},
  failures: 0,
  unknown: undefined,
});

export interface FlowTable {
  runId: string;
  /** How many DFIDs the guard has made. */
  serial: number;
  agents: ContractedAgent[];
  /** Those of them that are only links, which the site binds for want of a contract. */
  siteBound: string[];
  /** The agents that were once registered. Their links move nothing. */
  removed: string[];
  /** Those that left in this flight. The battery's return still keeps to their terms. */
  departed: ContractedAgent[];
  site: Site | undefined;
  /** `home` is where they were judged from. */
  areas: { home: Coordinates | undefined; misplaced: Misplaced[] };
  /** At most one is executing. */
  open: OpenFlow[];
  interruptions: number;
  proceeding: boolean;
  /** The agent that flew last, until its silence has been answered. */
  lastFlyer: { agentId: string; heardS: number } | undefined;
  /** The agent or the link that last flew the vehicle somewhere, in this flight. */
  flownBy: string | undefined;
  /** The one that last did anything but stop it, such as a look. */
  actedBy: string | undefined;
  /** The agents whose stop bars the others. */
  stoppedBy: string[];
  unfinished: { agentId: string; job: string; plan: Plan; home: Home }[];
  battery: BatteryWatch;
  /** The autopilot has reported a battery level since the guard started. */
  hasGauge: boolean;
  /** Of this flight, or on the ground of the last. */
  photos: Photo[];
  /** Numbers the commands to a camera, which ignores one that it has had. */
  shots: number;
  wasArmed: boolean;
  /** Whether the autopilot's own Return would break the site, from where the vehicle last was. */
  returnIsBarred: boolean;
  /** Each link's runs of refused frames, one for each kind of reason. */
  refusals: { link: string; kind: string; dfid: string; lastS: number }[];
  /** When a link with no contract last moved the vehicle. */
  unboundMotionS: number;
}

export function newFlowTable(): FlowTable {
  return {
    runId: 'run',
    serial: 0,
    agents: [],
    siteBound: [],
    removed: [],
    departed: [],
    site: undefined,
    areas: { home: undefined, misplaced: [] },
    open: [],
    interruptions: 0,
    proceeding: false,
    lastFlyer: undefined,
    flownBy: undefined,
    actedBy: undefined,
    stoppedBy: [],
    unfinished: [],
    battery: newBatteryWatch(),
    hasGauge: false,
    photos: [],
    shots: 0,
    wasArmed: false,
    returnIsBarred: false,
    refusals: [],
    unboundMotionS: -Infinity,
  };
}
