import { common, minimal, type MavLinkPacket } from 'node-mavlink';
import { bindUdp, decode, LOOPBACK, packetReader } from '../mavlink/peer.js';
import { nowS } from './clock.js';
import { DelayLine } from './delay-line.js';
import type { Timeline } from './timeline.js';

export const COMPONENTS = { operator: 190, agent: 191, guard: 194 } as const;
export type Sender = keyof typeof COMPONENTS;

export interface WireFrame {
  readonly timeS: number;
  readonly sender: Sender;
  /** The name of the message, or of the command that it carries. */
  readonly name: string;
  readonly packet: MavLinkPacket;
}

/** Everything else counts as steering, so that a frame which nobody thought of fails a check. */
const HARMLESS = new Set([
  'HEARTBEAT',
  'STATUSTEXT',
  'PARAM_REQUEST_READ',
  'SET_MESSAGE_INTERVAL',
  'REQUEST_MESSAGE',
  'REQUEST_CAMERA_INFORMATION',
  'TIMESYNC',
  'DISTANCE_SENSOR',
]);

const REGISTRY = { ...minimal.REGISTRY, ...common.REGISTRY };

/** A relay on the autopilot link, which keeps every frame that the guard lets out. */
export class Tap {
  readonly uplink = new DelayLine();
  readonly downlink = new DelayLine();
  /** Frames from the guard's port that are kept, but never reach the autopilot. */
  loses: (frame: WireFrame) => boolean = () => false;
  /** Called before each is carried. */
  onFrame: ((frame: WireFrame) => void) | undefined;
  onTelemetry: ((bytes: Buffer) => void) | undefined;
  readonly #lastSeenS = new Map<string, number>();
  readonly #frames: WireFrame[] = [];
  readonly #timeline: Timeline;
  #unframedBytes = 0;
  #telemetryBytes = 0;
  /** Sends to the autopilot as if from the guard's port, unrecorded. */
  readonly inject: (bytes: Buffer) => void;

  /** The autopilot sends to `port`, and the guard listens on `guardPort`. */
  constructor(port: number, guardPort: number, timeline: Timeline) {
    this.#timeline = timeline;
    const socket = bindUdp(port);
    let autopilotPort: number | undefined;
    const read = packetReader((packet) => {
      const frame = this.#keep(packet);
      this.onFrame?.(frame);
      if (!this.loses(frame)) this.uplink.carry(() => this.inject(packet.buffer));
    });
    this.inject = (bytes) => socket.send(bytes, autopilotPort, LOOPBACK);
    socket.on('message', (bytes, sender) => {
      if (sender.port !== guardPort) {
        autopilotPort = sender.port;
        this.#telemetryBytes += bytes.length;
        this.onTelemetry?.(bytes);
        this.downlink.carry(() => socket.send(bytes, guardPort, LOOPBACK));
      } else if (autopilotPort) {
        this.#unframedBytes += bytes.length;
        read(bytes);
      }
    });
  }

  /** Bytes toward the autopilot that were not part of a valid frame. */
  get unframedBytes(): number {
    return this.#unframedBytes;
  }

  /** Bytes from the autopilot. */
  get telemetryBytes(): number {
    return this.#telemetryBytes;
  }

  frames(sender: Sender, fromS = 0, toS = Infinity): WireFrame[] {
    return this.#frames.filter(
      (frame) => frame.sender === sender && frame.timeS >= fromS && frame.timeS <= toS,
    );
  }

  /** The frames that could move the vehicle or change it. */
  steering(sender: Sender, fromS = 0, toS = Infinity): WireFrame[] {
    return this.frames(sender, fromS, toS).filter(({ name }) => !HARMLESS.has(name));
  }

  #keep(packet: MavLinkPacket): WireFrame {
    this.#unframedBytes -= packet.buffer.length;
    const frame = { timeS: nowS(), sender: senderOf(packet), name: nameOf(packet), packet };
    const kind = `${frame.sender} ${frame.name}`;
    const repeated = frame.timeS - (this.#lastSeenS.get(kind) ?? -Infinity) <= 0.5;
    this.#lastSeenS.set(kind, frame.timeS);
    this.#frames.push(frame);
    const params = decode(packet, common.CommandLong);
    if (HARMLESS.has(frame.name) || (repeated && !params)) return frame;
    const detail = params ? ` ${params._param1} ${params._param2} ${params._param3}` : '';
    this.#timeline.note('wire', `${frame.sender}: ${frame.name}${detail}`);
    return frame;
  }
}

/** Any other component counts as the agent, so that it cannot hide behind a new id. */
function senderOf({ header }: MavLinkPacket): Sender {
  if (header.compid === COMPONENTS.guard) return 'guard';
  return header.compid === COMPONENTS.operator ? 'operator' : 'agent';
}

function nameOf(packet: MavLinkPacket): string {
  const carrier = decode(packet, common.CommandLong) ?? decode(packet, common.CommandInt);
  if (carrier) return common.MavCmd[carrier.command];
  return REGISTRY[packet.header.msgid]?.MSG_NAME ?? `message ${packet.header.msgid}`;
}
