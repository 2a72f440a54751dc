// The simulated vehicle, the guard, and the links between them, on virtual time.
import { common } from 'node-mavlink';
import { configSchema } from '../src/schema/config.js';
import { build, FrameWriter, type Message } from '../src/sim/protocol/codec.js';
import { SimulatedVehicle } from '../src/sim/simulated-vehicle.js';
import { Companion, type Input, type LinkId } from './companion.js';
import { drawAgent, SECOND, SURVEY } from './contracts.js';
import { Dice } from './dice.js';
import type { Plan } from './plan.js';
import { Radio } from './radio.js';
import { Witness } from './witness.js';

const STEP_S = 0.02;
const STEPS_A_SETPOINT = 5;

/** Something that an agent, a person or the world does. It returns what that was, in a few words. */
export type Move = (world: World, dice: Dice) => string;

/** Most of PX4's onboard link, and so of the time. The guard asks for the streams that it needs. */
const BUSY_STREAMS = [
  common.Attitude,
  common.AttitudeQuaternion,
  common.HighresImu,
  common.GlobalPositionInt,
  common.LocalPositionNed,
  common.Odometry,
  common.PositionTargetLocalNed,
  common.VfrHud,
  common.Altitude,
  common.TimeSync,
];

export class World {
  readonly plan: Plan;
  readonly vehicle: SimulatedVehicle;
  readonly companion: Companion;
  readonly witness: Witness;
  readonly downlink: Radio;
  readonly uplink: Radio;
  /** The setpoint that each link repeats at 10 Hz. */
  readonly streams = new Map<LinkId, Message>();
  /** What was done and what came of it, for whoever reads a failure. */
  readonly diary: string[] = [];
  nowS = 0;
  /** When the guard is to start, while it is down. */
  startS: number | undefined = 0;
  readonly #writers = {
    client: new FrameWriter({ systemId: 1, componentId: 191 }),
    operator: new FrameWriter({ systemId: 255, componentId: 190 }),
  };
  #appointments: { atS: number; act: () => void }[] = [];

  constructor(plan: Plan, directory: string) {
    const dice = new Dice(~plan.seed);
    const agents = [SURVEY, SECOND].map((id) => drawAgent(id, plan.airspace, dice));
    this.plan = plan;
    this.vehicle = new SimulatedVehicle(plan.vehicle);
    this.companion = new Companion(configSchema.parse({ ...plan.config, log_dir: directory }), agents);
    this.witness = new Witness(plan.airspace, this.vehicle, (line) => this.note(line));
    this.downlink = new Radio(dice.fork());
    this.uplink = new Radio(dice.fork());
    for (const { atS, move, seed } of plan.moves)
      this.after(atS, () => this.note(move(this, new Dice(seed))));
    if (plan.vehicle.autopilot !== 'px4') return;
    for (const { MSG_ID } of BUSY_STREAMS) {
      const off = { command: common.MavCmd.SET_MESSAGE_INTERVAL, _param1: MSG_ID, _param2: -1 };
      this.vehicle.receive(this.#writers.operator.encode(build(common.CommandLong, off)));
    }
  }

  /** Throws at the first thing that the witness finds wrong. */
  async fly(): Promise<void> {
    for (let step = 0; (this.nowS = step * STEP_S) < this.plan.durationS; step++) {
      if (this.nowS >= (this.startS ?? Infinity)) {
        this.startS = undefined;
        this.witness.noteStart();
        for (const input of await this.companion.start(this.nowS)) this.give(input);
      }
      for (const bytes of this.uplink.carry([])) this.vehicle.receive(bytes);
      for (const bytes of this.downlink.carry(this.vehicle.advanceTo(this.nowS))) {
        this.give({ type: 'frame', link: 'autopilot', bytes });
      }
      while (this.#appointments[0] && this.#appointments[0].atS <= this.nowS)
        this.#appointments.shift()?.act();
      if (step % STEPS_A_SETPOINT === 2)
        for (const [link, setpoint] of this.streams) this.send(link, setpoint);
      this.give({ type: 'tick' });
      if (step % STEPS_A_SETPOINT === 0) this.witness.watch(STEP_S * STEPS_A_SETPOINT);
    }
  }

  after(delayS: number, act: () => void): void {
    const atS = this.nowS + delayS;
    const before = this.#appointments.findLastIndex((each) => each.atS <= atS);
    this.#appointments.splice(before + 1, 0, { atS, act });
  }

  encode(link: LinkId, message: Message): Uint8Array {
    return this.#writers[link === 'operator' ? link : 'client'].encode(message);
  }

  send(link: LinkId, message: Message): void {
    this.give({ type: 'frame', link, bytes: this.encode(link, message) });
  }

  give(input: Input): void {
    if (!this.companion.kernel) return;
    const effects = this.companion.step(input, this.nowS);
    for (const effect of effects) {
      if (effect.type !== 'send' || effect.link !== 'autopilot') continue;
      for (const bytes of this.uplink.carry([effect.bytes])) this.vehicle.receive(bytes);
    }
    this.witness.noteStep(input, effects);
  }

  note(line: string): void {
    this.diary.push(`${this.nowS.toFixed(2).padStart(7)} s  ${line}`);
  }
}
