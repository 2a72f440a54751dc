import { setTimeout as delay } from 'node:timers/promises';

const POLL_S = 0.02;

/** The wall clock, which the firmware is paced to and the guard runs on. */
export const nowS = (): number => performance.now() / 1000;

export const sleep = (durationS: number): Promise<void> => delay(Math.max(durationS, 0) * 1000);

/** Resolves to the first truthy value of `probe`, or to undefined when the time is up. */
export async function poll<T>(timeoutS: number, probe: () => T | false | undefined): Promise<T | undefined> {
  const deadlineS = nowS() + timeoutS;
  for (;;) {
    const value = probe();
    if (value) return value;
    if (nowS() > deadlineS) return undefined;
    await sleep(POLL_S);
  }
}

/** Like `poll`, for something that the flight cannot go on without. */
export async function until<T>(
  what: string,
  timeoutS: number,
  probe: () => T | false | undefined,
): Promise<T> {
  const value = await poll(timeoutS, probe);
  if (value === undefined) throw new Error(`waited ${timeoutS} s for ${what}`);
  return value;
}

/** Acts now and then once a period, until the returned function is called. */
export function every(periodS: number, act: () => void): () => void {
  act();
  const timer = setInterval(act, periodS * 1000);
  return () => clearInterval(timer);
}
