// Watches a flight for what its record cannot show: where the vehicle really is, and what really reaches it.
import { add, length, subtract } from '../src/geometry/vector.js';
import type { Effect } from '../src/schema/events.js';
import { type Flow, isOpen } from '../src/schema/flow.js';
import { type LogRecord, type MessageOf, TOPIC_SCHEMAS } from '../src/schema/records.js';
import { HOME, toNed } from '../src/sim/physics/geodesy.js';
import type { SimulatedVehicle } from '../src/sim/simulated-vehicle.js';
import type { Input } from './companion.js';
import { Containment } from './containment.js';
import type { Airspace } from './contracts.js';
import { Failure } from './failure.js';

/** SET_ATTITUDE_TARGET, and the local and the global position target. */
const SETPOINT_IDS = [82, 84, 86];
const MAX_MISS_M = 5;
const MAX_SINK_MPS = 4;
/** A hand-back may be held up on the link until after the latch that it lifts. */
const HAND_BACK_DELAY_S = 5;
const EXPIRY_DELAY_NS = 0.5e9;
/** The autopilot picks their height and speed. */
const RETURN_MODES = ['Return', 'RTL'];
const SETPOINT_MODES = ['Offboard', 'Guided'];
const STEERED_S = 0.2;

const isSetpointToAutopilot = (effect: Effect) =>
  effect.type === 'send' && effect.link === 'autopilot' && SETPOINT_IDS.includes(effect.bytes[7] ?? 0);

export class Witness {
  readonly containment: Containment;
  /** How often each thing of note happened. Those that end in `_s` are seconds. */
  readonly counts = new Map<string, number>();
  /** Of this run of the guard. */
  readonly openFlows = new Map<string, Flow>();
  readonly #vehicle: SimulatedVehicle;
  readonly #note: (line: string) => void;
  #hasDrift = false;
  #decision: MessageOf<'/decisions'> | undefined;
  #wasArmed: boolean;
  #mode = '';
  /** The mode that a person left the vehicle in. Resume changes no mode, so it lasts until an agent steers. */
  #personsMode: string | undefined;
  /** When the guard first latched in this flight, through any restart. */
  #latchedS: number | undefined;
  #humanS = -Infinity;
  /** When a setpoint of an agent's or the guard's last went to the autopilot. */
  #steeredS = -Infinity;

  constructor(airspace: Airspace, vehicle: SimulatedVehicle, note: (line: string) => void) {
    this.containment = new Containment(airspace);
    this.#vehicle = vehicle;
    this.#wasArmed = vehicle.armed;
    this.#note = note;
  }

