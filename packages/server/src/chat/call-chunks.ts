// Tool calls and their approvals as chunks of the AI SDK's UI message stream.
import type { UIMessageChunk } from "ai";
import type { View } from "../handler/view-schemas.ts";
import type { ReplyWriter } from "./reply-chunks.ts";

interface Call {
  /** A model's own ids may repeat, and so may a path after a move. */
  toolCallId: string;
  toolName: string;
  input: unknown;
  /** A program or a delegate made it. It is shown only if it needs an approval. */
  isInner: boolean;
  /** It stands for the approval of a skill, and ends with the answer. */
  isOnlyApproval?: boolean;
  isShown?: boolean;
  waitsFor?: string;
  isRefused?: boolean;
}

export interface CallWriter {
  chunksOf(event: View<"Event">): UIMessageChunk[];
  /** Ends the calls that will never end by themselves. */
  abandon(): UIMessageChunk[];
}

export function createCallWriter(reply: ReplyWriter): CallWriter {
  /** Those that have not ended, by their paths. */
  const calls = new Map<string | undefined, Call>();

  // A client sends its answers only when no other call of the step is open. So a call that is held up by another's
  // approval is not shown until it starts, and an inner call is set apart from the one that it is inside.
  function show(call: Call): UIMessageChunk[] {
    if (call.isShown) return [];
    call.isShown = true;
    const { toolCallId, toolName, input = {} } = call;
    // `providerExecuted` tells the client that the call is not its to run.
    return [
      ...reply.interject(call.isInner),
      { type: "tool-input-available", toolCallId, toolName, input, providerExecuted: true },
    ];
  }

  function ask(call: Call, { id, input, reason, preview, expiresAt, canApprove }: View<"Approval">): UIMessageChunk[] {
    call.input = input;
    call.waitsFor = id;
    const approvalDescriptor = { canApprove, preview, expiresAt };
    return [
      ...show(call),
      { type: "tool-approval-request", toolCallId: call.toolCallId, approvalId: id, reason, approvalDescriptor },
    ];
  }

  function answer(call: Call, approved: boolean, reason?: string): UIMessageChunk[] {
    const approvalId = call.waitsFor;
    if (approvalId === undefined) return [];
    call.waitsFor = undefined;
    call.isRefused = !approved;
    return [{ type: "tool-approval-response", approvalId, approved, reason }];
  }

  function finish(call: Call, output: unknown = null, errorText?: string): UIMessageChunk[] {
    if (call.isInner && !call.isShown) return [];
    const { toolCallId } = call;
    const before = [...show(call), ...answer(call, false, "It was withdrawn.")];
    if (call.isRefused) return [...before, { type: "tool-output-denied", toolCallId }];
    if (errorText !== undefined) return [...before, { type: "tool-output-error", toolCallId, errorText }];
    return [...before, { type: "tool-output-available", toolCallId, output }];
  }

  function chunksOf(event: View<"Event">): UIMessageChunk[] {
    const toolCallId = `call_${event.seq}`;
    const call = calls.get(event.path);
    if (event.type === "tool.proposed") {
      const isInner = event.childId !== undefined || event.parentCallId !== undefined;
      calls.set(event.path, { toolCallId, toolName: event.tool, input: event.input, isInner });
      return [];
    }
    if (event.type === "approval.requested") {
      const { tool: toolName = "approval", input } = event.approval;
      const asking = call ?? { toolCallId, toolName, input, isInner: true, isOnlyApproval: true };
      calls.set(event.path, asking);
      return ask(asking, event.approval);
    }
    if (!call) return [];

    if (event.type === "tool.started") return call.isInner ? [] : show(call);
    if (event.type === "approval.resolved") {
      const chunks = answer(call, event.approved, event.timedOut ? "Nobody answered in time." : event.note);
      if (!call.isOnlyApproval) return chunks;
      calls.delete(event.path);
      return [...chunks, ...finish(call)];
    }
    if (event.type !== "tool.completed") return [];
    calls.delete(event.path);
    // A call may go ahead with no answer, if the policy has changed since it asked.
    const overtaken = event.error ? [] : answer(call, true);
    return [...overtaken, ...finish(call, event.output, event.error?.message)];
  }

  function abandon(): UIMessageChunk[] {
    const open = [...calls.values()].filter(({ isShown }) => isShown);
    calls.clear();
    return open.flatMap((call) => finish(call, null, "The turn was stopped before this call had a result."));
  }

  return { chunksOf, abandon };
}
