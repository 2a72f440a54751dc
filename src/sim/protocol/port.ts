import { FrameWriter, type Message, type Sender } from './codec.js';

export const VEHICLE_IDS: Sender = { systemId: 1, componentId: 1 };

/** The autopilot's one MAVLink output. Frames wait here until the simulation hands them on. */
export class Port {
  readonly #writer = new FrameWriter(VEHICLE_IDS);
  #frames: Uint8Array[] = [];

  send(message: Message, leadingBytes?: Uint8Array): void {
    this.#frames.push(this.#writer.encode(message, leadingBytes));
  }

  drain(): Uint8Array[] {
    const frames = this.#frames;
    this.#frames = [];
    return frames;
  }
}

/** The fields that address a reply. */
export function replyTo(sender: Sender): { targetSystem: number; targetComponent: number } {
  return { targetSystem: sender.systemId, targetComponent: sender.componentId };
}
