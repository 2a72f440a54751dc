// Whether a contract lets a frame pass that BAUD's gate would. It reads the state and changes nothing.
import { length, type Vector3 } from '../../geometry/vector.js';
import { reason } from '../governance/reason.js';
import { common } from '../mavlink/dialect.js';
import type { Request } from '../mavlink/request.js';
import type { Contract } from '../../schema/contract.js';
import type { Reason } from '../../schema/flow.js';
import { batteryFindings } from '../flows/assessment.js';
import { barToLink, boundAgent } from '../flows/link-flows.js';
import { checkPath } from '../limits/airspace.js';
import { type NavigationState, navigationState } from '../limits/navigation.js';
import type { Flight, Step } from '../step.js';
import { unreadParameter } from '../vehicle/autopilot.js';
import { barToAccess, barToLandingTarget } from './access.js';
import { type Check, checkFlying, checkMaximum, noFindings } from './checks.js';
import { type Flying, type Intent, LOST } from './intent.js';
import { checkMissionStart, checkMissionWrite } from './mission.js';
import { pacedVelocity } from './pace.js';
import { checkPermission, FLYING } from './permissions.js';
import { intentOf } from './reading.js';

export interface Judgement extends Check {
  /** Undefined on a link with no contract, and for a frame that was refused unread. */
  intent?: Intent;
  wantedNedMps?: Vector3;
  /** What the guard sends in its place, to keep it within the contract's speeds. */
  pacedNedMps?: Vector3;
}

const MOTION_CLASSES: readonly Request['class'][] = ['motion', 'land', 'return'];
/** A mission is a row of gotos, held to the same limits. */
const MISSIONS = ['missions', 'goto'] as const;

export const isMotion = (request: Request): boolean => MOTION_CLASSES.includes(request.class);

const only = (findings: Reason[]): Check => ({ findings, usage: {} });

function after(findings: Reason[], check: () => Check): Check {
  return findings.length > 0 ? only(findings) : check();
}

function standsStill({ demand: { targetNedM, velocityNedMps, accelerationNedMps2 } }: Flying): boolean {
  return length(velocityNedMps) === 0 && targetNedM.every(Number.isNaN) && !accelerationNedMps2.some(Boolean);
}

/** The autopilot's Return picks its own height and speed, but its way home is a straight line. */
function checkReturn(contract: Contract, { home, positionNedM }: NavigationState): Check {
  const { findings } = checkPath(contract, home, [positionNedM, [0, 0, positionNedM[2]]]);
  return only(findings.filter(({ code }) => code === 'prohibited_zone'));
}

function checkIntent(
  flight: Flight,
  contract: Contract,
  where: NavigationState | undefined,
  request: Request,
  intent: Intent,
): Check {
  const located = (check: (where: NavigationState) => Check) => () =>
    where ? check(where) : checkIntent(flight, contract, where, request, LOST);
  const unread = unreadParameter(flight.autopilot, flight.vehicle.parameters);
  if (unread && (intent.type === 'fly' || intent.type === 'fly_mission'))
    return only([reason('guard_not_proceeding', `${unread} has not been read`, 'wait')]);
  switch (intent.type) {
    case 'fly': {
      const battery = standsStill(intent) ? [] : batteryFindings(flight, contract);
      const barredNedMps = flight.state.raw.aim?.barredNedMps;
      return after(
        [...checkPermission(contract, [intent.action]), ...battery],
        located((here) => checkFlying(flight, contract, here, intent, barredNedMps)),
      );
    }
    case 'write_mission':
      return after(
        checkPermission(contract, MISSIONS),
        located((here) => checkMissionWrite(flight, contract, here, request.frame)),
      );
    case 'fly_mission':
      return after(
        [...checkPermission(contract, MISSIONS), ...batteryFindings(flight, contract)],
        located((here) => checkMissionStart(flight, contract, here, intent.index)),
      );
    case 'change_speed': {
      const check = only(checkPermission(contract, FLYING));
      checkMaximum(check, contract, intent.rule, intent.speedMps ?? 0);
      return check;
    }
    case 'set_takeoff_height': {
      const check = only(checkPermission(contract, FLYING));
      checkMaximum(check, contract, 'max_altitude_above_home_m', intent.heightM);
      return check;
    }
    case 'rtl':
      return after(
        checkPermission(contract, ['rtl']),
        located((here) => checkReturn(contract, here)),
      );
    case 'stop':
    case 'land':
      return only(checkPermission(contract, [intent.type]));
    case 'prepare':
      return only(checkPermission(contract, FLYING));
    case 'payload':
      return only(checkPermission(contract, [intent.needs, 'unchecked_commands']));
    case 'unchecked':
      return only(checkPermission(contract, [intent.needs], intent.what));
    case 'lost':
      return only([
        reason('guard_not_proceeding', 'home or the global position is not known', 'wait for a position fix'),
      ]);
    case 'unflyable':
      return only([reason('not_flyable', `${request.name}: ${intent.problem}`, intent.remedy)]);
  }
}

/** Undefined unless the frame is refused. */
export function judgeAccess(step: Step, link: string, request: Request): Judgement | undefined {
  const bar = barToAccess(step, link, request);
  return bar && only([bar]);
}

/** Undefined for a frame that no contract has a say in. `modeAsked` is the mode that it implies. */
export function judgeUnderContract(
  flight: Flight,
  link: string,
  request: Request,
  modeAsked: number | undefined,
): Judgement | undefined {
  if (request.frame.messageId === common.LandingTarget.MSG_ID) {
    const bar = barToLandingTarget(flight, link);
    return bar && only([bar]);
  }
  const contract = boundAgent(flight, link)?.entry.contract;
  const writes = request.class === 'mission_upload' || request.class === 'configuration';
  if (!isMotion(request) && !(contract && writes)) return undefined;

  const bar = barToLink(flight, link);
  if (!contract) return bar ? only([bar]) : noFindings();
  const where = navigationState(flight);
  const intent = intentOf(flight, where, request, modeAsked);
  const mayInterrupt =
    bar?.code === 'vehicle_busy' && contract.allowed_while_another_flies.some((type) => type === intent.type);
  if (bar && !mayInterrupt) return only([bar]);
  const judgement: Judgement = checkIntent(flight, contract, where, request, intent);
  judgement.intent = intent;
  if (where && intent.type === 'fly') judgement.pacedNedMps = pacedVelocity(flight, contract, where, intent);
  return judgement;
}
