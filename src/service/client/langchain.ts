// `baudguard/langchain`. Only this file needs @langchain/core, which is an optional peer dependency.
import { type StructuredToolInterface, tool } from '@langchain/core/tools';
import type { GuardClient } from './guard-client.js';
import { answerOf, TOOLS } from './tools.js';

/**
 * The four tools of `baudguard mcp`, for LangChain.js.
 *
 * ```ts
 * const pilot = model.bindTools(guardTools(new GuardClient({ url })));
 * ```
 */
export function guardTools(guard: GuardClient): StructuredToolInterface[] {
  return TOOLS.map((each) =>
    tool(
      async (input, { signal }: { signal?: AbortSignal }) =>
        (await answerOf(each.run(guard, input, signal))).text,
      {
        name: each.name,
        description: each.description,
        schema: each.input,
        verboseParsingErrors: true,
      },
    ),
  );
}
