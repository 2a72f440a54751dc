// A lockstep flight with a way round the guard, and a record of what the autopilot said.
import { encode, type Fields, type Message } from '../../src/kernel/mavlink/codec.js';
import { common } from '../../src/kernel/mavlink/dialect.js';
import type { Frame } from '../../src/kernel/mavlink/frame.js';
import { ZERO } from '../../src/geometry/vector.js';
import { VEHICLE } from '../lockstep/aircraft.js';
import { climbOut } from '../lockstep/climb-out.js';
import { LockstepFlight } from '../lockstep/flight.js';
import { velocityTarget } from '../mavlink/messages.js';

export const COMPANION = { systemId: VEHICLE.system, componentId: 191 };
export const GROUND_STATION = { systemId: 255, componentId: 190 };
const TARGET = { targetSystem: VEHICLE.system, targetComponent: VEHICLE.component };
const [HEIGHT_M, CLIMB_S] = [20, 14];

export function frameOf<T>(
  message: Message<T>,
  fields: Partial<Fields<T>>,
  from = COMPANION,
  sequence = 0,
): Uint8Array {
  return encode(message, { ...TARGET, ...fields }, { version: 2, sequence, ...from });
}

export function commandOf(command: number, [_param1, _param2]: number[], from = COMPANION): Uint8Array {
  return frameOf(common.CommandLong, { command, _param1, _param2 }, from);
}

export class Bench extends LockstepFlight {
  get heightM(): number {
    return -this.aircraft.truth.positionNedM[2];
  }

  readonly throughGate = (bytes: Uint8Array): void => this.give({ type: 'frame', link: 'agent', bytes });
  readonly roundGate = (bytes: Uint8Array): void => this.aircraft.receive(bytes);

  /** Flies, and resolves to the autopilot's frames of that time, each with when it came. */
  async listen(durationS: number, eachSlice?: () => boolean): Promise<(Frame & { atS: number })[]> {
    const heard: (Frame & { atS: number })[] = [];
    const watcher = {
      frame: (frame: Frame) => {
        if (frame.systemId === VEHICLE.system && frame.componentId === VEHICLE.component)
          heard.push({ ...frame, atS: this.timeS });
      },
    };
    this.watchers.add(watcher);
    await this.flyFor(durationS, eachSlice);
    this.watchers.delete(watcher);
    return heard;
  }

  async hover(): Promise<void> {
    await climbOut(this, HEIGHT_M, 0);
    await this.flyFor(CLIMB_S);
    this.agent.steer = () => velocityTarget(ZERO, 0);
    await this.flyFor(2);
  }
}
