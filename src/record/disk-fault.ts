const DISK_FAULTS = new Set(['ENOSPC', 'EDQUOT', 'EROFS', 'EIO']);

/** Whether the disk is at fault, and not the path or its permissions, which a person must put right. */
export function isDiskFault(error: unknown): boolean {
  return error instanceof Error && DISK_FAULTS.has((error as NodeJS.ErrnoException).code ?? '');
}
