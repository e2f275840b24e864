import { type Json, type PromptStep, textMessage, textOf } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { hold } from "../context/labels.ts";
import { fill } from "../language/template.ts";
import type { Variables } from "../language/variables.ts";
import { choiceOfStep, expertOf } from "../task/choices.ts";
import { firstMessages } from "../task/earlier.ts";
import { runTask, type TaskSpec } from "../task/task.ts";

export function runPrompt(frame: Frame, step: PromptStep, variables: Variables): Promise<Json> {
  const { definition } = frame.run;
  const { system, messages } = requestOf(step, variables);
  const expert = step.expert === undefined ? undefined : expertOf(definition, step.expert);
  const { runtime, model } = choiceOfStep(definition, frame.manifest, step, expert);
  hold(frame, definition.labels?.conversation);
  return runTask(frame, {
    runtime,
    model,
    messages: firstMessages(definition, messages),
    system,
    expert,
    step,
    variables,
  });
}

function requestOf(step: PromptStep, variables: Variables): Pick<TaskSpec, "system" | "messages"> {
  if (!step.messages) {
    return {
      system: step.systemPrompt === undefined ? [] : [fill(step.systemPrompt, variables)],
      messages: [textMessage("user", fill(step.prompt ?? "", variables))],
    };
  }
  const filled = step.messages.map((message) => ({
    ...message,
    content: message.content.map((part) =>
      part.type === "text" ? { ...part, text: fill(part.text, variables) } : part,
    ),
  }));
  return {
    system: filled.filter(({ role }) => role === "system").map(textOf),
    messages: filled.filter(({ role }) => role !== "system"),
  };
}
