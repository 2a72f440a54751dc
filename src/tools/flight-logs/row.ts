/** One record of a self-describing log. Fields come and go between firmware versions. */
export interface Row {
  /** Undefined if this log's version of the record has no such field. */
  find(field: string): number | undefined;
  /** The first of these that the record has, or else NaN. */
  get(...fields: string[]): number;
}

export function rowOf(find: Row['find']): Row {
  return {
    find,
    get(...fields) {
      for (const field of fields) {
        const value = find(field);
        if (value !== undefined) return value;
      }
      return NaN;
    },
  };
}
