import { open } from 'node:fs/promises';

/** A new file's name survives a power cut only after this. Some file systems can't do it, which is no error. */
export async function syncFolder(directory: string): Promise<void> {
  const folder = await open(directory).catch(() => undefined);
  await folder?.sync().catch(() => undefined);
  await folder?.close();
}
