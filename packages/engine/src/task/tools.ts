import { type Expert, isJsonObject, type Message, type Skill, type Tool, type ToolResult } from "@reins/core";
import { wasCut } from "../call/excerpt.ts";
import { type AnyTool, type EngineTool, engineTool, type Toolset } from "../call/toolset.ts";
import { awaitAnswer, describeRefusal, notePlanned } from "../context/approval.ts";
import { type Frame, within } from "../context/frame.ts";
import { Halt } from "../context/halt.ts";
import { recordHostTools } from "../context/host-values.ts";
import { noticeOnce } from "../context/notices.ts";
import type { ServerSkill } from "../context/services.ts";
import { unlessAborted } from "../context/timing.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";

export async function hostTools(frame: Frame, names: string[], disallowed?: string[]): Promise<Tool[]> {
  if (names.length === 0) return [];
  const warn = (message: string): void => noticeOnce(frame, "warning", message);
  const { caller } = frame.run;
  const { permissions } = frame;
  const request = { names, connections: frame.connections };
  return recordHostTools(
    frame,
    request,
    await unlessAborted(frame.signal, frame.workspace.tools({ ...request, caller, disallowed, permissions, warn })),
  );
}

export async function skillTools(frame: Frame, expert: Expert): Promise<AnyTool[]> {
  const tools: AnyTool[] = [];
  for (const [name, skill] of Object.entries(expert.skills)) {
    tools.push(
      ...(skill.type === "interactiveSkill" ? questionTools(skill) : await serverTools(frame, expert, name, skill)),
    );
  }
  return tools;
}

/** A skill only asks for a server. Unless the host has it, the operator approves its exact command, once for the run. */
async function serverTools(frame: Frame, expert: Expert, name: string, skill: ServerSkill): Promise<Tool[]> {
  const { run } = frame;
  const { launch, open } = run.services.calls.skill(name, skill);
  if (launch !== undefined) {
    const asker = within(frame, run.root.child(keys.skill(digestOf(launch)), frame.scope.ids));
    const reason = `The Expert "${expert.key}" wants to start the MCP server of its skill "${name}".`;
    if (run.definition.dryRun) {
      notePlanned(asker, "approvals", { reason, preview: launch });
      throw new Halt({ type: "dry-run-ended", message: `The skill "${name}" cannot start without approval.` });
    }
    const answer = await run.skillQuestions(() =>
      awaitAnswer(asker, { kind: "skill", reason, details: async () => ({ preview: launch }) }),
    );
    if (!answer.approved) {
      noticeOnce(frame, "warning", `"${expert.key}" goes on without its skill "${name}". ${describeRefusal(answer)}`);
      return [];
    }
  }
  const warn = (message: string): void => noticeOnce(frame, "warning", message);
  const request = { caller: run.caller, connections: frame.connections, disallowed: expert.disallowedTools, warn };
  return recordHostTools(frame, { name, skill }, await unlessAborted(frame.signal, open(request)));
}

function questionTools({ tools }: Extract<Skill, { type: "interactiveSkill" }>): EngineTool[] {
  return Object.entries(tools).map(([name, { description = "", inputSchema }]) =>
    engineTool({
      name,
      description,
      inputSchema,
      async perform(frame, input) {
        if (frame.run.definition.dryRun) {
          throw new Halt({ type: "dry-run-ended", message: `${name} needs a person's answer.` });
        }
        const asked = isJsonObject(input) ? Object.values(input).find((value) => typeof value === "string") : undefined;
        const answer = await awaitAnswer(frame, { kind: "input", tool: name, input, reason: asked ?? description });
        if (!answer.approved) return { error: { code: "DENIED", message: describeRefusal(answer) } };
        return { output: answer.response ?? answer.note ?? "Yes." };
      },
    }),
  );
}

/** `read`, for cut results alone. A task that was not given `read` gets this once one of its results has been cut. */
export async function pagerFor(
  frame: Frame,
  { visible }: Toolset,
  results: ToolResult[],
): Promise<AnyTool | undefined> {
  if (!results.some(wasCut) || visible.some(({ name }) => name === "read")) return undefined;
  const [read] = await hostTools(frame, ["read"]);
  if (!read) return undefined;
  const path = { type: "string", pattern: "^artifact:" };
  const properties = { ...(isJsonObject(read.inputSchema.properties) && read.inputSchema.properties), path };
  const description = "Page through a result that was cut, by its artifact: path. It reads no files.";
  return {
    ...read,
    source: "engine",
    description,
    inputSchema: { ...read.inputSchema, properties },
    validate: undefined,
  };
}

export function resultsIn(messages: Message[]): ToolResult[] {
  return messages.flatMap(({ content }) => content.flatMap((part) => ("result" in part ? part.result : [])));
}
