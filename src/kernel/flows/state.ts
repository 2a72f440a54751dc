// What the kernel remembers of agents and their open flows, as plain data.
import type { Coordinates } from '../../geometry/place.js';
import type { Vector3 } from '../../geometry/vector.js';
import type { Contract } from '../../schema/contract.js';
import type { Flow } from '../../schema/flow.js';
import type { Agent } from '../governance/agent.js';
import type { Leg } from './leg.js';

export type Stage =
  'enter' | 'arm' | 'lift' | 'brake' | 'follow' | 'park' | 'land' | 'return' | 'touch_down' | 'disarm';

export interface Run {
  /** The first is under way. */
  stages: Stage[];
  /** Of this stage. */
  sinceS: number;
  askedS: number;
  /** What the targets are measured from. The autopilot moves its home when it arms. */
  home: Coordinates | undefined;
  leg: Leg | undefined;
}

export interface Tally {
  startS: number;
  lastFrameS: number;
  framesSent: number;
  framesRefused: number;
  maxSpeedMps: number;
}

export type ContractedAgent = Agent<Contract>;

export interface OpenFlow {
  flow: Flow;
  /** The places still to be reached, from home. */
  targetsNedM: Vector3[];
  /** While it waits: how far the vehicle was still to coast, and whether it would then hover. */
  wait: { coastM: number; hovering: boolean } | undefined;
  /** While it executes. */
  tally: Tally | undefined;
  /** While the guard flies it. A link's flow is flown by its agent. */
  run: Run | undefined;
}

export interface FlowTable {
  runId: string;
  /** How many DFIDs the guard has made. */
  serial: number;
  agents: ContractedAgent[];
  /** At most one is executing. */
  open: OpenFlow[];
  interruptions: number;
  proceeding: boolean;
  /** The agent that flew last, until its silence has been answered. */
  lastFlyer: { agentId: string; heardS: number } | undefined;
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
    open: [],
    interruptions: 0,
    proceeding: false,
    lastFlyer: undefined,
    refusals: [],
    unboundMotionS: -Infinity,
  };
}
