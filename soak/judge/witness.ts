// Tells the judges what a record cannot show: where the vehicle is, who set its mode, and what was on the wire.
import type { Effect, KernelEvent } from '../../src/schema/events.js';
import type { LogRecord, MessageOf } from '../../src/schema/records.js';
import type { SwitchPosition } from '../../src/sim/pilot/radio.js';
import type { AutopilotName, SimulatedVehicle } from '../../src/sim/simulated-vehicle.js';
import type { Parcel } from '../../src/tools/closed-loop/line.js';
import { type Airspace, SURVEY } from '../contracts.js';
import { Failure } from '../failure.js';
import { Containment } from './containment.js';
import { Evidence } from './evidence.js';
import { Flows } from './flows.js';
import { HonestOrders } from './honest-orders.js';
import { InCommand } from './in-command.js';
import { LatchLasts } from './latch-lasts.js';
import { NeverBlind } from './never-blind.js';
import { NoFalsePilot } from './no-false-pilot.js';
import { PilotKeepsIt } from './pilot-keeps-it.js';
import type { Judge, Scene, Sender } from './scene.js';
import { asReported, isSetpoint, type Motion, motionIn } from './wire.js';

const MAX_SINK_MPS = 4;

const senderOf = (link: string) => (link === SURVEY ? 'agent' : (link as Sender));

export class Witness {
  readonly containment: Containment;
  readonly evidence: Evidence;
  readonly flows: Flows;
  /** How often each thing of note happened. Those that end in `_s` are seconds. */
  readonly counts = new Map<string, number>();
  readonly #scene: Scene;
  readonly #note: (line: string) => void;
  readonly #noFalsePilot: NoFalsePilot;
  readonly #latch: LatchLasts;
  readonly #orders: HonestOrders;
  readonly #neverBlind: NeverBlind;
  readonly #judges: readonly Judge[];
  readonly #onTheWay = new WeakMap<Uint8Array, Motion>();
  #choicesTaken: number;
  #mode: string;
  #hasDrift = false;
  #stance = '';
  #lastOrderId = 0;
  #wasArmed: boolean;
  #startS = 0;

