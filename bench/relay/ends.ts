import { fork, type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:dgram';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { decode, encode } from '../../src/kernel/mavlink/codec.js';
import { common } from '../../src/kernel/mavlink/dialect.js';
import { parseFrame, type Frame } from '../../src/kernel/mavlink/frame.js';
import { Splitter } from '../../src/kernel/mavlink/splitter.js';
import { SimulatedVehicle } from '../../src/sim/simulated-vehicle.js';
import { quietPx4Streams } from '../../src/tools/closed-loop/quiet-streams.js';
import { raisePriority } from './priority.js';
import type { Line } from './serial-line.js';
import { AGENT_COMPONENT, LOOPBACK, openSocket, STAMP_OFFSET, stampUs, type Stream } from './wire.js';

const MIN_STEP_MS = 2;
const IDLE_STEP_MS = 7;
const BATTERY_PERCENT = 90;
/** For the last frames of a stream to arrive. */
const DRAIN_MS = 100;
/** Half a cycle. */
export const BUNDLE_MS = 50;

export interface EndsOptions {
  /** The vehicle is on this line, and sends little but what the guard asks for. */
  line?: Line;
  /** This one of the ports gets its telemetry in few datagrams, as a native relay in front of it could send it. */
  bundledPort?: number;
}

/** The two ends of a relay: a simulated PX4 with its default onboard streams, and an agent in another process. */
export class Ends {
  readonly #socket: Socket;
  readonly #agent: ChildProcess;
  readonly #telemetryPorts: number[];
  readonly #line: Line | undefined;
  readonly #bundle: { port: number | undefined; frames: Uint8Array[]; sentMs: number };
  readonly #vehicle = new SimulatedVehicle({
    autopilot: 'px4',
    airborne: 30,
    wind: { meanNedMps: [0, 3, 0], gustSigmaMps: 1 },
  });
  readonly #startMs = performance.now();
  readonly #timer = setTimeout(() => this.#advance(), IDLE_STEP_MS);
  #steppedMs = 0;
  #delaysUs: number[] = [];
  #estimatorStatus: Frame | undefined;
  #onHold: ((atUs: number) => void) | undefined;
  telemetryFrames = 0;
  /** Whether the samples that the guard asks for to steady a hold reach it. */
  sendsImu = true;

  private constructor(socket: Socket, agent: ChildProcess, telemetryPorts: number[], options: EndsOptions) {
    const { line, bundledPort } = options;
    this.#socket = socket.on('message', (datagram) => this.#receive(datagram, stampUs()));
    this.#agent = agent;
    this.#telemetryPorts = telemetryPorts.filter((port) => port !== bundledPort);
    this.#bundle = { port: bundledPort, frames: [], sentMs: 0 };
    this.#line = line;
    if (line) quietPx4Streams(this.#vehicle);
    const splitter = new Splitter();
    line?.fromGuard.on('data', (chunk: Buffer) => {
      const atUs = stampUs();
      for (const frame of splitter.push(chunk)) this.#receive(Buffer.from(frame), atUs);
    });
  }

  static async open(telemetryPorts: number[], options: EndsOptions = {}): Promise<Ends> {
    const agent = fork(new URL('agent.ts', import.meta.url));
    await once(agent, 'message');
    raisePriority(agent.pid, 'all');
    return new Ends(await openSocket(), agent, telemetryPorts, options);
  }

  /** The autopilot's own, for setpoints that pass no relay. */
  get port(): number {
    return this.#socket.address().port;
  }

  /** The agent sends setpoints to each port. Gives the one-way time of each that arrived. */
  async stream(
    ports: number[],
    hz: number,
    seconds: number,
    drainMs = DRAIN_MS,
  ): Promise<{ sent: number; delaysUs: number[] }> {
    const delaysUs = (this.#delaysUs = []);
    this.#agent.send({ ports, hz, seconds } satisfies Stream);
    const [sent] = (await once(this.#agent, 'message')) as [number];
    await sleep(drainMs);
    return { sent, delaysUs };
  }

  /** Sends one ESTIMATOR_STATUS far beyond its gate. Gives the time until an attitude setpoint comes back. */
  provokeHold(): Promise<number> {
    const last = this.#estimatorStatus;
    if (!last) throw new Error('the vehicle has sent no ESTIMATOR_STATUS');
    const status = decode(common.EstimatorStatus, last);
    const frame = encode(
      common.EstimatorStatus,
      { ...status, timeUsec: status.timeUsec + 1000n, velRatio: 5 },
      last,
    );
    return new Promise((resolve) => {
      const sentUs = stampUs();
      this.#onHold = (atUs) => resolve((atUs - sentUs) >>> 0);
      this.#send(frame);
      // The simulator must not be running when the answer comes.
      this.#timer.refresh();
    });
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#socket.close();
    this.#agent.kill();
  }

  #send(frame: Uint8Array): void {
    if (this.#line) this.#line.toGuard.write(frame);
    else for (const port of this.#telemetryPorts) this.#socket.send(frame, port, LOOPBACK);
    const bundle = this.#bundle;
    if (bundle.port === undefined) return;
    bundle.frames.push(frame);
    if (this.#steppedMs - bundle.sentMs < BUNDLE_MS) return;
    this.#socket.send(Buffer.concat(bundle.frames.splice(0)), bundle.port, LOOPBACK);
    bundle.sentMs = this.#steppedMs;
  }

  #receive(datagram: Buffer, atUs: number): void {
    const { messageId, componentId } = parseFrame(datagram);
    if (messageId === common.SetAttitudeTarget.MSG_ID) this.#onHold?.(atUs);
    // Every third hold latches, and a vehicle that then landed would end the trials.
    if (this.#onHold && messageId === common.CommandLong.MSG_ID) return;
    if (componentId !== AGENT_COMPONENT) {
      this.#vehicle.receive(datagram);
      return;
    }
    this.#delaysUs.push((atUs - datagram.readUInt32LE(STAMP_OFFSET)) >>> 0);
    // Straight after a setpoint, so that the simulator's own work is in no setpoint's time.
    if (performance.now() - this.#steppedMs < MIN_STEP_MS) return;
    this.#vehicle.receive(datagram);
    this.#advance();
  }

  #advance(): void {
    this.#steppedMs = performance.now();
    this.#timer.refresh();
    // Or the contract would end a long flight.
    this.#vehicle.battery.percent = BATTERY_PERCENT;
    for (const bytes of this.#vehicle.advanceTo((this.#steppedMs - this.#startMs) / 1e3)) {
      const frame = parseFrame(bytes);
      if (frame.messageId === common.ScaledImu.MSG_ID && !this.sendsImu) continue;
      this.#send(bytes);
      this.telemetryFrames += 1;
      if (frame.messageId === common.EstimatorStatus.MSG_ID) this.#estimatorStatus = frame;
    }
  }
}
