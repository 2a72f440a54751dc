import { createSocket, type Socket } from 'node:dgram';
import {
  common,
  MavLinkPacketParser,
  MavLinkPacketSplitter,
  MavLinkProtocolV2,
  type MavLinkData,
  type MavLinkDataConstructor,
  type MavLinkPacket,
} from 'node-mavlink';
import { poll } from '../flight/clock.js';
import { command, type Address, type Params } from './messages.js';

export const LOOPBACK = '127.0.0.1';
const ANSWER_TIMEOUT_S = 3;

/** The default buffer overflows when PX4 sends all its parameters to a busy machine. */
export function bindUdp(port: number): Socket {
  return createSocket({ type: 'udp4', recvBufferSize: 4 << 20 }).bind(port, LOOPBACK);
}

/** Returns the function to feed with bytes. */
export function packetReader(onPacket: (packet: MavLinkPacket) => void): (bytes: Buffer) => void {
  const splitter = new MavLinkPacketSplitter();
  splitter.pipe(new MavLinkPacketParser()).on('data', onPacket);
  return (bytes) => splitter.write(bytes);
}

export function decode<T extends MavLinkData>(
  packet: MavLinkPacket,
  type: MavLinkDataConstructor<T>,
): T | undefined {
  return packet.header.msgid === type.MSG_ID ? packet.protocol.data(packet.payload, type) : undefined;
}

/** One end of a MAVLink connection to a vehicle. It listens to the vehicle's autopilot alone. */
export class Peer {
  readonly vehicle: Address;
  readonly receive = packetReader((packet) => this.#dispatch(packet));
  readonly #protocol: MavLinkProtocolV2;
  readonly #write: (bytes: Buffer) => void;
  readonly #listeners = new Set<(packet: MavLinkPacket) => void>();
  readonly #latest = new Map<number, MavLinkPacket>();
  #sequence = 0;

  constructor(self: Address, vehicle: Address, write: (bytes: Buffer) => void) {
    this.vehicle = vehicle;
    this.#protocol = new MavLinkProtocolV2(self.system, self.component);
    this.#write = write;
  }

  /** Speaks to `port`, from a port of its own. */
  static overUdp(self: Address, vehicle: Address, port: number, onSend?: (bytes: Buffer) => void): Peer {
    const socket = bindUdp(0);
    const peer = new Peer(self, vehicle, (bytes) => {
      onSend?.(bytes);
      socket.send(bytes, port, LOOPBACK);
    });
    socket.on('message', peer.receive);
    return peer;
  }

  /** Fills in the vehicle as the target, unless the message names one. */
  send(message: MavLinkData): void {
    if ('targetSystem' in message && !message.targetSystem) {
      Object.assign(message, { targetSystem: this.vehicle.system, targetComponent: this.vehicle.component });
    }
    this.#write(this.#protocol.serialize(message, this.#sequence++ % 256));
  }

  /** Returns the function that stops listening. */
  on<T extends MavLinkData>(type: MavLinkDataConstructor<T>, listener: (message: T) => void): () => void {
    const filter = (packet: MavLinkPacket): void => {
      const message = decode(packet, type);
      if (message) listener(message);
    };
    this.#listeners.add(filter);
    return () => this.#listeners.delete(filter);
  }

  latest<T extends MavLinkData>(type: MavLinkDataConstructor<T>): T | undefined {
    const packet = this.#latest.get(type.MSG_ID);
    return packet && decode(packet, type);
  }

  /** Sends `question`, and resolves to the first answer that fits, if one comes. */
  async ask<T extends MavLinkData>(
    question: MavLinkData,
    type: MavLinkDataConstructor<T>,
    fits: (answer: T) => boolean = () => true,
  ): Promise<T | undefined> {
    const answers: T[] = [];
    const stop = this.on(type, (answer) => answers.push(answer));
    this.send(question);
    return poll(ANSWER_TIMEOUT_S, () => answers.find(fits)).finally(stop);
  }

  /** Sends a command once, and throws unless it is accepted. */
  async command(id: common.MavCmd, params: Params = []): Promise<void> {
    const ack = await this.ask(command(id, params), common.CommandAck, (answer) => answer.command === id);
    if (ack?.result !== common.MavResult.ACCEPTED) {
      throw new Error(`${common.MavCmd[id]} got ${ack ? common.MavResult[ack.result] : 'no answer'}`);
    }
  }

  #dispatch(packet: MavLinkPacket): void {
    const { sysid, compid, msgid } = packet.header;
    const fromAutopilot = sysid === this.vehicle.system && compid === this.vehicle.component;
    // A refusal may come from the guard.
    if (!fromAutopilot && msgid !== common.CommandAck.MSG_ID) return;
    this.#latest.set(msgid, packet);
    for (const listener of this.#listeners) listener(packet);
  }
}
