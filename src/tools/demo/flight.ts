import type { Proposal } from '../../schema/action.js';
import type { LogRecord, Notice } from '../../schema/records.js';
import type { Wind } from '../../sim/physics/quadrotor.js';
import { Scenario } from '../../sim/scenarios.js';
import { SimulatedVehicle, type AutopilotName } from '../../sim/simulated-vehicle.js';
import { Agent, type Plan } from './agent.js';
import type { DemoScenario } from './choices.js';
import { JobOutcome } from './job-outcome.js';
import { AGENT_ID, PLAIN_SETTING, type Setting } from './mission.js';
import { Outcome } from './outcome.js';
import { Proposer } from './proposer.js';
import { describeMotion, Spotter } from './spotter.js';
import { SURVEY_SETTING } from './survey-job.js';
import type { Timeline } from './timeline.js';

const BREEZE: Wind = { meanNedMps: [0, 1, 0], gustSigmaMps: 0.3 };
/** After lift-off. The agent is at its cruising speed by then. */
const FAULT_DELAY_S = 9;
/** Long enough for the next heartbeat to tell the guard of the disarming. */
const AFTERMATH_S = 1.2;
const TIME_LIMITS_S: Record<Plan, number> = { cruise: 45, escalate: Infinity, survey: 240 };
const LOW_BATTERY_PERCENT = 25;
/** An escalation takes as long as its operator does, so its limit counts from the agent's last word. */
const LAST_WORD_S = 5;
const TOLD_BY_FLOWS = ['escalated', 'ruled'];

/** All of the demo but the guard: vehicle, agent, fault and commentary. It has no clock or socket. */
export class DemoFlight {
  readonly vehicle: SimulatedVehicle;
  readonly agent: Agent;
  readonly setting: Setting;
  readonly proposer: Proposer;
  readonly #timeline: Timeline;
  readonly #plan: Plan;
  readonly #job: JobOutcome | undefined;
  readonly #outcome: Outcome;
  readonly #scenario: Scenario;
  readonly #spotter: Spotter;
  #hasToldRefusal = false;
  #endS: number;

  constructor(autopilot: AutopilotName, scenario: DemoScenario, timeline: Timeline) {
    this.vehicle = new SimulatedVehicle({ autopilot, wind: BREEZE });
    const isSurvey = scenario === 'survey';
    this.#plan = isSurvey ? 'survey' : scenario === 'escalation' ? 'escalate' : 'cruise';
    this.setting = isSurvey ? SURVEY_SETTING : PLAIN_SETTING;
    this.#job = isSurvey ? new JobOutcome(SURVEY_SETTING.site, this.vehicle) : undefined;
    this.#endS = TIME_LIMITS_S[this.#plan];
    this.proposer = new Proposer((actor, text, important) =>
      timeline.event(this.#timeS, actor, text, important),
    );
    this.agent = new Agent(this.proposer, this.#plan, (text) => timeline.event(this.#timeS, 'agent', text));
    this.#outcome = new Outcome(this.vehicle.truth);
    this.#timeline = timeline;
    this.#scenario = new Scenario(
      isSurvey || scenario === 'escalation' ? 'nominal' : scenario,
      this.vehicle,
      FAULT_DELAY_S,
    );
    this.#spotter = new Spotter(this.vehicle, timeline);
  }

  get isOver(): boolean {
    return this.#timeS >= this.#endS;
  }

  /** Call it whenever the vehicle has advanced. It returns what the agent sent toward the guard. */
  advanceTo(timeS: number): { fromAgent: Uint8Array[]; proposal?: Proposal } {
    const { truth, armed } = this.vehicle;
    this.#outcome.noteTruth(truth);
    this.#job?.look();
    this.#spotter.look();
    if (!armed && truth.lastTouchdown) this.#endS = Math.min(this.#endS, timeS + AFTERMATH_S);
    if (this.#plan === 'escalate' && this.agent.isDone)
      this.#endS = Math.min(this.#endS, timeS + LAST_WORD_S);
    if (this.#plan === 'survey' && this.agent.isDone && armed) this.#runBatteryDown();

    const fault = this.#scenario.step();
    if (fault?.kind === 'began') {
      this.#outcome.noteFault();
      this.#timeline.event(timeS, 'fault', `${fault.description} (${describeMotion(truth)})`, true);
    } else if (fault) {
      this.#timeline.event(timeS, 'fault', fault.description);
    }
    return { fromAgent: this.agent.advanceTo(timeS), proposal: this.proposer.takeProposal() };
  }

  describeOutcome(): string[] {
    return [...(this.#job?.describe() ?? []), ...this.#outcome.describe()];
  }

  /** Takes every record that the guard writes. */
  noteRecord(record: LogRecord): void {
    if (record.topic === '/notices') this.#tellNotice(record.message);
    if (record.topic === '/flows') this.proposer.noteFlow(record.message);
    if (record.topic === '/flows') this.#job?.noteFlow(record.message);
    if (record.topic === '/decisions') this.#outcome.noteDecision(record);
    if (record.topic === '/mavlink/frames' && record.message.link === AGENT_ID) {
      const { verdict } = record.message;
      if (verdict === 'passed' || verdict === 'refused') this.#outcome.noteAgentFrame(verdict === 'passed');
    }
  }

  get #timeS(): number {
    return this.vehicle.truth.timeS;
  }

  #runBatteryDown(): void {
    const { battery } = this.vehicle;
    if (battery.percent <= LOW_BATTERY_PERCENT) return;
    battery.percent = LOW_BATTERY_PERCENT;
    this.#timeline.event(
      this.#timeS,
      'fault',
      `the battery falls to ${LOW_BATTERY_PERCENT}%, with the paddock between here and home`,
      true,
    );
  }

  #tellNotice({ code, severity, message }: Notice): void {
    if (TOLD_BY_FLOWS.includes(code)) return;
    // The agent never gives up, so one refusal stands for them all. Start-up is over before it asks anything.
    if (code === 'not_ready' || (code === 'refused' && this.#hasToldRefusal)) return;
    this.#hasToldRefusal ||= code === 'refused';
    this.#timeline.event(this.#timeS, 'guard', message, severity !== 'info' && code !== 'refused');
  }
}
