// Tests that wait for real sockets and processes run side by side, and those of one session share a guard.
import { AsyncLocalStorage } from 'node:async_hooks';
import { afterAll, describe, onTestFinished, test } from 'vitest';

type CleanUp = () => unknown;
type Step = (name: string, body: () => Promise<void>, runs?: boolean) => void;

const cleanUpsOfSession = new AsyncLocalStorage<CleanUp[]>();

/** Runs when the session ends, or else the test. Vitest's own hook can't tell concurrent tests apart. */
export function onFinished(cleanUp: CleanUp): void {
  const cleanUps = cleanUpsOfSession.getStore();
  if (cleanUps) cleanUps.push(cleanUp);
  else onTestFinished(async () => void (await cleanUp()));
}

/** Its steps run in order, beside those of other sessions, and each goes on from where the last one ended. */
export function session(name: string, define: (step: Step) => void): void {
  describe(name, { concurrent: true }, () => {
    const cleanUps: CleanUp[] = [];
    afterAll(async () => {
      for (const cleanUp of cleanUps.reverse()) await cleanUp();
    });
    define((title, body, runs = true) =>
      test(title, { concurrent: false, skip: !runs }, () => cleanUpsOfSession.run(cleanUps, body)));
  });
}

/** Made by the first step that asks for it. */
export function shared<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}
