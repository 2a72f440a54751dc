import { setFlagsFromString } from 'node:v8';

/**
 * Sets V8 up for a small, long-lived program whose pauses matter. It holds for every thread, and must come
 * before the daemon's modules load, since loading them is what first grows the heap.
 */
export function applyHeapSettings(): void {
  // Each thread's young generation would grow to 48 MB. A small one is also collected in less time.
  setFlagsFromString('--max-semi-space-size=1');
  // That is too late for this thread's, which is kept small by this, as is the garbage in the old generation.
  setFlagsFromString('--optimize-for-size');
  // A real-time thread must not wait for helper threads of ordinary priority.
  setFlagsFromString('--no-parallel-scavenge');
}
