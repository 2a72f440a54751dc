// `baudguard/langchain`. Only this file needs @langchain/core, which is an optional peer dependency.
import { DynamicStructuredTool, type StructuredToolInterface } from '@langchain/core/tools';
import { readArguments } from './arguments.js';
import type { GuardClient } from './guard-client.js';
import { answerOf, type Tool, TOOLS } from './tools.js';

/** LangChain checks a call against the schema before the tool sees it, so it is read leniently before that. */
class GuardTool extends DynamicStructuredTool<Tool['input']> {
  override call: DynamicStructuredTool<Tool['input']>['call'] = (given, ...rest) =>
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- `invoke` unwraps a tool call, and then comes here
    super.call(readArguments(this.schema, given) as typeof given, ...rest);
}

/**
 * The four tools of `baudguard mcp`, for LangChain.js.
 *
 * ```ts
 * const pilot = model.bindTools(guardTools(new GuardClient({ url })));
 * ```
 */
export function guardTools(guard: GuardClient): StructuredToolInterface[] {
  return TOOLS.map(
    (tool) =>
      new GuardTool({
        name: tool.name,
        description: tool.description,
        schema: tool.input,
        verboseParsingErrors: true,
        func: async (input, _run, config) => (await answerOf(tool, guard, input, config?.signal)).text,
      }),
  );
}
