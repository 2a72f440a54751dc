import type { Doubt, DoubtKind } from './report.js';

/**
 * What each kind of doubt takes away. Any doubt keeps the whole log from holding. One that `spoils` also
 * keeps each property from holding; the others leave true what was found in the records that are there.
 */
export const DOUBTS: Record<DoubtKind, { incomplete: boolean; spoils: boolean }> = {
  damage: { incomplete: true, spoils: true },
  gap: { incomplete: true, spoils: true },
  invalid_record: { incomplete: true, spoils: true },
  mismatch: { incomplete: true, spoils: true },
  missing_record: { incomplete: true, spoils: false },
  no_cycles: { incomplete: false, spoils: true },
  pause: { incomplete: false, spoils: false },
  not_enforced: { incomplete: false, spoils: true },
  can_never_fire: { incomplete: false, spoils: true },
  other_parameters: { incomplete: false, spoils: false },
  not_sealed: { incomplete: false, spoils: false },
};

/** Keeps the first doubt of each kind, and counts the rest. */
export class Doubts {
  readonly list: Doubt[] = [];

  add(kind: DoubtKind, message: string): void {
    const known = this.list.find((doubt) => doubt.kind === kind);
    if (known) known.count++;
    else this.list.push({ kind, message, count: 1 });
  }
}
