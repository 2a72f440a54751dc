import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { GuardClient, GuardError } from '../service/client/index.js';
import { createMcpServer } from '../service/mcp/server.js';
import { UsageError } from '../schema/usage-error.js';

/** `baudguard mcp`. The process ends when its input does, and the last call has been answered. */
export async function runMcp({ url }: { url: string }, version: string): Promise<void> {
  let guard;
  try {
    guard = new GuardClient({ url });
  } catch (error) {
    throw error instanceof GuardError ? new UsageError(error.message) : error;
  }
  await createMcpServer(guard, version).connect(new StdioServerTransport());
}
