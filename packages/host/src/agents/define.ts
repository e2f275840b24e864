import {
  type Action,
  isJsonObject,
  isStandardSchema,
  type JsonObject,
  ReinsError,
  requireJsonSchema,
} from "@reins/core";
import { sha256 } from "@reins/engine";
import type { Agent, AgentOptions } from "../api/agent.ts";
import { fromAiSdkTool, isAiSdkTool } from "./ai-sdk-tool.ts";

/** An Expert with Actions of its own and a typed result. The host's policy still decides each call. */
export function defineAgent<Inputs, Output = string>(options: AgentOptions<Inputs, Output>): Agent<Output> {
  const { tools = {}, hostTools = [], output, ...expert } = options;
  if (!isJsonObject(tools)) {
    throw new ReinsError("INVALID_INPUT", "An agent's `tools` is an object of tools by name.", {
      hint: "Write tools: { refund }. Name the host's own tools in `hostTools`.",
    });
  }
  if ("specificationVersion" in Object(expert.model)) {
    throw new ReinsError("INVALID_INPUT", "An agent's `model` is a name, since a stored run must find it again.", {
      hint: 'Give the AI SDK\'s model to createHost({ models: { fast: model } }), and write model: "fast".',
    });
  }
  if (output !== undefined) {
    if (!isStandardSchema(output)) {
      throw new ReinsError("INVALID_INPUT", "An agent's `output` must be a Standard Schema, such as zod's.");
    }
    requireJsonSchema(output, "The agent's `output`");
  }

  const actions = Object.entries(tools).map(([name, tool]) => actionOf(name, tool));
  const digest = sha256(JSON.stringify([expert.instruction, Object.keys(tools).sort()]));
  return { ...expert, key: expert.key ?? `agent-${digest.slice(0, 8)}`, tools: hostTools, actions, output };
}

/** An Action that has a name keeps it, since rules and envelopes go by that. */
function actionOf(name: string, tool: unknown): Action<JsonObject> {
  const named = { name, ...(tool as object) };
  const action: object = isAiSdkTool(named) ? fromAiSdkTool(named) : named;
  return action as Action<JsonObject>;
}

export function isAgent(expert: unknown): expert is Agent {
  return isJsonObject(expert) && Array.isArray(expert.actions);
}
