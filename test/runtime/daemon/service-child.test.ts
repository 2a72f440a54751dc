import { expect, it, onTestFinished } from 'vitest';
import { ServiceChild } from '../../../src/runtime/daemon/service-child.js';
import { BusyError, Peer } from '../../../src/runtime/threads/peer.js';

it('queues only so much for a process that does not answer, and lets go of that when it is lost', async () => {
  const causes: string[] = [];
  const child = new ServiceChild(false, { onMessage: () => undefined, onLost: (why) => causes.push(why) });
  onTestFinished(() => child.kill('the test has ended'));
  const ledger = new Peer<{ flush(): void }>(child.ports.ledger, {});
  const waiting = Promise.allSettled(Array.from({ length: 1000 }, () => ledger.call('flush')));
  await expect(ledger.call('flush')).rejects.toThrow('not keeping up');
  child.kill('it hangs');
  await child.exited;
  expect((await waiting).every(({ reason }) => reason instanceof BusyError)).toBe(true);
  expect(causes).toEqual(['it hangs']);
});
