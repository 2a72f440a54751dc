// A command that was sent is not a fact. Whoever asked hears that it is done only when telemetry shows it.
import { length } from '../../geometry/vector.js';
import type { OrderResult } from '../../schema/action.js';
import { believedClimbMps } from '../hold/response.js';
import { lacksBrake, navigationState } from '../limits/navigation.js';
import { withoutNoise } from '../limits/stopping.js';
import { CMD, RESULT } from '../mavlink/dialect.js';
import { tellOperators } from '../output/notices.js';
import { acknowledge } from '../output/replies.js';
import { type Flight, record, type Step } from '../step.js';
import { KILL_S } from '../supervisor/cycle.js';
import { fallbackMode, isIn } from '../supervisor/mode-requests.js';
import { endingOf, isArming, isSeenLanding, latchCauseOf } from '../supervisor/view.js';
import { isOnGround } from '../vehicle/state.js';
import type { ReplyAddress, TrackedOrder } from './pending.js';

const KEPT_ORDERS = 8;
/** More than a hover's climb rate wanders, and less than ArduCopter's LAND_SPEED. */
const PLAIN_SINK_MPS = 0.4;
/** As long as a Kill is sent for. A Stop or a Land is a latch, and goes on being asked for. */
const CONFIRM_WITHIN_S = KILL_S;

function publish(step: Step, { result, reply }: TrackedOrder): void {
  record(step, { topic: '/orders', message: result });
  if (reply && result.state !== 'pending')
    acknowledge(step, reply, result.state === 'confirmed' ? RESULT.ACCEPTED : RESULT.FAILED);
}

function settle(step: Step, order: TrackedOrder, state: OrderResult['state'], message: string): void {
  order.result = { ...order.result, state, message };
  const { command } = order.result.order;
  if (state !== 'confirmed') tellOperators(step, 'critical', 'order_failed', `${command} ${message}`);
  publish(step, order);
}

const pendingOrders = ({ state }: Step) => state.orders.filter(({ result }) => result.state === 'pending');

export function trackOrder(step: Step, given: Omit<OrderResult, 'id'>, reply?: ReplyAddress): void {
  const { state, nowS } = step;
  const result = { id: (state.orders.at(-1)?.result.id ?? 0) + 1, ...given };
  const order = { result, givenS: nowS, wasRefused: false, reply };
  const [oldest] = state.orders;
  if (state.orders.length === KEPT_ORDERS && oldest?.result.state === 'pending')
    settle(step, oldest, 'not_confirmed', 'not confirmed; later orders came first, and it may have acted');
  state.orders = [...state.orders, order].slice(-KEPT_ORDERS);
  publish(step, order);
}

/** Call as the autopilot refuses a command of the guard's. */
export function noteRefusal(flight: Flight, command: number): void {
  const isModeRequest = flight.state.supervisor.modes.attempt?.command === command;
  for (const order of pendingOrders(flight))
    order.wasRefused ||=
      order.result.order.command === 'kill' ? command === CMD.COMPONENT_ARM_DISARM : isModeRequest;
}

/** Low down, ArduCopter reports a landing as soon as a Return begins. */
function isComingDown(flight: Flight): boolean {
  const { state, vehicle, autopilot } = flight;
  const sinks = believedClimbMps(flight) < -PLAIN_SINK_MPS;
  if (isSeenLanding(flight)) return autopilot.modeKind(vehicle.mode) === 'land' || sinks;
  return state.attitudeHold?.sinks === true && sinks;
}

/** A vehicle that has no brake mode is stopped by the guard's setpoints. */
function isKeptStill(flight: Flight): boolean {
  const { state, vehicle, autopilot } = flight;
  const here = lacksBrake(flight) && state.level === 'known' ? navigationState(flight) : undefined;
  const isStopping =
    latchCauseOf(state.supervisor) === 'operator_stop' && endingOf(state.supervisor) !== 'land';
  if (!here || !isStopping || autopilot.modeKind(vehicle.mode) !== 'setpoint') return false;
  return length(withoutNoise(here.velocityNedMps)) === 0;
}

/** What telemetry from after the order shows of it, if that is what was ordered. */
function evidence(flight: Flight, { result, givenS }: TrackedOrder): string | undefined {
  const { state, vehicle, autopilot } = flight;
  const { command } = result.order;
  if (vehicle.modeS < givenS) return undefined;
  if (!vehicle.armed) return isArming(flight) ? undefined : 'the vehicle is disarmed';
  if (command === 'kill') return undefined;
  if (isOnGround(vehicle)) return 'the vehicle is on the ground';
  const comesDown = isComingDown(flight);
  if (comesDown && command === 'land') return 'landing';
  if (comesDown && endingOf(state.supervisor) === 'land') return 'landing, as it cannot be kept in its place';
  if (command === 'stop' && isKeptStill(flight)) return 'kept still by the guard until Resume';
  const brake = fallbackMode(autopilot, 'brake');
  const isBraked = command === 'stop' && isIn(state.supervisor.modes, brake, autopilot);
  return isBraked ? `in ${autopilot.modeName(brake.mode)} until Resume` : undefined;
}

function reviewOrder(flight: Flight, order: TrackedOrder): void {
  const shown = evidence(flight, order);
  if (shown !== undefined) settle(flight, order, 'confirmed', shown);
  else if (flight.nowS - order.givenS < CONFIRM_WITHIN_S) return;
  else if (order.wasRefused) settle(flight, order, 'refused', 'refused by the autopilot');
  else
    settle(
      flight,
      order,
      'not_confirmed',
      'not confirmed; telemetry does not show it, but it may have acted',
    );
}

function reviewEnding(flight: Flight): void {
  const { state, autopilot } = flight;
  if (!state.pendingEnding) return;
  const { ending, reply } = state.pendingEnding;
  const isTaken =
    ending === 'land'
      ? isComingDown(flight)
      : isIn(state.supervisor.modes, fallbackMode(autopilot, ending), autopilot);
  if (!isTaken && endingOf(state.supervisor) === ending) return;
  acknowledge(flight, reply, isTaken ? RESULT.ACCEPTED : RESULT.FAILED);
  state.pendingEnding = undefined;
}

/** Call each cycle, after the decision. */
export function reviewOutcomes(flight: Flight): void {
  for (const order of pendingOrders(flight)) reviewOrder(flight, order);
  reviewEnding(flight);
}
