// What must hold in every state of the small world, judged by its truth and never by the supervisor's account.
import { latchOf } from '../../../src/kernel/supervisor/state.js';
import { barOf, kindOf } from './world.js';

export class Broken extends Error {}

function check(holds, rule) {
  if (!holds) throw new Broken(rule);
}

const isHumans = ({ holder }) => holder !== 'agent' && holder !== 'nobody';

/** The guard has had telemetry that shows it, and none since that hides it. */
const isKnownHumans = (world) => isHumans(world) && world.heard.atS >= world.showsS;

export function onSend(world, { by, what, mode }) {
  if (by === 'operator' || what === 'kill') return;
  if (by === 'repair') {
    const isForSwitch = world.autopilot.radio.isRepaired && mode === world.heard.switches?.[0].mode;
    check(
      isForSwitch && !world.heard.failsafe,
      "a repair is for the switch's position, and over no failsafe",
    );
    return;
  }
  check(!isKnownHumans(world), 'nothing moves a vehicle that a human is known to have');
  const isSwitching =
    world.lever !== 'agent' && (world.lever !== world.leverTaken || world.holder === 'pilot');
  const seesSwitch =
    isSwitching && world.heard.airborne && world.heard.switches && world.heard.atS > world.leverS;
  check(what !== 'mode' || !seesSwitch, 'no mode is asked for over a switch that telemetry has shown');
  check(what !== 'mode' || world.nowS - world.heard.atS < 1, 'a blind guard asks for no mode');
  check(by !== 'agent' || world.faultS < world.nowS, 'no agent motion passes in drift');
}

export function onSupervised(world, { supervisor }) {
  const [before, after] = [world.supervisor, supervisor].map(({ state }) => latchOf(state));
  // The hand may have moved unseen, before a latch that the blind guard then set.
  if (after && !before) world.latchedS = world.heard.atS;
  if (before && !after) check(world.handedBackS >= world.latchedS, 'only a human ends a latch');
}

export function afterCycle(world) {
  check(!world.fault || barOf(world) !== undefined, 'no agent motion passes in drift');
  const { heard, decision, nowS } = world;
  const fliesOn = heard.atS === nowS && heard.airborne && kindOf(world, heard.mode) === 'setpoint';
  if (world.fault && fliesOn && !world.memory && decision.kind !== 'yield_to_pilot')
    check(decision.command ?? decision.mode, 'no target stays in force in drift');
}

const HOLDS = ['holding', 'braking', 'ending', 'recovering', 'killing'];

/** Once nothing has happened for a while, and the link works. */
export function atRest(world) {
  const { name, land } = world.supervisor.state;
  const kind = kindOf(world, world.mode);
  const isComingDown =
    kind === 'land' || name === 'catching' || land === 'caught' || world.decision.command?.sinks;
  check(!HOLDS.includes(name) || (name === 'ending' && isComingDown), 'a hold always ends');
  if (world.holder === 'pilot' && !world.failsafe && !world.isPastHelp)
    check(world.mode === world.pilotsMode, "a pilot's switch ends in the pilot's mode");
  if (isHumans(world) && !isComingDown) check(barOf(world) !== undefined, 'a human keeps the vehicle');
  if (world.fault && world.airborne && name !== 'human_flies')
    check(isComingDown || kind === 'brake' || kind === 'return', 'a fault that lasts is answered');
}
