// What is left of a plan that was broken off, and how an agent goes on with it.
import { lengthOf, nextIndex, pointAlong } from '../../geometry/polyline.js';
import { length, subtract, type Vector3 } from '../../geometry/vector.js';
import type { Action } from '../../schema/action.js';
import type { Progress } from '../../schema/flow.js';
import { fingerprint } from '../governance/conduct.js';
import type { Home } from '../limits/boundaries.js';
import { homeShiftNedM } from '../limits/navigation.js';
import { type Chart, wayTo } from '../limits/way.js';
import type { Step } from '../step.js';
import { noPlan, type Plan } from './places.js';
import type { OpenFlow } from './state.js';
import { remainingS, type Track } from './track.js';

/** For the vehicle to catch up with its target, and come to rest. */
const SETTLING_S = 2;

const jobOf = (action: Action) => fingerprint({ ...action, resume: undefined, speed_mps: undefined });

function waypointOf({ count, first }: Plan, { line, flownM }: Track): number {
  return Math.max(first, count - (line.points.length - 1 - nextIndex(line, flownM)));
}

/** Undefined for an action that has no path. */
export function progressOf(plan: Plan, track: Track): Progress | undefined {
  if (plan.count === 0) return undefined;
  return {
    waypoint: waypointOf(plan, track),
    of: plan.count,
    remaining_s: Math.round(remainingS(track) + SETTLING_S),
  };
}

/**
 * The last target always stays, so that an action which failed after its path is not planned anew. With photos
 * left it begins where the vehicle was, which has coasted past them.
 */
export function remainderOf(plan: Plan, track: Track): Plan {
  const { line, flownM } = track;
  if (plan.count === 0) return plan;
  const ahead = line.points.slice(Math.max(1, nextIndex(line, flownM)));
  const isAtWork = plan.shotsLeftM.length > 0 && lengthOf(line) - flownM < (plan.facing?.leftM ?? 0);
  return {
    ...plan,
    targetsNedM: isAtWork ? [pointAlong(line, flownM), ...ahead] : ahead,
    first: waypointOf(plan, track),
    facing: plan.facing && { ...plan.facing, leftM: Math.min(plan.facing.leftM, lengthOf(line) - flownM) },
  };
}

/** Call as a flow stops executing. Each agent's last route, orbit or survey is kept until it has been finished. */
export function keepRemainder({ state: { flowTable } }: Step, open: OpenFlow, isFinished: boolean): void {
  const { run, flow } = open;
  if (run?.track) open.plan = remainderOf(open.plan, run.track);
  const { action, agent_id: agentId } = flow;
  if (!run?.home || !action || !['route', 'orbit', 'survey'].includes(action.type)) return;
  flowTable.unfinished = flowTable.unfinished.filter((each) => each.agentId !== agentId);
  if (!isFinished)
    flowTable.unfinished.push({ agentId, job: jobOf(action), plan: open.plan, home: run.home });
}

/** Home moves when the vehicle arms, as after a change of battery. */
function fromNewHome(plan: Plan, earlier: Home, now: Home): Plan {
  const shift = homeShiftNedM(earlier, now);
  const moved = (place: Vector3) => subtract(place, shift);
  const { facing } = plan;
  if (Number.isNaN(length(shift)))
    return noPlan('resume', 'it began with another kind of position', 'propose it anew');
  return {
    ...plan,
    targetsNedM: plan.targetsNedM.map(moved),
    facing: facing && 'towardNedM' in facing ? { ...facing, towardNedM: moved(facing.towardNedM) } : facing,
  };
}

export function resumedPlan(
  { state }: Step,
  agentId: string,
  action: Action,
  from: Vector3,
  chart: Chart,
): Plan {
  const kept = state.flowTable.unfinished.find(
    (each) => each.agentId === agentId && each.job === jobOf(action),
  );
  if (!kept) {
    const problem = `this ${action.type} is not the last one that was broken off since the guard started`;
    return noPlan('resume', problem, 'give the same fields as then, or leave out resume');
  }
  const plan = fromNewHome(kept.plan, kept.home, chart.home);
  const [next, ...later] = plan.targetsNedM;
  return next ? { ...plan, targetsNedM: [...wayTo(chart, from, next), ...later] } : plan;
}
