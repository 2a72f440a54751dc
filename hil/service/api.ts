// The guard's API at the address of config/raspberry-pi.yaml.
import { type OperatorOrder, type OrderResult, orderResultSchema } from '../../src/schema/action.js';
import { type Health, healthSchema } from '../../src/schema/health.js';
import { eventually } from './eventually.js';

const API = 'http://127.0.0.1:8080/v1';
const TIMEOUT_MS = 10_000;

export function untilHealth(
  what: string,
  timeoutS: number,
  fits: (health: Health) => boolean,
): Promise<Health> {
  return eventually(what, timeoutS, async () => healthSchema.parse(await call('health')), fits);
}

export async function order(token: string, body: OperatorOrder): Promise<OrderResult> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  return orderResultSchema.parse(
    await call('orders', { method: 'POST', headers, body: JSON.stringify(body) }),
  );
}

async function call(path: string, request: RequestInit = {}): Promise<unknown> {
  const response = await fetch(`${API}/${path}`, { ...request, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`/${path} answered ${response.status}: ${await response.text()}`);
  return response.json();
}
