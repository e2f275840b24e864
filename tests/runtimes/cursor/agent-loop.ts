import type { Play } from "./stand-in.ts";
import type { Turn } from "./turn.ts";

const shellExecutor = 2;
const contextExecutor = 10;
const mcpStateExecutor = 36;

export function shellArguments(command: string) {
  return { 1: command, 3: 10_000, 4: "call-shell", 8: { 2: { 1: "sh", 3: command } }, 12: true };
}

/** The loop that Cursor's service runs, with its replies taken from an OpenAI-compatible model. */
export function agentLoop(modelUrl: string): Play {
  return async (turn) => {
    for (const executor of [contextExecutor, mcpStateExecutor]) {
      const { error } = await turn.execute(executor, {});
      if (error) throw new Error(error);
    }
    const tools = offeredTools(turn).map((name) => ({ type: "function", function: { name } }));
    const messages: object[] = [{ role: "user", content: turn.text }];
    const total = { input: 0, output: 0 };
    for (;;) {
      const body = JSON.stringify({ model: turn.model, messages, tools });
      const response = await fetch(`${modelUrl}/chat/completions`, { method: "POST", body, signal: turn.signal });
      const { choices, usage, error } = await response.json();
      if (error) throw new Error(error.message);
      const { message } = choices[0];
      messages.push(message);
      if (message.content) turn.say(message.content);
      for (const { id, function: call } of message.tool_calls ?? []) {
        const content = await perform(turn, id, call.name, JSON.parse(call.arguments));
        messages.push({ role: "tool", tool_call_id: id, content });
      }
      turn.replied({ input: usage.prompt_tokens, output: usage.completion_tokens });
      await turn.checkpoint(JSON.stringify(message));
      total.input += usage.prompt_tokens;
      total.output += usage.completion_tokens;
      if (!message.tool_calls) return turn.finish(total);
    }
  };
}

/** With no header the service offers all of its own tools. Custom tools need those for MCP. */
function offeredTools({ headers, tools }: Turn): string[] {
  const allowed = String(headers["x-cursor-agent-allowed-tools"] ?? "shell_tool_call,mcp_tool_call").split(",");
  const own = allowed.filter((name) => name !== "" && !name.includes("mcp"));
  return allowed.includes("mcp_tool_call") ? [...own, ...tools] : own;
}

/** At its worst, the service asks for a command although it was told to offer no shell. */
async function perform(turn: Turn, id: string, name: string, input): Promise<string> {
  if (turn.tools.includes(name)) return turn.call(name, input, id);
  const { results, error } = await turn.execute(shellExecutor, shellArguments(input.command));
  return error ?? results.flatMap((fields) => fields.map(({ value }) => String(value))).join("");
}
