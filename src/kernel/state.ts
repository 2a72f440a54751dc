// Everything that the kernel remembers, as plain data, so that a log file can begin with it.
// Times ending in `S` are the kernel's; -Infinity is "never".
import { type Detector, newDetector } from './detection/detector.js';
import type { Version } from './mavlink/frame.js';
import type { DecisionKind, Level } from '../schema/records.js';
import type { VehicleState } from './vehicle/state.js';
import type { PersistedState } from '../schema/host.js';
import { newRawMemory, type RawMemory } from './contracts/memory.js';
import type { PendingEnding, TrackedOrder } from './control/pending.js';
import { type FlowTable, newFlowTable } from './flows/state.js';
import type { AttitudeHold, GpsSwitch, GroundPressure, PositionDoubt } from './hold/state.js';
import { newReckoning, type Reckoning } from './reckoning/reckoning.js';
import { newStatusMemory, type StatusMemory } from './status/state.js';
import { newSupervisor, type Supervisor } from './supervisor/supervisor.js';
import { newSideWatch, newUpkeep, type SideWatch, type Upkeep } from './upkeep/state.js';
import { newSteering, type Steering } from './upkeep/steering.js';

export type PendingRestart = PersistedState & { atS: number };

export interface GuardState {
  cycles: number;
  lastCycleNs: number;
  nextCycleNs: number;
  /** The last cycle's conclusions, which the gate enforces until the next. */
  level: Level;
  positionTrusted: boolean;
  decision: DecisionKind;
  /** For the operator: why the raw level is what it is, and each channel's latest score. */
  levelReason: string;
  scores: Record<string, number>;
  status: StatusMemory;

  vehicle: VehicleState | undefined;
  foundS: number;
  /** Why the agent must wait. Once undefined it stays so, until the autopilot restarts. */
  notReady: string | undefined;
  readyS: number;
  upkeep: Upkeep;
  detector: Detector;
  /** Over a recorded flight: whether it has had a position or needed one, or is flown by hand without. */
  observedPosition?: 'not_yet' | 'by_hand' | 'needed';
  /** Over a recorded flight: how far apart its logger may leave two fixes. */
  loggedGpsStepS?: number;
  reckoning: Reckoning;
  /** When the IMU's last sample was true. */
  imuS: number;
  positionDoubt?: PositionDoubt;
  groundPressure: GroundPressure;
  /** What the agent last flew by was a place, and not a velocity or an attitude. */
  steersByPlace: boolean;

  /** Only control/tell.ts changes it. */
  supervisor: Supervisor;
  /** When an agent last sent a setpoint, passed or not. */
  agentSetpointS: number;
  /** When an agent last held the throttle stick. */
  agentSticksS: number;
  /** The last channels that the autopilot reported, of a receiver or of overrides. */
  pulsesUs: readonly number[];
  /** Those at a Resume that came before the guard could tell switches from them. */
  resumedPulsesUs?: readonly number[];
  /** The link of the agent that asked for the landing under way. */
  ownLanding: { link: string; askedS: number } | undefined;
  /** ArduCopter ignores every setpoint while Guided is paused. */
  paused: boolean;
  attitudeHold: AttitudeHold | undefined;
  /** How many more of the guard's setpoints the autopilot is prompted to act on. */
  promptsLeft: number;
  pendingEnding: PendingEnding | undefined;
  /** Outlasts a latch, a takeover and a restart of the autopilot, until the GPS is on again. */
  gpsSwitch?: GpsSwitch;
  orders: TrackedOrder[];
  flowTable: FlowTable;
  raw: RawMemory;

  /** What the last run left, until the guard is ready to judge it. */
  persisted: PendingRestart | undefined;
  /** The vehicle that the last run guarded, until it is heard, and when another was first heard in its place. */
  awaited?: { systemId: number; otherHeardS?: number };
  /** What this run could not read or open, such as its ledger. */
  startLacks?: string;
  stopping: boolean;
  /** A cycle has thrown, and no other may run. */
  failed: boolean;
  steering: Steering;
  sideWatch: SideWatch;

  /** By link: the MAVLink version last heard there, and the sequence number of our next frame. */
  links: Partial<Record<string, { version: Version; sequence: number }>>;
  routing: {
    /** By link: the components heard there, each as 256 times its system id plus its own. */
    components: Partial<Record<string, number[]>>;
    /** The frames of agents that went to operators lately. */
    relayed: { fingerprint: string; atS: number }[];
    /** When another vehicle last beat on the autopilot's link. */
    neighbourS: number;
    /** Until when the autopilot may send a file with its keys, which an operator has opened. */
    secretFileUntilS: number;
  };
  /** When each rate-limited message last went out. Its keys come from closed sets. */
  toldS: Partial<Record<string, number>>;
}

export function initialState(): GuardState {
  return {
    cycles: 0,
    lastCycleNs: -1,
    nextCycleNs: 0,
    level: 'unknown',
    positionTrusted: false,
    decision: 'abstain_uncertain',
    levelReason: 'starting',
    scores: {},
    status: newStatusMemory(),
    vehicle: undefined,
    foundS: -Infinity,
    notReady: 'starting',
    readyS: -Infinity,
    upkeep: newUpkeep(),
    detector: newDetector(),
    reckoning: newReckoning(),
    imuS: -Infinity,
    groundPressure: { hpa: NaN, next: undefined },
    steersByPlace: true,
    supervisor: newSupervisor(0),
    agentSticksS: -Infinity,
    agentSetpointS: -Infinity,
    pulsesUs: [],
    ownLanding: undefined,
    paused: false,
    attitudeHold: undefined,
    promptsLeft: 0,
    pendingEnding: undefined,
    orders: [],
    flowTable: newFlowTable(),
    raw: newRawMemory(),
    persisted: undefined,
    stopping: false,
    failed: false,
    steering: newSteering(),
    sideWatch: newSideWatch(),
    links: {},
    routing: { components: {}, relayed: [], neighbourS: -Infinity, secretFileUntilS: -Infinity },
    toldS: {},
  };
}
