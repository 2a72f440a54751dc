// Which frames fly the vehicle, and so must arrive soon or never.
import { parseFrame } from '../../kernel/mavlink/frame.js';
import { type Request, requestIn } from '../../kernel/mavlink/request.js';
import type { Origin } from './transport.js';

/** Two cycles. A setpoint or a command that is sent late is worse than one that is not sent. */
export const MAX_STEERING_WAIT_MS = 200;
const STEERING_CLASSES = new Set(['motion', 'land', 'return', 'disarm']);

/** Undefined unless it is a setpoint, a mode request, arming, a kill or the like. */
export function steeringIn(frame: Uint8Array, origin: Origin): Request | undefined {
  if (origin === 'autopilot') return undefined;
  const request = requestIn(parseFrame(frame));
  return request.act !== undefined || STEERING_CLASSES.has(request.class) ? request : undefined;
}
