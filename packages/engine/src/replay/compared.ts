import type { ErrorInfo, JsonObject, Message } from "@reins/core";
import { keys } from "../journal/keys.ts";
import type { Body } from "../journal/record.ts";
import { childrenOf, type Recorded } from "./recording.ts";

/** The fields of a record that must be the same in a replay, and a noun for it. Undefined if it is not compared. */
export function comparedIn(body: Body | undefined): { noun: string; fields: object } | undefined {
  switch (body?.type) {
    case "step.started":
      return { noun: "step", fields: { status: "started", type: body.stepType } };
    case "step.skipped":
      return { noun: "step", fields: { status: "skipped" } };
    case "step.completed":
      return { noun: "step", fields: { status: "completed", output: body.output, variables: body.variables } };
    case "step.retrying":
      return { noun: "failure", fields: { status: "tried again", error: brief(body.error) } };
    case "step.failed":
      return { noun: "failure", fields: { status: body.handled ? "went on" : "failed", error: brief(body.error) } };
    case "iteration.completed":
      return { noun: "pass", fields: { skipped: body.skipped, output: body.output, variables: body.variables } };
    case "task.started": {
      const { runtime, expert, instructions, messages, tools } = body;
      return { noun: "task", fields: { runtime, expert, instructions, ...prompted(messages), tools } };
    }
    case "model.completed":
      return { noun: "model call", fields: { reply: body.message } };
    case "tool.proposed":
      return { noun: "tool call", fields: { tool: body.tool, input: body.input } };
    case "tool.completed":
      return { noun: "tool call", fields: { error: brief(body.error), output: body.output, logs: body.logs } };
    case "run.completed":
      return { noun: "ending", fields: { status: "completed", output: body.output } };
    case "run.failed":
      return { noun: "ending", fields: { status: "failed", error: brief(body.error) } };
    default:
      return undefined;
  }
}

/** As it would be read back from a journal. */
export function plain(fields: object): JsonObject {
  return JSON.parse(JSON.stringify(fields));
}

function brief(error: ErrorInfo | undefined): string | undefined {
  return error && `${error.code}: ${error.message}`;
}

function prompted(messages: Message[]): { prompt?: string; messages: Message[] } {
  const last = messages.at(-1);
  const [part, ...more] = last?.role === "user" ? last.content : [];
  const isPlain = part?.type === "text" && more.length === 0;
  return isPlain ? { prompt: part.text, messages: messages.slice(0, -1) } : { messages };
}

export function succeeded(body: Body | undefined): boolean {
  if (body?.type === "tool.completed") return body.error === undefined;
  // A pass that failed under `onError: continue` publishes no variables.
  if (body?.type === "iteration.completed") return body.variables !== undefined;
  return body?.type === "step.completed";
}

const mayBeSkipped = [keys.failure, keys.start, keys.once];

/** The first piece of recorded work under a key that the replay has not been through. */
export function firstLeftover(node: Recorded, reached: (key: string) => boolean): Recorded | undefined {
  // A try that failed may have been cut short, so only the last one has to be whole.
  const lastTry = childrenOf(node, keys.try.prefix).at(-1);
  if (lastTry) return firstLeftover(lastTry, reached);
  for (const [name, child] of node.children) {
    if (mayBeSkipped.some(({ prefix }) => name.startsWith(prefix)) || reached(child.key)) continue;
    const body = child.result?.body;
    const skipped = body?.type === "step.skipped" || (body?.type === "iteration.completed" && body.skipped);
    const found = comparedIn(body) && !skipped ? child : firstLeftover(child, reached);
    if (found) return found;
  }
  return undefined;
}
