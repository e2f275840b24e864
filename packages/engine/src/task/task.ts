import {
  type Expert,
  type Json,
  type Message,
  type ModelChoice,
  type PromptStep,
  ReinsError,
  type RuntimeName,
  type Task,
  type ToolDefinition,
  textMessage,
} from "@reins/core";
import { codeTool } from "../call/program.ts";
import { type AnyTool, isNamed, type Toolset, toolsetOf } from "../call/toolset.ts";
import { type Frame, within } from "../context/frame.ts";
import { recordHostValue } from "../context/host-values.ts";
import { hold } from "../context/labels.ts";
import { noticeOnce } from "../context/notices.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { BodyOf } from "../journal/record.ts";
import { hasLongInteger, longIntegerWarning } from "../language/long-numbers.ts";
import type { Variables } from "../language/variables.ts";
import { agentTools, checkAgentOutput } from "./agent.ts";
import { readStructured, refuseIncomplete } from "./answer.ts";
import { coderKey, lowerEffort } from "./choices.ts";
import { promptOfCommand } from "./command.ts";
import { delegateTools } from "./delegates.ts";
import { feedbackAt } from "./feedback.ts";
import { folderInstructionsOf } from "./folder-instructions.ts";
import { assembleInstructions } from "./instructions.ts";
import { labelsAtStart } from "./labels.ts";
import { driveRound } from "./move/legs.ts";
import { type Route, routeOf } from "./move/route.ts";
import { offerOf } from "./offer.ts";
import { underPermissions } from "./permissions.ts";
import { placeInstructions, placeOfTask, withPlaceUpdate } from "./place.ts";
import type { Round } from "./round.ts";
import { usesSearch, withSearch, withSearchInCode } from "./search/tools.ts";
import { steeringOf } from "./steering.ts";
import { hostTools, skillTools } from "./tools.ts";

export interface TaskSpec {
  runtime: RuntimeName;
  model: ModelChoice | undefined;
  expert?: Expert;
  /** Absent for a delegate. */
  step?: PromptStep;
  system: string[];
  messages: Message[];
  variables: Variables;
  /** For a delegate: the ids of the host's tools that its parent has. */
  ceiling?: Set<string>;
  /** For a delegate: where its parent runs. `runtime` and `model` are always the definition's, before any move. */
  parent?: Route;
}

async function openToolset(frame: Frame, spec: TaskSpec, route: Route): Promise<Toolset> {
  const { expert, step, ceiling, runtime, model } = spec;
  const allowed = (tool: AnyTool): boolean => !expert?.disallowedTools?.some((pattern) => isNamed(pattern, tool));
  const wanted = [...(step?.tools ?? []), ...(expert?.tools ?? [])];
  const actions = expert?.agent ? await agentTools(frame, expert) : [];
  const isReplaced = (tool: AnyTool): boolean => actions.some(({ name }) => name === tool.name);
  const found = await hostTools(frame, wanted, expert?.disallowedTools);
  const asked = found.filter((tool) => allowed(tool) && !isReplaced(tool));
  const granted = asked.filter(({ id }) => !ceiling || ceiling.has(id));
  const withheld = asked.filter((tool) => !granted.includes(tool) && expert?.tools.includes(tool.name));
  if (withheld.length > 0) {
    const names = withheld.map(({ name }) => name).join(", ");
    noticeOnce(
      frame,
      "warning",
      `The delegate "${expert?.key}" does not get ${names}: a child has at most its parent's tools.`,
    );
  }
  const parent = { runtime, model, route, granted: new Set(granted.map(({ id }) => id)) };
  const own = expert ? [...(await skillTools(frame, expert)), ...delegateTools(frame, { expert, ...parent })] : [];
  return toolsetOf(frame, [...granted, ...actions.filter(allowed), ...own.filter(allowed)]);
}

