import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { ErrorCode, ListToolsRequestSchema, McpError } from '@modelcontextprotocol/sdk/types.js';
import type { GuardClient } from '../client/guard-client.js';
import { answerOf, inputSchemaOf, TOOLS } from '../client/tools.js';

/** An MCP server with an agent's rights and no more. It asks the guard nothing until a tool is called. */
export function createMcpServer(guard: GuardClient, version: string): McpServer {
  const mcp = new McpServer({ name: 'baudguard', version });
  mcp.server.registerCapabilities({ tools: {} });
  mcp.server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: TOOLS.map((tool) => ({
      name: tool.name,
      description: tool.description,
      inputSchema: inputSchemaOf(tool),
      annotations: { readOnlyHint: !tool.movesVehicle },
    })),
  }));
  // The SDK's own handler would refuse arguments that are null or text before a tool could read them.
  mcp.server.fallbackRequestHandler = async ({ method, params }, { signal }) => {
    if (method !== 'tools/call') throw new McpError(ErrorCode.MethodNotFound, 'Method not found');
    const tool = TOOLS.find(({ name }) => name === params?.name);
    const { text, isError } = tool
      ? await answerOf(tool, guard, params?.arguments, signal)
      : { text: `No such tool. There are: ${TOOLS.map(({ name }) => name).join(', ')}.`, isError: true };
    return { content: [{ type: 'text', text }], isError };
  };
  return mcp;
}
