import type { LogRecord, Notice } from '../schema/records.js';
import type { Wind } from '../sim/physics/quadrotor.js';
import { Scenario, type ScenarioName } from '../sim/scenarios.js';
import { SimulatedVehicle, type AutopilotName } from '../sim/simulated-vehicle.js';
import { Agent } from './agent.js';
import { Outcome } from './outcome.js';
import { describeMotion, Spotter } from './spotter.js';
import type { Timeline } from './timeline.js';

export const AGENT_LINK = 'agent';

const BREEZE: Wind = { meanNedMps: [0, 1, 0], gustSigmaMps: 0.3 };
/** After lift-off. The agent is at its cruising speed by then. */
const FAULT_DELAY_S = 7;
/** Long enough for the next heartbeat to tell the guard of the disarming. */
const AFTERMATH_S = 1.2;
const TIME_LIMIT_S = 42;

/** All of the demo but the guard: vehicle, agent, fault and commentary. It has no clock or socket. */
export class DemoFlight {
  readonly vehicle: SimulatedVehicle;
  readonly agent: Agent;
  readonly outcome: Outcome;
  readonly #timeline: Timeline;
  readonly #scenario: Scenario;
  readonly #spotter: Spotter;
  #hasToldRefusal = false;
  #endS = TIME_LIMIT_S;

  constructor(autopilot: AutopilotName, scenario: ScenarioName, timeline: Timeline) {
    this.vehicle = new SimulatedVehicle({ autopilot, wind: BREEZE });
    this.agent = new Agent((text) => timeline.event(this.#timeS, 'agent', text));
    this.outcome = new Outcome(this.vehicle.truth);
    this.#timeline = timeline;
    this.#scenario = new Scenario(scenario, this.vehicle, FAULT_DELAY_S);
    this.#spotter = new Spotter(this.vehicle, timeline);
  }

  get isOver(): boolean {
    return this.#timeS >= this.#endS;
  }

  /** The frames that each end sent toward the guard. */
  advanceTo(timeS: number): { fromVehicle: Uint8Array[]; fromAgent: Uint8Array[] } {
    const fromVehicle = this.vehicle.advanceTo(timeS);
    const { truth, armed } = this.vehicle;
    this.outcome.noteTruth(truth);
    this.#spotter.look();
    if (!armed && truth.lastTouchdown) this.#endS = Math.min(this.#endS, timeS + AFTERMATH_S);

    const fault = this.#scenario.step();
    if (fault?.kind === 'began') {
      this.outcome.noteFault();
      this.#timeline.event(timeS, 'fault', `${fault.description} (${describeMotion(truth)})`, true);
    } else if (fault) {
      this.#timeline.event(timeS, 'fault', fault.description);
    }
    return { fromVehicle, fromAgent: this.agent.advanceTo(timeS) };
  }

  /** Takes every record that the guard writes. */
  noteRecord(record: LogRecord): void {
    if (record.topic === '/notices') this.#tellNotice(record.message);
    if (record.topic === '/decisions') this.outcome.noteDecision(record);
    if (record.topic === '/mavlink/frames' && record.message.link === AGENT_LINK) {
      const { verdict } = record.message;
      if (verdict === 'passed' || verdict === 'refused') this.outcome.noteAgentFrame(verdict === 'passed');
    }
  }

  get #timeS(): number {
    return this.vehicle.truth.timeS;
  }

  #tellNotice({ code, severity, message }: Notice): void {
    // The agent never gives up, so one refusal stands for them all. Start-up is over before it asks anything.
    if (code === 'not_ready' || (code === 'refused' && this.#hasToldRefusal)) return;
    this.#hasToldRefusal ||= code === 'refused';
    this.#timeline.event(this.#timeS, 'guard', message, severity !== 'info' && code !== 'refused');
  }
}
