/** For a child of the guard. A signal that is sent to every process must leave the guard the time to end it. */
export function outlastSignals(): void {
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => undefined);
}
