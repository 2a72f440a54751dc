import { BusyError } from './peer.js';

/** `work`, or a `BusyError` if it takes longer. The work itself goes on. */
export function within<T>(timeoutMs: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new BusyError('it does not answer')), timeoutMs);
    work.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}
