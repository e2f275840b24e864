import { type Json, type Message, type PromptStep, textMessage, textOf } from "@reins/core";
import { fill } from "../language/template.ts";
import type { Variables } from "../language/variables.ts";
import type { Frame } from "../run/frame.ts";
import { expertOf, runtimeOfStep } from "../task/choices.ts";
import { runTask } from "../task/task.ts";

export function runPrompt(frame: Frame, step: PromptStep, variables: Variables): Promise<Json> {
  const { definition } = frame.run;
  const written: Message[] = step.messages ?? [
    ...(step.systemPrompt === undefined ? [] : [textMessage("system", step.systemPrompt)]),
    textMessage("user", step.prompt ?? ""),
  ];
  const messages = written.map((message) => ({
    ...message,
    content: message.content.map((part) =>
      part.type === "text" ? { ...part, text: fill(part.text, variables) } : part,
    ),
  }));
  const expert = step.expert === undefined ? undefined : expertOf(definition, step.expert);
  return runTask(frame, {
    ...{ expert, runtime: runtimeOfStep(step, expert, definition.runtime), variables },
    model: definition.model ?? step.model ?? expert?.model ?? frame.manifest.model,
    system: messages.filter(({ role }) => role === "system").map(textOf),
    messages: [...(definition.history ?? []), ...messages.filter(({ role }) => role !== "system")],
    step,
  });
}
