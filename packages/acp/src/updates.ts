// Turns the events of a run into the updates that an editor shows. Live and stored events go the same way.
import type { SessionUpdate, ToolCallContent, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { type Approval, type EventOf, type Json, type Message, type RunEvent, textOf } from "@reins/core";
import type { Host } from "@reins/host";
import { blocksOfMessage } from "./content.ts";
import { describeCall, diffsOfCall, diffsOfPatch, hasFailed, resultContent } from "./tool-calls.ts";

export interface Translator {
  updatesOf(event: RunEvent): Promise<SessionUpdate[]>;
  /** The call that an approval is for. A skill's approval has none. */
  callOf(approval: Approval): ToolCallUpdate | undefined;
  /** Marks the calls that never ended as failed, so that none is shown as going on for ever. */
  endCalls(): SessionUpdate[];
}

interface Call {
  tool: string;
  input: Json;
  /** Absolute. Known once the host has judged the call. */
  files: string[];
}

function agentText(text: string): SessionUpdate {
  return { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
}

export function userUpdates(messages: Message[]): SessionUpdate[] {
  return messages.flatMap(blocksOfMessage).map((content) => ({ sessionUpdate: "user_message_chunk", content }));
}

/** What Reins itself says. It is a message, since an editor need not show a notice. */
export function note(text: string): SessionUpdate {
  return agentText(`\n\n> Reins: ${text.replaceAll("\n", "\n> ")}\n\n`);
}

export function questionNote({ reason, preview }: Approval): SessionUpdate {
  return note([reason, preview, "Your next message is the answer."].filter(Boolean).join("\n"));
}

/** `isNew` says whether a notice has yet to be shown in this session. */
export function createTranslator(host: Host, isNew: (notice: string) => boolean): Translator {
  const calls = new Map<string, Call>();
  const callIdsByApproval = new Map<string, string>();
  let hasStreamed = false;
  /** A reply has ended, and no call has been shown since. An editor would join the next reply to it. */
  let followsReply = false;

  /** A model's own ids may repeat. A call's path does not. */
  const idOf = ({ runId, path }: RunEvent): string => `${runId}/${path}`;

  function replyText(text: string): SessionUpdate[] {
    if (text === "") return [];
    const separator = followsReply ? "\n\n" : "";
    followsReply = false;
    return [agentText(separator + text)];
  }

  function replyUpdates(event: RunEvent): SessionUpdate[] {
    if (event.type === "model.started") hasStreamed = false;
    if (event.type === "text.delta") {
      hasStreamed = true;
      return replyText(event.text);
    }
    // A model call below a turn's own summarizes the context, and is no reply.
    if (event.type !== "model.completed" || !event.path?.endsWith("]")) return [];
    const text = textOf(event.message);
    const updates = hasStreamed ? [] : replyText(text);
    followsReply ||= text !== "";
    return updates;
  }

  async function contentOf(event: EventOf<"tool.completed">, call: Call | undefined): Promise<ToolCallContent[]> {
    const [file] = call?.files ?? [];
    const isChange = (event.tool === "write" || event.tool === "edit") && !event.error;
    if (!call || file === undefined || !isChange) return [resultContent(event)];

    const own = diffsOfCall(event, call.input, file);
    if (own.length > 0) return own;
    // With no snapshots, the old text is not known.
    const recorded = await host.diff(event.runId, { call: event.path }).catch(() => undefined);
    const diffs = diffsOfPatch(recorded?.patch ?? "", file);
    return diffs.length > 0 ? diffs : [resultContent(event)];
  }

  async function callUpdates(event: RunEvent): Promise<SessionUpdate[]> {
    const toolCallId = idOf(event);
    const call = calls.get(toolCallId);
    const update = (fields: Omit<ToolCallUpdate, "toolCallId">): SessionUpdate[] => [
      { sessionUpdate: "tool_call_update", toolCallId, ...fields },
    ];

    switch (event.type) {
      case "tool.proposed": {
        const { tool, input } = event;
        calls.set(toolCallId, { tool, input, files: [] });
        followsReply = false;
        const described = describeCall(tool, input);
        return [{ sessionUpdate: "tool_call", toolCallId, ...described, status: "pending", rawInput: input }];
      }
      case "authority.decided":
        // An editor may open a location, so a refused path is not given as one.
        if (!call || !event.facts?.paths || event.decision === "deny") return [];
        call.files = event.facts.paths.map(({ real }) => real);
        return update({ locations: call.files.map((path) => ({ path })) });
      case "approval.requested":
        callIdsByApproval.set(event.approval.id, toolCallId);
        return [];
      case "tool.started":
        return update({ status: "in_progress" });
      case "tool.completed":
        calls.delete(toolCallId);
        return update({ status: hasFailed(event) ? "failed" : "completed", content: await contentOf(event, call) });
      default:
        return [];
    }
  }

  function otherUpdates(event: RunEvent): SessionUpdate[] {
    switch (event.type) {
      case "message.received":
        followsReply = false;
        return userUpdates([event.message]);
      case "notice":
        return isNew(event.message) ? [note(event.message)] : [];
      case "task.moved":
        return [note(`The task moved from ${event.from} to ${event.to} (${event.reason}).`)];
      case "model.retrying":
        return [note(`Trying again in ${Math.ceil(event.delayMs / 1000)} s. ${event.error.message}`)];
      default:
        return [];
    }
  }

  return {
    async updatesOf(event) {
      // A delegate's words are its call's result, and no part of the reply.
      const reply = event.childId === undefined ? replyUpdates(event) : [];
      return [...reply, ...(await callUpdates(event)), ...otherUpdates(event)];
    },
    callOf({ id }) {
      const toolCallId = callIdsByApproval.get(id) ?? "";
      const call = calls.get(toolCallId);
      if (!call) return undefined;
      const locations = call.files.map((path) => ({ path }));
      return { toolCallId, ...describeCall(call.tool, call.input), rawInput: call.input, locations };
    },
    endCalls() {
      const ids = [...calls.keys()];
      calls.clear();
      followsReply = false;
      return ids.map((toolCallId) => ({ sessionUpdate: "tool_call_update", toolCallId, status: "failed" }));
    },
  };
}
