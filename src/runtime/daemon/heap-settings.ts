import { setFlagsFromString } from 'node:v8';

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
  // Node 20 has no middle tier, and would leave the code of a cycle unoptimised for most of a flight.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000');
}
