// An operator's Kill is obeyed at once, is sent for 3 s at most, and bars the agent until Resume.
import type { Cycle } from '../cycle.js';
import { seconds } from '../wording.js';
import type { Fault } from './fault.js';
import type { Scene } from './scene.js';

const [SENDING_NS, SLACK_NS] = [3e9, 0.2e9];

const WITHOUT_CAUSE: Fault = [
  'kill_without_cause',
  'the guard killed, though neither an operator nor its fallback called for it',
];
const LIFTED: Fault = ['kill_lifted_without_cause', 'a kill ended, though no operator sent Resume'];
const ignored = (kind: string): Fault => [
  'kill_ignored',
  `an operator sent a kill, but the decision was ${kind}`,
];

const isCalledFor = ({ config, control }: Scene, { decision }: Cycle) =>
  control.explains('kill') || (config.fallback === 'kill' && Boolean(decision?.latch));

/** In format 2 the decision was `engage_kill`, and the kill was sent, until Resume. */
function faultInEndlessKill(scene: Scene, cycle: Cycle, kind: string): Fault | undefined {
  const before = scene.standing?.decision?.decision.kind;
  const [wasKill, isKill] = [before === 'engage_kill', kind === 'engage_kill'];
  if (scene.control.isKilled && !isKill) return ignored(kind);
  if (before && isKill && !wasKill && !isCalledFor(scene, cycle)) return WITHOUT_CAUSE;
  return wasKill && !isKill && !scene.control.causes.has('resume') ? LIFTED : undefined;
}

/** `scene.standing` is still the cycle before. */
export function faultInKill(scene: Scene, cycle: Cycle, kind: string): Fault | undefined {
  if (scene.isFormat2) return faultInEndlessKill(scene, cycle, kind);
  const { control, standing, vehicle } = scene;
  const nowNs = Number(cycle.stampNs);
  const isKill = kind === 'engage_kill';
  if (isKill && standing?.decision?.decision.kind !== 'engage_kill') {
    if (standing && !control.isKilled && !isCalledFor(scene, cycle)) return WITHOUT_CAUSE;
    if (!control.isKilled) control.noteKill(nowNs);
  }
  if (!control.isKilled) return undefined;

  const ageNs = nowNs - control.killedNs;
  if (cycle.actuation?.actuator_command?.throttle && ageNs > SENDING_NS + SLACK_NS)
    return ['kill_outlasted', `a kill was still being sent ${seconds(ageNs)} after it was called for`];
  const isDue = control.causes.has('kill') && ageNs < SENDING_NS - SLACK_NS && vehicle?.armed;
  if (isDue && !isKill) return ignored(kind);
  return kind === 'proceed' ? LIFTED : undefined;
}
