// Values from a log, as they appear in a message.

/** Text from a file may hold a newline or an escape code. */
export function quoted(text: string): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text.slice(0, 64)).replace(/[^ -~]/g, escape);
}

export function seconds(nanoseconds: bigint | number | string): string {
  return `${(Number(nanoseconds) / 1e9).toFixed(3)} s`;
}

export function rounded(value: number): number {
  return Number(value.toFixed(3));
}
