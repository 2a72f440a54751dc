import { setFlagsFromString } from 'node:v8';
import { COMPILER_FLAGS } from '../threads/compiler-flags.js';

/**
 * Sets V8 up for a small, long-lived program whose pauses matter. Call it before the daemon's modules load,
 * which is what first grows the heap.
 */
export function applyHeapSettings(): void {
  // The young generation would grow to 48 MB.
  setFlagsFromString('--semi-space-growth-factor=1');
  // Otherwise up to three times the live heap is left as garbage.
  setFlagsFromString('--heap-growing-percent=20');
  // A real-time thread must not wait for helper threads of ordinary priority.
  setFlagsFromString('--no-parallel-scavenge');
  for (const flag of COMPILER_FLAGS) setFlagsFromString(flag);
}