/** In code mode the model has one tool, which runs a program that calls the others. */
async function toolsetForModel(frame: Frame, spec: TaskSpec, granted: Toolset, searches: boolean): Promise<Toolset> {
  if (spec.step?.mode !== "code") return searches ? withSearch(frame, granted) : granted;
  if (searches) return withSearchInCode(frame, granted, spec.variables);
  return toolsetOf(frame, [await codeTool(frame, granted, spec.variables)]);
}

function offer(frame: Frame, tool: AnyTool): ToolDefinition[] {
  const definition = offerOf(tool);
  if (definition) return [definition];
  noticeOnce(
    frame,
    "warning",
    `A model cannot call ${tool.id}, since its input is not an object. A program can: use mode: code.`,
  );
  return [];
}

/** The coder works by the team's set-up. Its delegates inherit the permissions, so that none is a way around them. */
async function frameOfTask(outer: Frame, { expert }: TaskSpec): Promise<Frame> {
  if (expert?.key !== coderKey) return { ...outer, folderInstructions: undefined };
  const frame = await underPermissions(outer);
  return { ...frame, folderInstructions: folderInstructionsOf(frame) };
}

/** If the run's question names a command file, that file's prompt takes its place. */
async function messagesOf(frame: Frame, toolset: Toolset, { step, messages }: TaskSpec): Promise<Message[]> {
  const { command } = frame.run.definition;
  const [question, ...attachments] = messages.at(-1)?.content ?? [];
  if (!command || !step || question?.type !== "text" || question.text !== command.question) return messages;
  const text = await promptOfCommand(frame, toolset, command);
  return messages.with(-1, { role: "user", content: [{ type: "text", text }, ...attachments] });
}

