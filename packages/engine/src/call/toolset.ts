import type { ErrorInfo, Json, MediaPart, Tool, ToolInfo } from "@reins/core";
import { matchesWildcard } from "@reins/core";
import type { Frame } from "../context/frame.ts";

export interface CallOutcome {
  output?: Json;
  /** What a model is shown in place of `output`. */
  shown?: Json;
  /** The instruction files that a model is shown after the result. */
  instructions?: string;
  error?: ErrorInfo;
  media?: MediaPart[];
  logs?: string[];
  dryRun?: boolean;
}

/** A tool that the engine carries out itself, through further effects under the call's key. */
export interface EngineTool extends ToolInfo {
  /** It may write, so it keeps its place among the writes of a turn. */
  ordered?: boolean;
  perform(frame: Frame, input: Json): Promise<CallOutcome>;
}

export type AnyTool = Tool | EngineTool;

export interface Toolset {
  /** All that was asked for and exists. */
  all: AnyTool[];
  /** What a model or a program is told of. */
  visible: AnyTool[];
  /** With a search, the few that a model is told of at the start. */
  listed?: AnyTool[];
  /** The name of the tool through which it calls the others. */
  forwarder?: string;
  /** Also finds a tool that was asked for and is not offered, so that calling it gets a denial with its rule. */
  find(name: string): AnyTool | undefined;
}

export function toolsetOf({ run }: Frame, tools: AnyTool[]): Toolset {
  const byName = new Map<string, AnyTool>();
  for (const tool of tools) if (!byName.has(tool.name)) byName.set(tool.name, tool);
  const distinct = [...byName.values()];
  for (const tool of distinct) if (!byName.has(tool.id)) byName.set(tool.id, tool);
  return {
    all: distinct,
    visible: distinct.filter((tool) => run.services.calls.offers(tool, run.envelopes)),
    find: (name) => byName.get(name),
  };
}

export function engineTool(
  tool: Pick<EngineTool, "name" | "description" | "inputSchema" | "perform" | "ordered">,
): EngineTool {
  return {
    id: tool.name,
    source: "engine",
    realm: "reins",
    kind: "compute",
    risk: "low",
    irreversible: false,
    recovery: "retry",
    ...tool,
  };
}

/** Whether a name or a pattern asks for this tool, by its own name or by the one that models see. */
export function isNamed(pattern: string, { id, name }: Pick<ToolInfo, "id" | "name">): boolean {
  return matchesWildcard(pattern, name) || matchesWildcard(pattern, id);
}
