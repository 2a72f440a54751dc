import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { GuardClient } from '../client/guard-client.js';
import { answerOf, TOOLS } from '../client/tools.js';

/** An MCP server with an agent's rights and no more. It asks the guard nothing until a tool is called. */
export function createMcpServer(guard: GuardClient, version: string): McpServer {
  const server = new McpServer({ name: 'baudguard', version });
  for (const tool of TOOLS) {
    const { name, description, input: inputSchema, movesVehicle } = tool;
    const annotations = { readOnlyHint: !movesVehicle };
    server.registerTool(name, { description, inputSchema, annotations }, async (input, { signal }) => {
      const { text, isError } = await answerOf(tool.run(guard, input, signal));
      return { content: [{ type: 'text', text }], isError };
    });
  }
  return server;
}
