import { errorCode } from './error-text.js';

const DISK_FAULTS = new Set(['ENOSPC', 'EDQUOT', 'EROFS', 'EIO']);

/** Whether the disk is at fault, and not the path or its permissions, which a person must put right. */
export function isDiskFault(error: unknown): boolean {
  return DISK_FAULTS.has(errorCode(error) ?? '');
}
