import type { Attributes } from "@opentelemetry/api";
import type { EventOf, Json, Message, Part, RunEvent, Usage } from "@reins/core";

// Maps a run's events to the names and attributes of OpenTelemetry's conventions for generative AI.

/**
 * A span's name and first attributes. `labels` are the attributes with few distinct values, which go on metrics too.
 */
export interface SpanDescription {
  kind: "run" | "step" | "agent" | "inference" | "tool";
  name: string;
  labels: Attributes;
  attributes?: Attributes;
}

const providers = new Map([["google", "gcp.gemini"]]);

export function describeRun({ name, forkedFrom }: EventOf<"run.started">): SpanDescription {
  return {
    kind: "run",
    name: `invoke_workflow ${name}`,
    labels: { "gen_ai.operation.name": "invoke_workflow", "gen_ai.agent.name": name },
    attributes: { "reins.fork.run_id": forkedFrom?.runId, "reins.fork.step_id": forkedFrom?.stepId },
  };
}

export function describeStep({ stepId, stepType }: EventOf<"step.started">): SpanDescription {
  return { kind: "step", name: `step ${stepId}`, labels: {}, attributes: { "reins.step.type": stepType } };
}

export function describeTask({ expert, stepId, runtime }: EventOf<"task.started">): SpanDescription {
  const name = expert ?? stepId;
  return {
    kind: "agent",
    name: `invoke_agent ${name}`,
    attributes: { "reins.runtime": runtime },
    labels: { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name },
  };
}

/**
 * `id` is `provider/model`. A harness may report only the model's name, and the runtime then stands for the provider.
 */
export function describeInference(id: string, runtime: string): SpanDescription {
  const slash = id.indexOf("/");
  const provider = slash < 0 ? runtime : id.slice(0, slash);
  const model = id.slice(slash + 1);
  return {
    kind: "inference",
    name: `chat ${model}`,
    labels: {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": providers.get(provider) ?? provider,
      "gen_ai.request.model": model,
    },
  };
}

export function describeCall({ tool, callId, parentCallId, turn }: EventOf<"tool.proposed">): SpanDescription {
  const isCalledByModel = turn !== undefined && parentCallId === undefined;
  return {
    kind: "tool",
    name: `execute_tool ${tool.slice(0, 128)}`,
    labels: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool.slice(0, 128),
      "gen_ai.tool.type": "function",
    },
    attributes: { "gen_ai.tool.call.id": isCalledByModel ? callId : undefined },
  };
}

export function usageAttributes(usage: Usage): Attributes {
  return {
    "gen_ai.usage.input_tokens": usage.inputTokens,
    "gen_ai.usage.output_tokens": usage.outputTokens,
    "gen_ai.usage.cache_read.input_tokens": usage.cachedInputTokens || undefined,
    "gen_ai.usage.cache_write.input_tokens": usage.cacheWriteTokens || undefined,
    "gen_ai.usage.reasoning.output_tokens": usage.reasoningTokens || undefined,
    "reins.usage.cost_usd": usage.costUsd,
    ...usageCaveats(usage),
  };
}

/** Why the figures of a call, or the sum of a run's calls, may not be what is billed. */
export function usageCaveats(usage: Usage): Attributes {
  return {
    "reins.usage.estimated": usage.estimated,
    "reins.usage.cost_estimated": usage.costEstimated,
    "reins.usage.unpriced_calls": usage.unpricedCalls,
    "reins.usage.unreported_calls": usage.unreportedCalls,
  };
}

/** The attributes of an event that is shown as a span event. Undefined for any other event. */
export function spanEventAttributes(event: RunEvent): Attributes | undefined {
  switch (event.type) {
    case "authority.decided":
      return { "reins.decision": event.decision, "reins.rule": event.rule };
    case "approval.requested":
      return { "reins.approval.id": event.approval.id, "reins.approval.kind": event.approval.kind };
    case "approval.resolved":
      return {
        "reins.approval.id": event.approval.id,
        "reins.approval.approved": event.approved,
        "reins.approval.by": event.by,
      };
    case "wait.started":
      return { "reins.wait.signal": event.wait.signal, "reins.wait.until": event.wait.until };
    case "wait.ended":
      return { "reins.wait.signal": event.wait.signal, "reins.wait.timed_out": event.timedOut };
    case "model.retrying":
    case "step.retrying":
      return {
        "error.type": event.error.code,
        "reins.retry.attempt": event.attempt,
        "reins.retry.delay_ms": event.delayMs,
      };
    case "task.moved":
      return { "reins.move.from": event.from, "reins.move.to": event.to, "reins.move.reason": event.reason };
    case "model.unreported":
      return {};
    case "context.compacted":
      return { "reins.tokens_before": event.tokensBefore, "reins.tokens_after": event.tokensAfter };
    case "artifact.created":
      return { "reins.artifact.id": event.artifact.id, "reins.artifact.size": event.artifact.size };
    case "webhook.started":
      return { "http.request.method": event.method, "server.address": URL.parse(event.url)?.hostname };
    default:
      return undefined;
  }
}

/** What users and models wrote, as JSON text, since the API's attributes cannot hold objects. */
export function contentOf(event: RunEvent): Attributes {
  switch (event.type) {
    case "task.started":
      return {
        "gen_ai.system_instructions":
          event.instructions && JSON.stringify([{ type: "text", content: event.instructions }]),
        "gen_ai.input.messages": messagesOf(event.messages),
      };
    case "model.completed":
      return { "gen_ai.output.messages": messagesOf([event.message]) };
    case "tool.proposed":
      return { "gen_ai.tool.call.arguments": JSON.stringify(event.input) };
    case "tool.completed":
      return { "gen_ai.tool.call.result": JSON.stringify(event.output) };
    case "authority.decided":
      return { "reins.reason": event.reason };
    case "approval.resolved":
      return { "reins.approval.note": event.note };
    default:
      return {};
  }
}

function messagesOf(messages: Message[]): string {
  return JSON.stringify(messages.map(({ role, content }) => ({ role, parts: content.map(partOf) })));
}

function partOf(part: Part): Json {
  switch (part.type) {
    case "text":
    case "reasoning":
      return { type: part.type, content: part.text ?? "" };
    case "json":
      return { type: "text", content: JSON.stringify(part.value) };
    case "tool-call":
      return { type: "tool_call", id: part.call.id, name: part.call.name, arguments: part.call.input };
    case "tool-result": {
      const { callId, output = null, error } = part.result;
      return { type: "tool_call_response", id: callId, response: error?.message ?? output };
    }
    default:
      return {
        type: "blob",
        modality: part.type === "image" ? "image" : "document",
        mime_type: part.mediaType ?? null,
      };
  }
}
