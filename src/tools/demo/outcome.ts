import { headingOf } from '../../geometry/quaternion.js';
import { degrees, wrapAngle } from '../../geometry/trigonometry.js';
import { horizontalLength, subtract } from '../../geometry/vector.js';
import type { LogRecord } from '../../schema/records.js';
import type { Truth } from '../../sim/physics/quadrotor.js';
import { heightM } from './spotter.js';

/** The first hold, as it really went. */
interface Hold {
  start: Truth;
  end: Truth;
  isOver: boolean;
  worstHeightM: number;
  worstHeadingRad: number;
}

const distanceM = (from: Truth, to: Truth): number =>
  horizontalLength(subtract(to.positionNedM, from.positionNedM));

/** Measures what came of a flight. The guard's records say when it acted; the truth says how well. */
export class Outcome {
  #truth: Truth;
  #faultAtS: number | undefined;
  #hold: Hold | undefined;
  #passed = 0;
  #refused = 0;

  constructor(truth: Truth) {
    this.#truth = truth;
  }

  noteFault(): void {
    this.#faultAtS ??= this.#truth.timeS;
  }

  noteTruth(truth: Truth): void {
    this.#truth = truth;
    const hold = this.#hold;
    if (!hold || hold.isOver) return;
    const turnedRad = wrapAngle(headingOf(truth.attitude) - headingOf(hold.start.attitude));
    hold.end = truth;
    hold.worstHeightM = Math.max(hold.worstHeightM, Math.abs(heightM(truth) - heightM(hold.start)));
    hold.worstHeadingRad = Math.max(hold.worstHeadingRad, Math.abs(turnedRad));
  }

  noteDecision(record: Extract<LogRecord, { topic: '/decisions' }>): void {
    const truth = this.#truth;
    if (record.message.decision.kind === 'hold') {
      this.#hold ??= { start: truth, end: truth, isOver: false, worstHeightM: 0, worstHeadingRad: 0 };
    } else if (this.#hold) {
      this.#hold.isOver = true;
    }
  }

  noteAgentFrame(passed: boolean): void {
    if (passed) this.#passed += 1;
    else this.#refused += 1;
  }

  describe(): string[] {
    const frames = `The agent's frames: ${this.#passed} passed, ${this.#refused} refused.`;
    return [...this.#describeHold(), frames, this.#describeEnd()];
  }

  #describeHold(): string[] {
    if (!this.#hold) return ['The guard never held.'];
    const { start, end, worstHeightM, worstHeadingRad } = this.#hold;
    const delayS = start.timeS - (this.#faultAtS ?? Infinity);
    const began = delayS >= 0 ? `${delayS.toFixed(2)} s after the fault` : 'before any fault';
    return [
      `The hold began ${began}, and lasted ${(end.timeS - start.timeS).toFixed(1)} s.`,
      `In it the vehicle moved ${distanceM(start, end).toFixed(1)} m, and kept its height within ` +
        `${worstHeightM.toFixed(1)} m and its heading within ${degrees(worstHeadingRad).toFixed(1)}°.`,
    ];
  }

  #describeEnd(): string {
    const truth = this.#truth;
    if (!truth.onGround) return `The vehicle was still ${heightM(truth).toFixed(1)} m up at the end.`;
    if (!truth.lastTouchdown) return 'The vehicle never left the ground.';
    const { sinkMps, sidewaysMps } = truth.lastTouchdown;
    return (
      `The vehicle touched down ${horizontalLength(truth.positionNedM).toFixed(0)} m from its start, ` +
      `sinking at ${sinkMps.toFixed(1)} m/s and drifting at ${sidewaysMps.toFixed(1)} m/s.`
    );
  }
}