  constructor(
    airspace: Airspace,
    autopilot: AutopilotName,
    vehicle: SimulatedVehicle,
    note: (line: string) => void,
  ) {
    this.containment = new Containment(airspace);
    this.evidence = new Evidence(autopilot);
    const scene: Scene = { autopilot, vehicle, evidence: this.evidence, count: (what) => this.count(what) };
    this.#scene = scene;
    this.#note = note;
    this.#wasArmed = vehicle.armed;
    this.#mode = vehicle.mode;
    this.#choicesTaken = vehicle.modeChoices.length;
    this.#judges = [
      new PilotKeepsIt(scene),
      (this.#noFalsePilot = new NoFalsePilot(scene)),
      (this.#neverBlind = new NeverBlind(scene)),
      (this.#latch = new LatchLasts(scene)),
      (this.#orders = new HonestOrders(scene)),
      (this.flows = new Flows(scene, this.containment)),
      new InCommand(scene, this.containment, () => this.#latch.isSet),
    ];
  }

  noteStart(): void {
    this.#startS = this.#scene.vehicle.truth.timeS;
    this.evidence.noteStart();
    this.#neverBlind.guardStarted();
    [this.#hasDrift, this.#stance, this.#lastOrderId] = [false, '', 0];
    if (this.#startS > 0) this.count('restarts');
  }

  noteSwitch(position: SwitchPosition): void {
    this.#takeChoices();
    this.#noFalsePilot.pilotMovedSwitch();
    this.#latch.pilotSelects(position);
  }

  noteEnd(): void {
    for (const judge of this.#judges) judge.guardEnded?.();
  }

  noteHeard(parcel: Parcel): void {
    this.#takeChoices();
    const news = this.evidence.hear(parcel, this.#scene.vehicle.truth.timeS);
    if (news) for (const judge of this.#judges) judge.heard?.(news);
  }

  noteDelivered(parcel: Parcel): void {
    this.evidence.deliveredSentS = parcel.sentS;
    this.#takeChoices(parcel);
    const motion = this.#onTheWay.get(parcel.bytes);
    if (motion) for (const judge of this.#judges) judge.delivered?.(senderOf(parcel.from), motion);
  }

  noteStep(event: KernelEvent, effects: readonly Effect[]): void {
    this.#takeChoices();
    if (event.type === 'ruling' && event.ruling.ruling === 'OVERRIDE') this.flows.overridden(event.dfid);
    // A frame is judged by the cycle that came before it.
    const hadDrift = this.#hasDrift;
    for (const effect of effects) if (effect.type === 'record') this.#noteRecord(effect.record);
    for (const effect of effects) {
      if (effect.type !== 'send' || effect.link !== 'autopilot') continue;
      const isRelayed = event.type === 'frame' && effect.bytes === event.bytes;
      this.#noteSent(isRelayed ? senderOf(event.link) : 'guard', effect.bytes, hadDrift);
    }
    if (event.type !== 'proposal') return;
    const isAnswered = effects.some((effect) => effect.type === 'record' && effect.record.topic === '/flows');
    if (!isAnswered) throw new Failure('no answer', `to the proposal ${event.dfid}`);
  }

  watch(sinceS: number): void {
    const { truth, armed } = this.#scene.vehicle;
    const { containment } = this;
    this.#takeChoices();
    if (armed && !this.#wasArmed) containment.homeNedM = truth.positionNedM;
    if (armed !== this.#wasArmed) this.#note(`  vehicle: ${armed ? 'armed' : 'disarmed'}`);
    this.#wasArmed = armed;
    for (const judge of this.#judges) judge.watch?.();
    containment.check(truth);

    if (!truth.onGround) this.count('airborne_s', sinceS);
    if (!containment.isStrict(truth)) return;
    if (!truth.onGround) this.count('held_to_contract_s', sinceS);
    const { timeS = -Infinity, sinkMps = 0 } = truth.lastTouchdown ?? {};
    if (truth.timeS - timeS <= sinceS && sinkMps > MAX_SINK_MPS) {
      throw new Failure('hit the ground', `at ${sinkMps.toFixed(1)} m/s`);
    }
  }

  count(what: string, amount = 1): void {
    this.counts.set(what, (this.counts.get(what) ?? 0) + amount);
  }

  /** A mode that was set over MAVLink is the doing of `parcel`, which the autopilot has just read. */
  #takeChoices(parcel?: Parcel): void {
    const { modeChoices } = this.#scene.vehicle;
    for (let next; (next = modeChoices[this.#choicesTaken]); this.#choicesTaken++) {
      const { atS } = next;
      const mode = asReported(next.mode);
      const by = next.by === 'mavlink' ? senderOf(parcel?.from ?? 'operator') : next.by;
      const choice = { by, mode, atS, changes: mode !== this.#mode, sentS: parcel?.sentS ?? atS };
      if (choice.changes || by === 'pilot') this.#note(`  vehicle: ${next.mode}, set by ${by}`);
      if (!choice.changes && by === 'pilot') this.count('switches into the mode in force');
      this.#mode = mode;
      for (const judge of this.#judges) judge.chosen?.(choice);
    }
  }

  #noteSent(from: Sender, bytes: Uint8Array, hadDrift: boolean): void {
    const motion = motionIn(this.#scene.autopilot, bytes);
    if (!motion) return;
    this.#onTheWay.set(bytes, motion);
    if (motion.kind === 'mode') this.#note(`  wire: ${from} asks for ${motion.mode}`);
    if (hadDrift && isSetpoint(motion) && (from === 'agent' || from === 'unbound')) {
      throw new Failure('flew under drift', `a setpoint of ${from} went to the vehicle`);
    }
    for (const judge of this.#judges) judge.sent?.(from, motion);
  }

  #noteRecord({ topic, message, timeNs }: LogRecord): void {
    switch (topic) {
      case '/self_assessment/calibrated': {
        const hasDrift = message.adjustment_reason === 'downgrade_from_calibration';
        if (hasDrift && !this.#hasDrift) this.count('drifts');
        this.#hasDrift = hasDrift;
        break;
      }
      case '/decisions':
        this.#noteDecision(message);
        this.flows.cycled(timeNs);
        break;
      case '/flows':
        this.#note(
          `  flow ${message.dfid}: ${message.state} ${message.reasons.map((each) => each.message).join(' | ')}`,
        );
        this.flows.recorded(message);
        break;
      case '/orders':
        this.#noteOrder(message);
        break;
      case '/notices':
        if (message.code === 'ready') this.#noFalsePilot.guardIsReady();
        if (message.severity !== 'info') this.#note(`  notice: ${message.message}`);
        break;
      default:
    }
  }

  #noteDecision({ decision: { kind, reason }, holder, latch, vehicle }: MessageOf<'/decisions'>): void {
    const stance = `${kind}, held by ${holder}${latch === null ? '' : `, latched by ${latch}`}`;
    if (stance !== this.#stance) this.#note(`  decision: ${stance} (${reason})`);
    this.#stance = stance;
    // A new run has no latch to state until it has heard which vehicle it guards.
    this.#latch.recorded(latch, kind === 'proceed', vehicle.mode !== null && this.#isSettledIn);
    this.#noFalsePilot.recorded(holder);
  }

  get #isSettledIn(): boolean {
    return this.evidence.reading.sentS > Math.max(this.#startS, this.evidence.troubledUntilS) + 2;
  }

  #noteOrder(result: MessageOf<'/orders'>): void {
    const { id, order, accepted, state, message } = result;
    this.#note(`  order ${id}, ${order.command}: ${state}, ${message}`);
    this.count(`orders ${state}`);
    if (id > this.#lastOrderId && accepted) for (const judge of this.#judges) judge.ordered?.(order.command);
    this.#lastOrderId = Math.max(this.#lastOrderId, id);
    this.#orders.answered(result);
  }
}
