/** Prints a figure beside its target, and fails the run if it misses. */
export function judge(what: string, value: number, bound: 'at most' | 'at least', target: number): void {
  const holds = value >= 0 && (bound === 'at most' ? value <= target : value >= target);
  console.log(
    `${holds ? 'met   ' : 'MISSED'}  ${what}: ${value.toFixed(2)} (${bound} ${Number(target.toPrecision(3))})`,
  );
  if (!holds) process.exitCode = 1;
}
