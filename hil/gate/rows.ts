export interface Row {
  what: string;
  found: string;
  ok: boolean;
}

export interface Outcome {
  rows: Row[];
  /** For record.ts. */
  recordFile?: string;
}

export const describeRow = ({ what, found, ok }: Row): string =>
  `  ${ok ? 'ok    ' : 'FAILED'} ${what}: ${found}`;
