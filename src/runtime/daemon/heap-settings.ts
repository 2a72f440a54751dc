import { setFlagsFromString } from 'node:v8';

/**
 * Sets V8 up for a small, long-lived program whose pauses matter. Call it before the daemon's modules load,
 * which is what first grows the heap, and again once its threads run: each new one resets the growth factor.
 */
export function applyHeapSettings(): void {
  // Each young generation would grow to 48 MB. The first flag is for new threads, and the second for this one.
  setFlagsFromString('--max-semi-space-size=1');
  setFlagsFromString('--semi-space-growth-factor=1');
  // Otherwise up to three times the live heap is left as garbage.
  setFlagsFromString('--heap-growing-percent=20');
  // A real-time thread must not wait for helper threads of ordinary priority.
  setFlagsFromString('--no-parallel-scavenge');
}
