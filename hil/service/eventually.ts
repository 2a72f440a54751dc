import { nowS, sleep } from '../flight/clock.js';

const POLL_S = 0.1;

/** Resolves to the first answer that fits. A question that fails is asked again. */
export async function eventually<T>(
  what: string,
  timeoutS: number,
  ask: () => Promise<T>,
  fits: (answer: T) => boolean = () => true,
): Promise<T> {
  const deadlineS = nowS() + timeoutS;
  let last: unknown;
  do {
    try {
      const answer = await ask();
      if (fits(answer)) return answer;
      last = JSON.stringify(answer);
    } catch (error) {
      last = error;
    }
    await sleep(POLL_S);
  } while (nowS() < deadlineS);
  throw new Error(`waited ${timeoutS} s for ${what}; the last answer was ${String(last)}`);
}
