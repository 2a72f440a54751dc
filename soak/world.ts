// One random flight: the closed loop, the daemon's record and ledger around it, and those who act on it.
import { FlightLog } from '../src/record/flight-log.js';
import { type Config, configSchema } from '../src/schema/config.js';
import type { RegisteredAgent } from '../src/schema/contract.js';
import type { LinkName } from '../src/schema/events.js';
import type { LogRecord } from '../src/schema/records.js';
import { FrameWriter, type Message } from '../src/sim/protocol/codec.js';
import { SimulatedVehicle } from '../src/sim/simulated-vehicle.js';
import { ClosedLoop, type Input } from '../src/tools/closed-loop/closed-loop.js';
import { quietPx4Streams } from '../src/tools/closed-loop/quiet-streams.js';
import { drawAgent, SECOND, siteOf, SURVEY } from './contracts.js';
import { Dice } from './dice.js';
import { Witness } from './judge/witness.js';
import type { Plan } from './plan.js';

const STEPS_PER_S = 50;
const STEPS_A_SETPOINT = 5;
/** With the cycle before it, the 2 s that `verify` allows. */
const PAUSE_S = 1.8;

const LINKS = [
  { id: SURVEY, role: 'agent' },
  { id: 'unbound', role: 'agent' },
  { id: 'operator', role: 'operator' },
] as const satisfies LinkName[];
export type LinkId = (typeof LINKS)[number]['id'];

/** Something that an agent, a person or the world does. It returns what that was, in a few words. */
export type Move = (world: World, dice: Dice) => string;
export type Moves = readonly (readonly [weight: number, move: Move])[];

export class World {
  readonly plan: Plan;
  readonly vehicle: SimulatedVehicle;
  readonly loop: ClosedLoop;
  readonly witness: Witness;
  /** The ledger's, which outlast a restart. */
  agents: RegisteredAgent[];
  /** Every file of the record, in order. */
  readonly paths: string[] = [];
  /** By file: how often the guard was stalled for long enough that `verify` may call it a pause. */
  readonly pauses = new Map<string, number>();
  /** The setpoint that each link repeats at 10 Hz. */
  readonly streams = new Map<LinkId, Message>();
  /** What was done and what came of it, for whoever reads a failure. */
  readonly diary: string[] = [];
  readonly #config: Config;
  readonly #writers = {
    client: new FrameWriter({ systemId: 1, componentId: 191 }),
    operator: new FrameWriter({ systemId: 255, componentId: 190 }),
  };
  readonly #appointments: { atS: number; act: () => void }[] = [];
  #log: FlightLog | undefined;
  #runs = 0;
  #siteVersion = 1;
  #stalledSteps = 0;
  /** When the guard is to start, while it is down. */
  #startS: number | undefined = 0;

  constructor(plan: Plan, directory: string) {
    const dice = new Dice(~plan.seed);
    this.plan = plan;
    this.agents = [SURVEY, SECOND].map((id) => drawAgent(id, plan.airspace, dice));
    this.#config = configSchema.parse({ ...plan.config, log_dir: directory });
    this.vehicle = new SimulatedVehicle(plan.vehicle);
    if (plan.vehicle.autopilot === 'px4') quietPx4Streams(this.vehicle);
    this.witness = new Witness(plan.airspace, plan.vehicle.autopilot, this.vehicle, (line) =>
      this.note(line),
    );
    this.loop = new ClosedLoop({
      vehicle: this.vehicle,
      config: this.#config,
      links: LINKS,
      seed: dice.below(2 ** 32),
      onStep: (event, effects) => this.witness.noteStep(event, effects),
      onRecord: (record) => this.#record(record),
      onHeard: (parcel) => this.witness.noteHeard(parcel),
      onDelivered: (parcel) => this.witness.noteDelivered(parcel),
    });
    this.loop.uplink.delayS = this.loop.downlink.delayS = plan.linkDelayS;
    for (const { atS, move, seed } of plan.moves)
      this.after(atS, () => this.note(move(this, new Dice(seed))));
  }

  get nowS(): number {
    return this.loop.nowS;
  }

  /** Throws at the first thing that a judge finds wrong. */
  async fly(): Promise<void> {
    try {
      for (let step = 0; step < this.plan.durationS * STEPS_PER_S; step++) {
        if (this.nowS >= Math.max(this.#startS ?? Infinity, this.loop.stalledUntilS))
          await this.#startGuard();
        this.loop.advanceTo(step / STEPS_PER_S);
        while (this.#appointments[0] && this.#appointments[0].atS <= this.nowS)
          this.#appointments.shift()?.act();
        if (step % STEPS_A_SETPOINT === 2)
          for (const [link, setpoint] of this.streams) this.send(link, setpoint);
        this.loop.tick();
        this.#countPause();
        if (step % STEPS_A_SETPOINT === 0) this.witness.watch(STEPS_A_SETPOINT / STEPS_PER_S);
      }
    } finally {
      await this.#log?.close();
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
    this.loop.give(input);
  }

  /** Changes an agent in the ledger, and tells the guard. */
  amend(id: string, change: (agent: RegisteredAgent) => Partial<RegisteredAgent>): void {
    this.#store(id, change);
    this.#giveRegistry();
  }

  /** The same areas, so that the truth keeps its limits. */
  renewSite(): void {
    this.#siteVersion++;
    this.#giveRegistry();
  }

  endGuard(how: 'crash' | 'exit', awayS: number): void {
    this.loop.endGuard(how);
    this.witness.noteEnd();
    this.#startS = this.nowS + awayS;
  }

  rotate(): void {
    if (this.loop.guard !== 'running' || !this.#log) return;
    this.#log.startFile(this.loop.kernel.snapshot());
    this.paths.push(this.#log.path);
  }

  note(line: string): void {
    this.diary.push(`${this.nowS.toFixed(2).padStart(7)} s  ${line}`);
  }

  async #startGuard(): Promise<void> {
    await this.#log?.close();
    const news = this.loop.startGuard();
    this.#log = await FlightLog.open({
      directory: this.#config.log_dir,
      config: this.#config,
      links: this.loop.links,
      snapshot: this.loop.kernel.snapshot(),
      onProblem(message) {
        throw new Error(message);
      },
    });
    this.paths.push(this.#log.path);
    this.#startS = undefined;
    this.#runs++;
    this.witness.noteStart();
    for (const input of news) this.give(input);
    this.#giveRegistry();
  }

  #countPause(): void {
    this.#stalledSteps = this.loop.guard === 'stalled' ? this.#stalledSteps + 1 : 0;
    const path = this.#log?.path ?? '';
    if (this.#stalledSteps === PAUSE_S * STEPS_PER_S) this.pauses.set(path, (this.pauses.get(path) ?? 0) + 1);
  }

  #giveRegistry(): void {
    this.give({
      type: 'registry',
      run_id: `run${this.#runs}`,
      agents: structuredClone(this.agents),
      site: siteOf(this.plan.airspace, this.#siteVersion),
    });
  }

  #store(id: string, change: (agent: RegisteredAgent) => Partial<RegisteredAgent>): void {
    this.agents = this.agents.map((agent) =>
      agent.agent_id === id ? { ...agent, ...change(agent) } : agent,
    );
  }

  #record(record: LogRecord): void {
    this.#log?.write(record);
    if (record.topic === '/agents') this.#store(record.message.agent_id, () => record.message);
  }
}
