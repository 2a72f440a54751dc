// Whether a contract lets a frame pass that BAUD's gate would. It reads the state and changes nothing.
import { length, type Vector3 } from '../../geometry/vector.js';
import { reason } from '../governance/reason.js';
import { common } from '../mavlink/dialect.js';
import type { Request } from '../mavlink/request.js';
import type { Reason } from '../../schema/flow.js';
import { batteryFindings } from '../flows/battery.js';
import { endsOwnReturn } from '../flows/link-return.js';
import { type OwnAction, weigh } from '../flows/own-flows.js';
import { restingPointNedM } from '../flows/plan.js';
import type { ContractedAgent } from '../flows/state.js';
import { termsOf } from '../flows/table.js';
import { mayInterrupt } from '../flows/turns.js';
import { gateFacts } from '../gate/facts.js';
import { barToLink, boundAgent } from '../flows/link-flows.js';
import { checkDescent } from '../limits/airspace.js';
import { checkOwnReturn } from '../limits/own-return.js';
import type { Terms } from '../limits/terms.js';
import { isOnGround } from '../vehicle/state.js';
import { type NavigationState, navigationState } from '../limits/navigation.js';
import type { Flight, Step } from '../step.js';
import { unreadParameter } from '../vehicle/autopilot.js';
import { barToAccess, barToLandingTarget } from './access.js';
import { type Check, checkFlying, checkMaximum, noFindings } from './checks.js';
import { type Flying, type Intent, isWayOut, LOST } from './intent.js';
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
  /** The way home that the guard flies in place of a Return. */
  instead?: OwnAction;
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

/** The autopilot's Return picks its own way and height. Where those would break a limit, the guard flies home. */
function checkReturn(flight: Flight, agent: ContractedAgent, here: NavigationState): Judgement {
  if (isOnGround(flight.vehicle)) return noFindings();
  const findings = checkOwnReturn(
    flight,
    termsOf(flight, agent, { type: 'rtl' }),
    here.home,
    restingPointNedM(here),
  );
  if (findings.length === 0 || gateFacts(flight).bar) return only(findings);
  const own = weigh(flight, agent, 'rtl');
  return { ...only(own.objections.filter(({ code }) => code !== 'vehicle_busy')), instead: own };
}

/** In a hold any landing is better than none. */
function checkLanding(flight: Flight, terms: Terms, here: NavigationState | undefined): Check {
  return only(here && !gateFacts(flight).bar ? checkDescent(terms, here.home, restingPointNedM(here)) : []);
}

function checkIntent(
  flight: Flight,
  agent: ContractedAgent,
  where: NavigationState | undefined,
  request: Request,
  intent: Intent,
): Check {
  const contract = termsOf(flight, agent);
  const located = (check: (where: NavigationState) => Check) => () =>
    where ? check(where) : checkIntent(flight, agent, where, request, LOST);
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
        located((here) => checkReturn(flight, agent, here)),
      );
    case 'stop':
      return only(checkPermission(contract, ['stop']));
    case 'land':
      return after(checkPermission(contract, ['land']), () => checkLanding(flight, contract, where));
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
  const agent = boundAgent(flight, link);
  // The site has no say in how a vehicle on the ground is set up.
  const configures = request.class === 'configuration' && !flight.state.flowTable.siteBound.includes(link);
  if (!isMotion(request) && !(agent && (request.class === 'mission_upload' || configures))) return undefined;

  if (!agent) {
    const kind = modeAsked === undefined ? undefined : flight.autopilot.modeKind(modeAsked);
    const bar = barToLink(flight, link, kind === 'land' || kind === 'return');
    return only(bar ? [bar] : []);
  }
  const where = navigationState(flight);
  const intent = intentOf(flight, where, request, modeAsked);
  const bar = barToLink(flight, link, isWayOut(intent));
  const takesTurn = () =>
    mayInterrupt(flight, agent, intent.type) || endsOwnReturn(flight, link, intent.type, modeAsked);
  if (bar && !(bar.code === 'vehicle_busy' && bar.rule === undefined && takesTurn())) return only([bar]);
  const judgement: Judgement = checkIntent(flight, agent, where, request, intent);
  judgement.intent = intent;
  if (where && intent.type === 'fly')
    judgement.pacedNedMps = pacedVelocity(flight, termsOf(flight, agent), where, intent);
  return judgement;
}