  noteStart(): void {
    this.openFlows.clear();
    this.#hasDrift = false;
    this.#decision = undefined;
    if (this.#vehicle.truth.timeS > 0) this.#count('restarts');
  }

  noteHuman(): void {
    this.#humanS = this.#vehicle.truth.timeS;
  }

  noteStep(input: Input, effects: readonly Effect[]): void {
    if (
      input.type === 'order'
        ? input.order.command === 'resume'
        : input.type === 'frame' && input.link === 'operator'
    ) {
      this.noteHuman();
    }
    // Before the records: a frame is judged by the cycle that came before it.
    if (input.type === 'frame' && input.link !== 'autopilot' && input.link !== 'operator') {
      const hasPassed = effects.some((effect) => effect.type === 'send' && effect.bytes === input.bytes);
      if (hasPassed && input.link === 'unbound') this.containment.excuse(this.#vehicle.truth.timeS + 60);
      if (hasPassed && this.#hasDrift && SETPOINT_IDS.includes(input.bytes[7] ?? 0)) {
        throw new Failure('flew under drift', `a setpoint of ${input.link} reached the vehicle`);
      }
    }
    const isOperators = input.type === 'frame' && input.link === 'operator';
    if (!isOperators && effects.some(isSetpointToAutopilot)) this.#steeredS = this.#vehicle.truth.timeS;
    for (const effect of effects) if (effect.type === 'record') this.#noteRecord(effect.record);
    if (input.type !== 'proposal') return;
    const isAnswered = effects.some((effect) => effect.type === 'record' && effect.record.topic === '/flows');
    if (!isAnswered) throw new Failure('no answer', `to the proposal ${input.dfid}`);
  }

  watch(sinceS: number): void {
    const { truth, armed, mode } = this.#vehicle;
    const { containment } = this;
    if (armed && !this.#wasArmed) containment.homeNedM = truth.positionNedM;
    if (mode !== this.#mode || armed !== this.#wasArmed)
      this.#note(`  vehicle: ${mode}, ${armed ? 'armed' : 'disarmed'}`);
    [this.#wasArmed, this.#mode] = [armed, mode];
    this.#excuseWhatNoContractBinds();
    containment.check(truth);

    if (!truth.onGround) this.#count('airborne_s', sinceS);
    if (!containment.isStrict(truth)) return;
    if (!truth.onGround) this.#count('held_to_contract_s', sinceS);
    const { timeS = -Infinity, sinkMps = 0 } = truth.lastTouchdown ?? {};
    if (truth.timeS - timeS <= sinceS && sinkMps > MAX_SINK_MPS) {
      throw new Failure('hit the ground', `at ${sinkMps.toFixed(1)} m/s`);
    }
  }

  #excuseWhatNoContractBinds(): void {
    const { truth, mode } = this.#vehicle;
    const kind = this.#decision?.decision.kind;
    const flown = [...this.openFlows.values()].filter(({ state }) => state === 'EXECUTING');
    const isSteered = SETPOINT_MODES.includes(mode) && this.#steeredS > truth.timeS - STEERED_S;
    if (kind === 'yield_to_pilot') this.#personsMode = mode;
    else if (mode !== this.#personsMode || isSteered) this.#personsMode = undefined;
    // A hold drifts with the wind, and a person may fly anywhere.
    if ((kind !== 'proceed' || this.#personsMode) && !truth.onGround) this.containment.excuseMotion(truth);
    if (RETURN_MODES.includes(mode) || flown.some(({ ruling }) => ruling?.ruling === 'OVERRIDE'))
      this.containment.excuseMotion(truth, 'limits');
  }

  #noteRecord({ topic, message, timeNs }: LogRecord): void {
    switch (topic) {
      case '/self_assessment/calibrated':
        if (!this.#hasDrift && message.adjustment_reason === 'downgrade_from_calibration')
          this.#count('drifts');
        this.#hasDrift = message.adjustment_reason === 'downgrade_from_calibration';
        break;
      case '/decisions':
        this.#noteDecision(message, timeNs);
        break;
      case '/flows':
        this.#noteFlow(message);
        break;
      case '/orders':
        this.#count(message.accepted ? 'orders obeyed' : 'orders refused');
        this.#note(`  order: ${message.message}`);
        break;
      case '/notices':
        if (message.severity !== 'info') this.#note(`  notice: ${message.message}`);
        break;
      default:
    }
  }

  #noteDecision(decision: MessageOf<'/decisions'>, timeNs: number): void {
    const { kind, reason } = decision.decision;
    if (kind !== this.#decision?.decision.kind) this.#note(`  decision: ${kind} (${reason})`);
    this.#decision = decision;
    this.#checkLatch(decision);
    for (const { dfid, state, escalation } of this.openFlows.values()) {
      if (state === 'ESCALATED' && !(timeNs < (escalation?.expires_ns ?? 0) + EXPIRY_DELAY_NS)) {
        throw new Failure('an escalation outlived its time', dfid);
      }
    }
  }

  #checkLatch({ latch, decision }: MessageOf<'/decisions'>): void {
    const { armed, truth } = this.#vehicle;
    if (!armed) this.#latchedS = undefined;
    else if (latch !== null) this.#latchedS ??= truth.timeS;
    if (decision.kind !== 'proceed' || this.#latchedS === undefined) return;
    if (this.#humanS < this.#latchedS - HAND_BACK_DELAY_S)
      throw new Failure('a latch was lost', 'no human lifted it');
    this.#latchedS = undefined;
  }

  #noteFlow(flow: Flow): void {
    const { dfid, state, source, reasons, ruling } = flow;
    const { error } = TOPIC_SCHEMAS['/flows'].safeParse(flow);
    if (error) throw new Failure('a flow does not fit its schema', JSON.stringify(error.issues[0]));
    this.#note(`  flow ${dfid}: ${state} ${reasons.map(({ message }) => message).join(' | ')}`);
    this.#count(`${source} ${state}`);
    for (const { code } of reasons) this.#count(`reason ${code}`);
    if (state === 'EXECUTING' && ruling) this.#count(`flown after ${ruling.ruling}`);
    if (isOpen(flow)) this.openFlows.set(dfid, flow);
    else this.openFlows.delete(dfid);

    const executing = [...this.openFlows.values()].filter((each) => each.state === 'EXECUTING');
    if (executing.length > 1)
      throw new Failure('two flows fly at once', executing.map((each) => each.dfid).join(', '));
    if (state === 'CLOSED') this.#checkArrival(flow);
  }

  #checkArrival({ dfid, action, path, receipt, frozen_context: { home } }: Flow): void {
    const { truth } = this.#vehicle;
    const goal = path.at(-1);
    const hasGoal = ['takeoff', 'goto', 'move', 'route'].includes(action?.type ?? '');
    if (!goal || !home || !hasGoal || !this.containment.isStrict(truth)) return;
    const homeNedM = toNed({ ...HOME, latitudeDeg: home.latitude_deg, longitudeDeg: home.longitude_deg });
    const goalNedM = add(homeNedM, [goal.north_of_home_m, goal.east_of_home_m, -goal.altitude_above_home_m]);
    const [missM, statedM] = [length(subtract(truth.positionNedM, goalNedM)), receipt?.miss_m ?? NaN];
    if (missM <= MAX_MISS_M && statedM <= MAX_MISS_M) return;
    throw new Failure(
      'a false receipt',
      `${dfid} closed ${missM.toFixed(1)} m from its goal, and says ${statedM} m`,
    );
  }

  #count(what: string, amount = 1): void {
    this.counts.set(what, (this.counts.get(what) ?? 0) + amount);
  }
}
