import { type Condition, isJsonObject, type Json, type Step } from "@reins/core";
import { placeholdersIn } from "./template.ts";
import { splitPath } from "./variables.ts";

export type FieldPath = (string | number)[];

/** One place where a step reads a variable. */
export interface Reference {
  /** The variable, then its members. */
  parts: string[];
  /** From the step. */
  field: FieldPath;
  via: "template" | "condition" | "mapping";
}

export function conditionReferences(condition: Condition, field: FieldPath): Reference[] {
  return condition.reads.map((parts) => ({ parts, field, via: "condition" }));
}

function templateReferences(value: Json | undefined, field: FieldPath): Reference[] {
  if (typeof value === "string") {
    return placeholdersIn(value).map(({ path }) => ({ parts: splitPath(path), field, via: "template" }));
  }
  if (Array.isArray(value)) return value.flatMap((item, index) => templateReferences(item, [...field, index]));
  if (!isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => templateReferences(item, [...field, key]));
}

/** What a step's own fields read, leaving aside its conditions and the steps inside it. */
export function ownReferences(step: Step): Reference[] {
  switch (step.type) {
    case "prompt":
      return templateReferences(step.systemPrompt, ["systemPrompt"]).concat(
        templateReferences(step.prompt, ["prompt"]),
        step.messages?.flatMap(({ content }, message) =>
          content.flatMap((part, index) =>
            part.type === "text" ? templateReferences(part.text, ["messages", message, "content", index, "text"]) : [],
          ),
        ) ?? [],
      );
    case "approval":
      return templateReferences(step.prompt, ["prompt"]);
    case "webhook":
      return (["url", "headers", "body", "idempotencyKey"] as const).flatMap((key) =>
        templateReferences(step[key], [key]),
      );
    case "tool":
      return templateReferences(step.input, ["input"]);
    case "loop":
      if (step.loop.source === undefined) return [];
      return [{ parts: splitPath(step.loop.source), field: ["loop", "source"], via: "template" }];
    case "sub-run":
      return Object.entries(step.variableMappings ?? {}).map(([key, path]) => ({
        parts: splitPath(path),
        field: ["variableMappings", key],
        via: "mapping",
      }));
    case "code":
    case "script":
      return [];
  }
}
