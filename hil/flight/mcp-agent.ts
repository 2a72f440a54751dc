import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { z } from 'zod';
import type { Action } from '../../src/schema/action.js';
import { flowSchema } from '../../src/schema/flow.js';
import { isOpen } from '../../src/schema/readings.js';

const toolResult = z.object({ content: z.tuple([z.object({ text: z.string() })]), isError: z.boolean() });
const flowSummary = flowSchema.pick({ dfid: true, state: true, reasons: true });

/** The official MCP client, on `baudguard mcp` in a process of its own. */
export class McpAgent {
  private constructor(readonly client: Client) {}

  /** `cli` is the path of the `baudguard` command's script. */
  static async connect(cli: string, url: string, token: string): Promise<McpAgent> {
    const client = new Client({ name: 'mcp-agent', version: '1' });
    const args = [cli, 'mcp', '--url', url];
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env: { BAUDGUARD_TOKEN: token } }),
    );
    return new McpAgent(client);
  }

  /** Throws the tool's own words if it fails. */
  async call(name: string, input: Record<string, unknown> = {}): Promise<Record<string, unknown>> {
    const { content, isError } = toolResult.parse(await this.client.callTool({ name, arguments: input }));
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text) as Record<string, unknown>;
  }

  /** Resolves once the flow has ended, or needs an operator. */
  async fly(action: Action): Promise<z.infer<typeof flowSummary>> {
    const { mission_context_hash } = await this.call('get_context');
    const proposal = { mission_context_hash, action, justification: 'The scenario asks.', confidence: 0.9 };
    let flow = flowSummary.parse(await this.call('emit_policy_proposal', proposal));
    while (isOpen(flow) && flow.state !== 'ESCALATED') {
      flow = flowSummary.parse(await this.call('wait_for_flow', { dfid: flow.dfid }));
    }
    return flow;
  }
}
