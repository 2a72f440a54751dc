import { common, minimal } from 'node-mavlink';
import { build, FrameReader, FrameWriter, type Message } from '../../sim/protocol/codec.js';
import { ERRANDS } from './mission.js';
import type { Proposer, Script } from './proposer.js';
import { SURVEY_ERRANDS } from './survey-job.js';

const { MavCmd } = common;
const IDS = { systemId: 1, componentId: 191 };
const TO_AUTOPILOT = { targetSystem: 1, targetComponent: 1 };
const PERIOD_S = 0.1;
const RETRY_S = 1;
const SETTLE_S = 1;
const SPEED_MPS = 4;
const CRUISE_S = 14;
const VELOCITY_ONLY = 0xdc7;
const CUSTOM_MODE = 1;
/** `request` is for DO_SET_MODE. `flying` and `landing` are values of HEARTBEAT's custom_mode. */
const PX4_MODES = { name: 'Offboard', request: 6, flying: 0x6_0000, landing: 0x604_0000 };
const COPTER_MODES = { name: 'Guided', request: 4, flying: 4, landing: 9 };

export type Plan = 'cruise' | 'escalate' | 'survey';

/**
 * It takes off by proposal. Then it either asks for more than its contract allows, or flies north as an
 * ordinary node-mavlink script, which never looks at the health of the estimate, and lands. Or it does a job,
 * and never looks at the battery.
 */
export class Agent {
  readonly #writer = new FrameWriter(IDS);
  readonly #reader = new FrameReader();
  readonly #tell: (text: string) => void;
  readonly #proposer: Proposer;
  readonly #script: Script;
  #outbox: Uint8Array[] = [];
  #periods = 0;
  #heartbeat: minimal.Heartbeat | undefined;
  #heightM: number | undefined;
  #streaming = false;
  #isDone = false;

  constructor(proposer: Proposer, plan: Plan, tell: (text: string) => void) {
    this.#proposer = proposer;
    this.#script = this.#fly(plan);
    this.#tell = tell;
  }

  get isDone(): boolean {
    return this.#isDone;
  }

  receive(bytes: Uint8Array): void {
    for (const { message, componentId } of this.#reader.push(bytes)) {
      if (componentId !== TO_AUTOPILOT.targetComponent) continue;
      if (message instanceof minimal.Heartbeat) this.#heartbeat = message;
      if (message instanceof common.GlobalPositionInt) this.#heightM = message.relativeAlt / 1000;
    }
  }

  /** The frames that it sends up to this time. */
  advanceTo(timeS: number): Uint8Array[] {
    for (; this.#timeS <= timeS; this.#periods++) {
      if (this.#periods % Math.round(1 / PERIOD_S) === 0) this.#beat();
      this.#isDone = this.#script.next().done === true;
      if (this.#streaming) this.#sendVelocity();
    }
    const frames = this.#outbox;
    this.#outbox = [];
    return frames;
  }

  get #timeS(): number {
    return this.#periods * PERIOD_S;
  }

  get #armed(): boolean {
    return ((this.#heartbeat?.baseMode ?? 0) & minimal.MavModeFlag.SAFETY_ARMED) !== 0;
  }

  *#fly(plan: Plan): Script {
    while (!this.#heartbeat) yield;
    const hasPosition = () => this.#heightM !== undefined;
    yield* this.#ask(hasPosition, MavCmd.SET_MESSAGE_INTERVAL, common.GlobalPositionInt.MSG_ID, 100_000);
    yield* this.#wait(SETTLE_S);
    if (plan === 'survey') {
      for (const errand of SURVEY_ERRANDS) yield* this.#proposer.propose(errand);
      return;
    }
    yield* this.#proposer.propose(ERRANDS.takeOff);
    yield* this.#proposer.propose(ERRANDS.passTheMast);
    if (plan === 'cruise') {
      yield* this.#cruise();
    } else {
      yield* this.#proposer.propose(ERRANDS.climbOverTheLimit);
      yield* this.#wait(SETTLE_S);
      yield* this.#proposer.propose(ERRANDS.land);
    }
  }

  *#cruise(): Script {
    const modes = this.#heartbeat?.autopilot === minimal.MavAutopilot.PX4 ? PX4_MODES : COPTER_MODES;
    const isIn = (mode: number) => this.#heartbeat?.customMode === mode;
    this.#tell(`flies north at ${SPEED_MPS} m/s, by its own MAVLink setpoints in ${modes.name}`);
    this.#streaming = true;
    yield* this.#ask(() => isIn(modes.flying), MavCmd.DO_SET_MODE, CUSTOM_MODE, modes.request);
    yield* this.#wait(CRUISE_S);

    this.#streaming = false;
    const isComingDown = () => isIn(modes.landing) || !this.#armed;
    if (!isComingDown()) this.#tell('asks to land');
    yield* this.#ask(isComingDown, MavCmd.NAV_LAND);
  }

  *#wait(durationS: number): Script {
    const endS = this.#timeS + durationS;
    while (this.#timeS < endS) yield;
  }

  /** Repeats a command until telemetry shows that it worked. */
  *#ask(worked: () => boolean, command: common.MavCmd, _param1 = 0, _param2 = 0): Script {
    while (!worked()) {
      this.#send(build(common.CommandLong, { ...TO_AUTOPILOT, command, _param1, _param2 }));
      const retryAtS = this.#timeS + RETRY_S;
      while (!worked() && this.#timeS < retryAtS) yield;
    }
  }

  #beat(): void {
    const { MavType, MavAutopilot, MavState } = minimal;
    this.#send(
      build(minimal.Heartbeat, {
        type: MavType.ONBOARD_CONTROLLER,
        autopilot: MavAutopilot.INVALID,
        systemStatus: MavState.ACTIVE,
        mavlinkVersion: 3,
      }),
    );
  }

  #sendVelocity(): void {
    this.#send(
      build(common.SetPositionTargetLocalNed, {
        ...TO_AUTOPILOT,
        timeBootMs: this.#timeS * 1000,
        coordinateFrame: common.MavFrame.LOCAL_NED,
        typeMask: VELOCITY_ONLY,
        vx: SPEED_MPS,
      }),
    );
  }

  #send(message: Message): void {
    this.#outbox.push(this.#writer.encode(message));
  }
}
