import type { ToolCall, ToolResult } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { Halt } from "../context/halt.ts";
import { shapeForModel, toolResult } from "./excerpt.ts";
import { type CallOptions, governedCall } from "./governed.ts";
import { heldWhenAsked } from "./labels.ts";
import type { Toolset } from "./toolset.ts";

export type Sequencer = (frame: Frame, call: ToolCall, options?: CallOptions) => Promise<ToolResult>;

/**
 * Orders a model's calls: reads run together, and a write runs after all before it and before all after it. Once a
 * call has suspended, those that must follow it only ask for their approvals, so that a person sees them all at once.
 */
export function createSequencer(toolset: Toolset, maxOutputBytes: number): Sequencer {
  /** Resolves when a call has ended, with the `Halt` that stopped it or an earlier call, if any. */
  type Ended = Promise<Halt | undefined>;
  let lastWrite: Ended = Promise.resolve(undefined);
  let readsSince: Ended[] = [];

  return (frame, call, options) => {
    // The model has not seen the results that this call will wait for.
    if (frame.labels) heldWhenAsked(frame);
    const tool = toolset.find(call.name);
    const writes = tool !== undefined && (tool.kind === "write" || ("perform" in tool && tool.ordered === true));
    const before = Promise.all(writes ? [lastWrite, ...readsSince] : [lastWrite]).then((halts) => halts.find(Boolean));
    const result = before.then(async (blockedBy) => {
      if (blockedBy && blockedBy.cause.type !== "suspended") throw blockedBy;
      const shape: CallOptions["shape"] = (at, outcome) => shapeForModel(at, tool, outcome, maxOutputBytes);
      return toolResult(call.id, await governedCall(frame, toolset, call, { ...options, blockedBy, shape }));
    });
    const ended = result.then(
      () => before,
      (error) => (error instanceof Halt ? error : before),
    );
    if (writes) {
      lastWrite = ended;
      readsSince = [];
    } else {
      readsSince.push(ended);
    }
    return result;
  };
}
