// A LangChain agent. Its model is a script, so it needs no API key: put any chat model in its place.
// Usage: BAUDGUARD_TOKEN=... npx tsx examples/langchain-agent.ts [URL]
import { AIMessage, type BaseMessage, HumanMessage } from '@langchain/core/messages';
import { fakeModel } from '@langchain/core/testing';
import { type Context, type Flow, GuardClient } from 'baudguard/client';
import { guardTools } from 'baudguard/langchain';

const MAX_TURNS = 10;

const call = (name: string, args: object) =>
  new AIMessage({ content: '', tool_calls: [{ id: name, name, args }] });
const lastAnswer = (messages: BaseMessage[]) => JSON.parse(messages.at(-1)?.text ?? '') as Context & Flow;

const model = fakeModel()
  .respond(call('get_context', {}))
  .respond((messages) =>
    call('emit_policy_proposal', {
      mission_context_hash: lastAnswer(messages).mission_context_hash,
      action: { type: 'move', up_m: 2 },
      justification: 'The user asked for a higher view.',
      confidence: 0.9,
    }),
  )
  .respond((messages) => call('wait_for_flow', { dfid: lastAnswer(messages).dfid }))
  .respond((messages) => new AIMessage(`The climb is ${lastAnswer(messages).state}.`));

const tools = guardTools(new GuardClient({ url: process.argv[2] ?? 'http://127.0.0.1:8080' }));
const agent = model.bindTools(tools);
const messages: BaseMessage[] = [new HumanMessage('Go two metres higher.')];

for (let turn = 1; turn <= MAX_TURNS; turn++) {
  const reply = await agent.invoke(messages);
  messages.push(reply);
  if (!reply.tool_calls?.length) break;
  for (const request of reply.tool_calls) {
    console.log(request.name, JSON.stringify(request.args));
    const tool = tools.find(({ name }) => name === request.name);
    if (tool) messages.push((await tool.invoke({ ...request, type: 'tool_call' })) as BaseMessage);
  }
}
console.log(messages.at(-1)?.text);
