// Everything that the kernel remembers, as plain data, so that a log file can begin with it.
// Times ending in `S` are the kernel's; -Infinity is "never".
import { type Detector, newDetector } from './detection/detector.js';
import type { Version } from './mavlink/frame.js';
import type { OrderResult } from '../schema/action.js';
import type { DecisionKind, Level } from '../schema/records.js';
import type { VehicleState } from './vehicle/state.js';
import { type Authority, newAuthority } from './authority.js';
import type { Ending } from './ending.js';
import { type FlowTable, newFlowTable } from './flows/table.js';
import type { GpsSwitch } from './hold/gps-switch.js';
import type { Intervention } from './intervention.js';
import type { Latch } from './latch.js';
import type { ModeChange } from './mode-change.js';
import { newRawMemory, type RawMemory } from './contracts/memory.js';
import { newReckoning, type Reckoning } from './hold/reckoning.js';
import type { PendingRestart } from './restart.js';
import { newSideWatch, type SideWatch } from './upkeep/side-setpoints.js';
import { newSteering, type Steering } from './upkeep/steering.js';
import { newUpkeep, type Upkeep } from './upkeep/requests.js';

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

  vehicle: VehicleState | undefined;
  foundS: number;
  /** Why the agent must wait. Once undefined it stays so, until the autopilot restarts. */
  notReady: string | undefined;
  upkeep: Upkeep;
  detector: Detector;
  reckoning: Reckoning;

  authority: Authority;
  /** When an agent last sent a setpoint, passed or not. */
  agentSetpointS: number;
  /** ArduCopter ignores every setpoint while Guided is paused. */
  paused: boolean;
  intervention: Intervention | undefined;
  recentHoldsS: number[];
  modeChange: ModeChange | undefined;
  ending: Ending | undefined;
  latch: Latch | undefined;
  killedS: number | undefined;
  /** Outlasts a latch, a takeover and a restart of the autopilot, until the GPS is on again. */
  gpsSwitch?: GpsSwitch;
  orders: OrderResult[];
  flowTable: FlowTable;
  raw: RawMemory;

  /** What the last run left, until the guard is ready to judge it. */
  persisted: PendingRestart | undefined;
  stopping: boolean;
  /** A cycle has thrown, and no other may run. */
  failed: boolean;
  steering: Steering;
  sideWatch: SideWatch;

  /** By link: the MAVLink version last heard there, and the sequence number of our next frame. */
  links: Partial<Record<string, { version: Version; sequence: number }>>;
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
    vehicle: undefined,
    foundS: -Infinity,
    notReady: 'starting',
    upkeep: newUpkeep(),
    detector: newDetector(),
    reckoning: newReckoning(),
    authority: newAuthority(),
    agentSetpointS: -Infinity,
    paused: false,
    intervention: undefined,
    recentHoldsS: [],
    modeChange: undefined,
    ending: undefined,
    latch: undefined,
    killedS: undefined,
    orders: [],
    flowTable: newFlowTable(),
    raw: newRawMemory(),
    persisted: undefined,
    stopping: false,
    failed: false,
    steering: newSteering(),
    sideWatch: newSideWatch(),
    links: {},
    toldS: {},
  };
}
