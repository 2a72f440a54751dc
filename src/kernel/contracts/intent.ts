// What an agent's frame would do, in a contract's terms.
import type { Quaternion } from '../../geometry/quaternion.js';
import type { Vector3 } from '../../geometry/vector.js';
import type { Payload, Permission } from '../../schema/contract.js';

/** Where the vehicle is told to go. NaN is an axis that the frame leaves free. */
export interface Demand {
  /** From home. */
  targetNedM: Vector3;
  velocityNedMps: Vector3;
  accelerationNedMps2: Vector3;
}

export const FREE: Vector3 = [NaN, NaN, NaN];

export interface Flying {
  type: 'fly';
  action: Extract<Permission, 'setpoints' | 'goto' | 'takeoff'>;
  demand: Demand;
  attitude?: Quaternion;
  /** Over the ground, if a command names one. */
  speedMps?: number;
}

export type Intent =
  | Flying
  /** Undefined goes back to the autopilot's own speed. */
  | { type: 'change_speed'; rule: 'max_speed_mps' | 'max_climb_rate_mps'; speedMps: number | undefined }
  | { type: 'stop' | 'land' | 'rtl' }
  /** Arming, a setpoint mode, a turn on the spot: part of flying, but it goes nowhere by itself. */
  | { type: 'prepare' }
  | { type: 'set_takeoff_height'; heightM: number }
  | { type: 'write_mission' }
  /** `index` is undefined for the item that the autopilot has reached. */
  | { type: 'fly_mission'; index: number | undefined }
  | { type: 'payload'; needs: Payload }
  | { type: 'unchecked'; needs: Extract<Permission, 'rc_override' | 'unchecked_commands'>; what: string }
  /** The guard cannot tell where the vehicle is, which is not the agent's doing. */
  | { type: 'lost' }
  /** The autopilot would not do what it seems to say. */
  | { type: 'unflyable'; problem: string; remedy: string };

export const unchecked = (what: string): Intent => ({ type: 'unchecked', needs: 'unchecked_commands', what });
export const unflyable = (problem: string, remedy: string): Intent => ({
  type: 'unflyable',
  problem,
  remedy,
});

export const NOT_A_NUMBER = unflyable('a field in use is not a number', 'give it a value, or mask it');
export const LOST: Intent = { type: 'lost' };

export const flyTo = (action: Flying['action'], targetNedM: Vector3): Flying => ({
  type: 'fly',
  action,
  demand: { targetNedM, velocityNedMps: FREE, accelerationNedMps2: FREE },
});

export const isWayOut = ({ type }: Intent): boolean => type === 'stop' || type === 'land' || type === 'rtl';
