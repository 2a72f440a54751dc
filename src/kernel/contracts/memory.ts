// What the guard remembers of a bound link's frames, as plain data.
import type { Vector3 } from '../../geometry/vector.js';
import type { Payload } from '../../schema/contract.js';
import type { Flying } from './intent.js';

/** What a height is measured from. */
export type Datum = 'home' | 'sea_level';

/** On the globe, since home may move before the mission is flown. NaN is "as it was". */
export interface Waypoint {
  latitudeDeg: number;
  longitudeDeg: number;
  altitudeM: number;
  datum: Datum;
}

export type MissionStep =
  | ({ type: 'goto' | 'takeoff' | 'land' } & Waypoint)
  | { type: 'rtl' | 'nothing' }
  | { type: 'change_speed'; isVertical: boolean; speedMps: number }
  | { type: 'payload'; needs: Payload }
  | { type: 'unchecked'; what: string };

/** The last passed frame that gave the vehicle something to do. The autopilot goes on with it. */
export interface Aim {
  link: string;
  /** Of the contract that it was judged under. */
  version: string | undefined;
  /** The mode that flies it. */
  mode: number;
  /** The vehicle has been seen in that mode. */
  entered: boolean;
  /** `ending`: the autopilot's own brake, Land or Return. */
  task: Flying | { type: 'mission' | 'ending' };
  /** When its link last sent a setpoint, passed or not, or else when it passed. */
  heardS: number;
  /** Once the guard has stopped the vehicle: what the agent wanted. */
  barredNedMps: Vector3 | undefined;
  /** The autopilot has been told the contract's speeds since this aim passed. */
  slowed: boolean;
  /** It has been told them since it last entered the mode. */
  planned: boolean;
}

export interface Mission {
  /** As announced. The upload is complete when there are as many steps. */
  count: number;
  steps: MissionStep[];
  /** How many writes of the mission the autopilot had answered before this one's last item. */
  writesBefore: number;
  /** For one that was read from the autopilot: whether its items have been held to the contract yet. */
  downloaded?: 'unchecked' | 'checked';
}

/** The guard reads the mission from the autopilot. `count` is undefined until that has answered. */
export interface Download extends Omit<Mission, 'count'> {
  count: number | undefined;
  askedS: number;
  /** Requests since the last answer. */
  tries: number;
}

export interface RawMemory {
  aim: Aim | undefined;
  /** The last one that a bound link uploaded, or is uploading. */
  mission: Mission | undefined;
  download?: Download;
  /** The link with no contract that last moved the vehicle. */
  unboundFlyer?: string;
  /** The speeds that the agent has asked for, so that the guard never raises them. */
  askedMps: { max_speed_mps?: number; max_climb_rate_mps?: number };
}

export const newRawMemory = (): RawMemory => ({
  aim: undefined,
  mission: undefined,
  askedMps: {},
});