/** Hands a task to a runtime, and gives its answer once that has been checked. */
export async function runTask(outerFrame: Frame, spec: TaskSpec): Promise<Json> {
  const frame = await frameOfTask(outerFrame, spec);
  const { run, scope, permissions } = frame;
  const { services, definition } = run;
  const { expert, step } = spec;
  const outputSchema = step?.outputSchema ?? expert?.agent?.outputSchema;
  const route = routeOf(frame, spec);
  const granted = await openToolset(frame, spec, route);
  const searches = usesSearch(frame, granted);
  const toolset = await toolsetForModel(frame, spec, granted, searches);
  const messages = await messagesOf(frame, granted, spec);
  const started = await scope.child(keys.task).derive<BodyOf<"task.started">>(async () => {
    const tools = toolset.visible.map(({ name }) => name);
    const project = expert !== undefined || tools.length > 0;
    const about = { principal: definition.principal, stepId: scope.ids.stepId, expert: expert?.key, project };
    const warn = (message: string): void => noticeOnce(frame, "warning", message);
    const instructionFiles: string[] = [];
    const reading = frame.labels && ((path: string): void => void instructionFiles.push(path));
    const outer = recordHostValue(
      frame,
      `instructions:${project}`,
      await frame.workspace.instructions({ ...about, permissions, reading, warn }),
    );
    const place = await placeOfTask(frame, granted);
    const instructions = assembleInstructions({
      outer,
      expert,
      place: place && placeInstructions(place),
      step: spec.system,
      outputSchema,
    });
    return {
      type: "task.started",
      runtime: route.start.runtime,
      expert: expert?.key,
      messages: withPlaceUpdate(messages, place),
      instructions: instructions || undefined,
      tools: tools.length > 0 ? tools : undefined,
      toolSearch: searches || undefined,
      place,
      labels: frame.labels && (await labelsAtStart(frame, { messages, instructionFiles, place })),
    };
  });
  hold(frame, started.labels);

  const offered = new Set(started.tools);
  const { visible, listed = visible } = toolset;
  const task: Task = {
    id: digestOf([run.id, scope.key]),
    instructions: started.instructions ?? "",
    messages: step && run.earlier ? run.earlier.messages.concat(started.messages) : started.messages,
    outputSchema,
    maxOutputTokens: step?.maxOutputTokens,
    tools: listed.filter(({ name }) => offered.has(name)).flatMap((tool) => offer(frame, tool)),
    reasoning: lowerEffort(services.tasks.reasoning, expert?.reasoning),
    maxTurns: Math.min(services.limits.maxTurns, expert?.maxTurns ?? Infinity),
    ...services.tasks.harnessModel(spec.model, spec.runtime),
  };
  run.oracle?.input(scope.child(keys.task), {
    model: spec.model,
    reasoning: expert?.reasoning,
    maxOutputTokens: task.maxOutputTokens,
    tools: Object.fromEntries(task.tools.map(({ name, ...definition }) => [name, definition])),
  });
  const round: Round = {
    task,
    runtime: spec.runtime,
    toolset,
    model: spec.model,
    completionPolicy: step?.completionPolicy,
    steering: step && steeringOf(frame, step),
    used: { turns: 0, calls: 0 },
    earlierLegs: [],
  };
  let answersFollowed = 0;
  for (let repair = 0; ; repair++) {
    const at = repair === 0 ? frame : within(frame, scope.child(keys.repair(repair)));
    const isLast = !scope.slot.children?.has(keys.repair(repair + 1)) && !at.scope.peek(keys.rejected);
    const result = await driveRound(at, route, round, isLast).catch((error) =>
      Promise.reject(withTurnLimitHint(error, expert, services.limits.maxTurns)),
    );
    // This answer has failed the step before, and the step is being tried again.
    const rejection = feedbackAt(at, keys.rejected);
    if (rejection !== undefined) {
      round.task = { ...task, messages: [...result.messages, textMessage("user", rejection)] };
      continue;
    }
    refuseIncomplete(result, step?.completionPolicy);
    let answer = outputSchema ? await readStructured(result.text, outputSchema) : { value: result.text };
    if (expert?.agent?.outputSchema && !step?.outputSchema && "value" in answer) {
      answer = await checkAgentOutput(frame, expert, answer.value);
    }
    const sent = "value" in answer ? await round.steering?.afterAnswer(at.scope) : undefined;
    if (sent?.length) {
      answersFollowed++;
      round.task = { ...task, messages: [...result.messages, ...sent] };
      continue;
    }
    if (!outputSchema && result.text.trim() === "" && step?.completionPolicy?.requireOutput !== false) {
      noticeOnce(frame, "warning", `The model ended "${scope.ids.stepId}" without a word, so the answer is empty.`);
    }
    if (!outputSchema) return result.text;
    if ("value" in answer) {
      if (hasLongInteger(answer.value)) {
        noticeOnce(frame, "warning", longIntegerWarning(`the answer of "${scope.ids.stepId}"`));
      }
      return answer.value;
    }
    if (repair - answersFollowed >= services.limits.outputRepairs) {
      throw new ReinsError(
        "OUTPUT_INVALID",
        `After ${repair - answersFollowed + 1} tries, the answer does not fit outputSchema. ${answer.wrong}`,
        { hint: "Resume the run to ask again. For more tries, raise limits.outputRepairs in the host configuration." },
      );
    }
    const correction = `That answer does not fit the JSON Schema. ${answer.wrong}\nAnswer again, with the corrected JSON alone.`;
    round.task = { ...task, messages: [...result.messages, textMessage("user", correction)] };
  }
}

/** Adds a hint that names the setting behind a `TURN_LIMIT`. The runtime knows only the number. */
function withTurnLimitHint(error: unknown, expert: Expert | undefined, hostLimit: number): unknown {
  if (!ReinsError.is(error) || error.code !== "TURN_LIMIT") return error;
  const hint =
    expert?.maxTurns !== undefined && expert.maxTurns <= hostLimit
      ? `Raise maxTurns in the Expert "${expert.key}", and start a new run: a resume keeps the old value. The host allows ${hostLimit}.`
      : "Raise limits.maxTurns in the host configuration and resume, or split the task.";
  return new ReinsError(error.code, error.message, { hint });
}
