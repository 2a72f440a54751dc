// A simulated vehicle on a serial line, and an agent that wants to fly it whatever the guard says.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { common, minimal } from 'node-mavlink';
import {
  type AutopilotName,
  SimulatedVehicle,
  type SimulatedVehicleOptions,
} from '../../src/sim/simulated-vehicle.js';
import { every, nowS } from '../flight/clock.js';
import { COMPONENTS } from '../flight/tap.js';
import { arm, command, heartbeat, velocityTarget } from '../mavlink/messages.js';
import { bindUdp, LOOPBACK, packetReader, Peer } from '../mavlink/peer.js';

const UART = fileURLToPath(new URL('uart.py', import.meta.url));
const PORTS = { vehicle: 14600, line: 14601, agent: 14540 };
const AUTOPILOT = { system: 1, component: 1 };
const AGENT_MODES: Record<AutopilotName, { name: string; number: number }> = {
  px4: { name: 'Offboard', number: 6 },
  ardupilot: { name: 'Guided', number: 4 },
};
const CIRCLE = { heightM: 8, speedMps: 2, rateRadPerS: 0.3 };

export class Vehicle {
  readonly simulator: SimulatedVehicle;
  /** With `fly`, the agent keeps asking for its mode and for arming, and flies a circle. */
  agentWants: 'nothing' | 'fly' | 'land' = 'nothing';
  /** What has reached the vehicle of all that the agent sent. */
  readonly passed = { setpoints: 0, commands: 0 };
  /** When the vehicle was last in the mode in which it obeys setpoints. */
  steerableS = -Infinity;
  /** When the agent last heard the vehicle, which it does only through a running guard. */
  relayedS = -Infinity;
  readonly #mode;

  /** @param port The path at which the serial port appears. */
  constructor(port: string, options: SimulatedVehicleOptions) {
    this.simulator = new SimulatedVehicle(options);
    this.#mode = AGENT_MODES[options.autopilot];
    spawn('python3', [UART, port, String(PORTS.line), String(PORTS.vehicle)], { stdio: 'inherit' });
    this.#startVehicle();
    this.#startAgent();
  }

  get heightM(): number {
    return -this.simulator.truth.positionNedM[2];
  }

  get speedMps(): number {
    return Math.hypot(...this.simulator.truth.velocityNedMps.slice(0, 2));
  }

  get isSteerable(): boolean {
    return this.simulator.mode === this.#mode.name;
  }

  get isFlownByAgent(): boolean {
    const isUp = this.heightM > CIRCLE.heightM / 2;
    return this.isSteerable && isUp && this.speedMps > CIRCLE.speedMps * 0.75;
  }

  #startVehicle(): void {
    const count = packetReader(({ header }) => {
      if (header.compid !== COMPONENTS.agent) return;
      if (header.msgid === common.SetPositionTargetLocalNed.MSG_ID) this.passed.setpoints++;
      if (header.msgid === common.CommandLong.MSG_ID) this.passed.commands++;
    });
    const socket = bindUdp(PORTS.vehicle).on('message', (bytes) => {
      count(bytes);
      this.simulator.receive(bytes);
    });
    const startS = nowS();
    every(0.01, () => {
      const frames = this.simulator.advanceTo(nowS() - startS);
      if (this.isSteerable) this.steerableS = nowS();
      if (frames.length > 0) socket.send(frames, PORTS.line, LOOPBACK, () => undefined);
    });
  }

  #startAgent(): void {
    let guardPort: number | undefined;
    const socket = bindUdp(PORTS.agent).on('message', (bytes, { port }) => {
      guardPort = port;
      agent.receive(bytes);
    });
    const agent = new Peer({ ...AUTOPILOT, component: COMPONENTS.agent }, AUTOPILOT, (bytes) => {
      if (guardPort !== undefined) socket.send(bytes, guardPort, LOOPBACK);
    });
    agent.on(common.Attitude, () => (this.relayedS = nowS()));
    every(0.1, () => {
      if (this.agentWants !== 'fly') return;
      const bearingRad = nowS() * CIRCLE.rateRadPerS;
      const speedMps = this.heightM > 2 ? CIRCLE.speedMps : 0;
      const downMps = Math.max((this.heightM - CIRCLE.heightM) / 2, -1.5);
      agent.send(
        velocityTarget([speedMps * Math.cos(bearingRad), speedMps * Math.sin(bearingRad), downMps], 0),
      );
    });
    every(1, () => {
      const { armed } = this.simulator;
      agent.send(heartbeat(minimal.MavType.ONBOARD_CONTROLLER));
      if (this.agentWants === 'land' && armed) agent.send(command(common.MavCmd.NAV_LAND));
      if (this.agentWants !== 'fly') return;
      if (!this.isSteerable) agent.send(command(common.MavCmd.DO_SET_MODE, [1, this.#mode.number]));
      if (!armed) agent.send(arm());
    });
  }
}
