const PERIOD_MS = 120_000;

/**
 * For each long-lived heap of a child, which is started with `--expose-gc`. Little reaches their old generations,
 * so V8 would go for hours without a full collection, and that garbage would grow by 2 MB an hour in each.
 */
export function sweepHeapRegularly(): void {
  setInterval(() => globalThis.gc?.(), PERIOD_MS).unref();
}
