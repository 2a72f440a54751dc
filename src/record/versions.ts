import { RECORD_FORMAT_VERSION } from './format.js';
import { UsageError } from '../schema/usage-error.js';

/** The first that was released. */
export const OLDEST_FORMAT_VERSION = 2;

export class FormatVersionError extends UsageError {
  /** The message without the file's path. */
  readonly reason: string;

  constructor(path: string, reason: string) {
    super(`cannot read ${path}: ${reason}`);
    this.reason = reason;
  }
}

export function checkFormatVersion(path: string, version: number): void {
  if (version >= OLDEST_FORMAT_VERSION && version <= RECORD_FORMAT_VERSION) return;
  const readable = `this baudguard reads versions ${OLDEST_FORMAT_VERSION} to ${RECORD_FORMAT_VERSION}`;
  const advice = version > RECORD_FORMAT_VERSION ? '; upgrade baudguard' : '';
  throw new FormatVersionError(path, `its format is version ${version}, and ${readable}${advice}`);
}
