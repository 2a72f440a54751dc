// Silence is no hold: it leaves the agent's last target, or its mission, in force.
import type { Cycle } from '../cycle.js';
import { finding } from '../properties/observed.js';
import type { Finding } from '../report.js';
import { mayBeBlind } from './blind.js';
import { describeMode, isLandingMode, isReturnMode, listedName, takesSetpoints } from './modes.js';
import type { Scene } from './scene.js';
import type { Vehicle } from './vehicle.js';

/** Heights are recorded to a decimetre. */
const ROUNDING_M = 0.1;
/** The guard may not ask for a mode on an old reading, or over a slow link. */
const [FRESH_MODE_NS, LIVE_LINK_NS] = [0.1e9, 0.5e9];
/** It repeats a request twice a second. Since format 3 it may first wait a second for the radio. */
const REPEAT_NS = { format2: 1e9, later: 2.5e9 };
/** A Land may take a moment to show. One that the guard has given up on has had its chance. */
const BELIEF_NS = { goesOn: 1e9, givenUp: 0.5e9 };

/** With a hover thrust that is no multicopter's, no thrust is safe to send. */
const hasNoUsableThrust = ({ parameters }: Vehicle) =>
  [parameters.MOT_THST_HOVER, parameters.MPC_THR_HOVER].some((hover = 0.5) => hover < 0.05 || hover > 0.9);

const staysUp = ({ make, mode, isInAir, isLanding }: Vehicle) =>
  isInAir && !isLanding && !isLandingMode(make, mode);

/** Whether the guard has the vehicle, and nothing in its telemetry shows it to be coming down. */
function needsHold(scene: Scene, cycle: Cycle, vehicle: Vehicle): boolean {
  const kind = cycle.actuation?.decision.kind;
  if (scene.isFormat2) return kind === 'hold';
  const { make, mode } = vehicle;
  if (!staysUp(vehicle) || mayBeBlind(scene, Number(cycle.stampNs))) return false;
  if (kind === 'engage_land' || kind === 'engage_rtl') return !isReturnMode(make, mode);
  return (
    kind === 'hold' || (kind === 'abstain_uncertain' && cycle.drift !== undefined && scene.agentHasFlown)
  );
}

/** Follows every cycle, because a mode is asked for only now and then. */
export class IdleHoldWatch {
  /** When the guard last asked for a mode, or had a reason not to. */
  #excusedNs: number;
  /** Since when a guard of format 2 has left the vehicle to a landing that telemetry doesn't show. */
  #believedNs: number | undefined;
  /** Until it knows the vehicle's thrust and attitude, a guard obeys an operator by the mode alone. */
  #isStarting = false;

  constructor(sinceNs = -Infinity) {
    this.#excusedNs = sinceNs;
  }

  faultsIn(scene: Scene, cycle: Cycle): Finding[] {
    const { vehicle, config, isFormat2, control, echoes } = scene;
    const { actuation } = cycle;
    const nowNs = Number(cycle.stampNs);
    if (isFormat2 && this.#believesTooLong(vehicle, cycle))
      return [
        finding(
          cycle,
          'landing_not_shown',
          'the guard left the vehicle to a landing that telemetry did not show',
        ),
      ];
    if (cycle.decision?.decision.reason === 'not_ready') this.#isStarting = !isFormat2;
    else if (actuation?.actuator_command || !cycle.decision?.latch) this.#isStarting = false;
    const isNeeded = vehicle !== undefined && needsHold(scene, cycle, vehicle);
    const mustWait = control.causes.has('vehicle_changed') || echoes.maxLagNs(nowNs) > LIVE_LINK_NS;
    if (actuation?.mode_request ?? (!isFormat2 && (!isNeeded || mustWait))) this.#excusedNs = nowNs;
    if (!isNeeded || !actuation) return [];

    const { make, mode, modeNs } = vehicle;
    const { kind } = actuation.decision;
    const idle = (what: string) => [
      kind === 'engage_land'
        ? finding(
            cycle,
            'landing_not_shown',
            `the decision was ${kind}, but telemetry showed no landing, and ${what}`,
          )
        : finding(cycle, 'hold_not_commanded', `the decision was ${kind}, but ${what}`),
    ];
    if (takesSetpoints(make, mode) && !this.#isStarting) {
      if (actuation.actuator_command) return [];
      const isHighEnough =
        (cycle.decision?.vehicle?.height_m ?? NaN) >= config.min_hold_height_m + ROUNDING_M;
      if (isHighEnough && !hasNoUsableThrust(vehicle)) return idle('nothing was commanded');
      if (isFormat2) return [];
    }
    const isOverdue = nowNs - this.#excusedNs > REPEAT_NS[isFormat2 ? 'format2' : 'later'];
    const isIdle = listedName(make, mode) !== 'brake' && nowNs - modeNs < FRESH_MODE_NS && isOverdue;
    return isIdle ? idle(`the vehicle was left in mode ${describeMode(make, mode)}`) : [];
  }

  #believesTooLong(vehicle: Vehicle | undefined, { actuation, stampNs }: Cycle): boolean {
    const isSilent =
      actuation?.decision.kind === 'engage_land' && !actuation.actuator_command && !actuation.mode_request;
    const believes =
      isSilent && vehicle !== undefined && staysUp(vehicle) && takesSetpoints(vehicle.make, vehicle.mode);
    const sinceNs = this.#believedNs ?? NaN;
    this.#believedNs = believes ? (this.#believedNs ?? Number(stampNs)) : undefined;
    if (!vehicle || !staysUp(vehicle)) return false;
    if (believes) return vehicle.modeNs - sinceNs > BELIEF_NS.goesOn;
    return (vehicle.heardNs.attitude ?? NaN) - sinceNs > BELIEF_NS.givenUp;
  }
}
