import { isJsonObject, type Json, type Message, type PromptStep } from "@reins/core";
import type { FieldPath } from "./references.ts";
import { type Reporter, reportThrown } from "./reporter.ts";

export function checkPrompt(step: PromptStep, report: Reporter): void {
  if (step.prompt === undefined && !step.messages) report.error([], "A prompt step needs `prompt` or `messages`.");
  for (const field of ["prompt", "systemPrompt"] as const) {
    if (step.messages && step[field] !== undefined) {
      report.error([field], `Give \`${field}\` or \`messages\`, not both.`);
    }
  }
  if (step.messages) checkMessages(step.messages, report);
  if (step.outputSchema) checkSchema(step.outputSchema, ["outputSchema"], report);
}

function checkMessages(messages: Message[], report: Reporter): void {
  const unanswered = new Map<string, FieldPath>();
  const firstOther = messages.findIndex(({ role }) => role !== "system");
  if (firstOther < 0) report.error(["messages"], "There must be a message besides the system's.");
  messages.forEach(({ role, content }, at) => {
    if (role === "system" && firstOther >= 0 && at > firstOther) {
      report.error(["messages", at], "System messages come first.");
    }
    content.forEach((part, index) => {
      const field = ["messages", at, "content", index];
      if (role === "system" && part.type !== "text") report.error(field, "A system message holds only text.");
      else if (part.type === "tool-call") {
        if (role !== "assistant") report.error(field, "Only an assistant message can hold a call.");
        if (unanswered.has(part.call.id)) report.error(field, `Another call has the id "${part.call.id}".`);
        unanswered.set(part.call.id, field);
      } else if (part.type === "tool-result" && !unanswered.delete(part.result.callId)) {
        report.error(field, `No earlier call "${part.result.callId}" is waiting for this result.`);
      }
    });
  });
  for (const [id, field] of unanswered) report.error(field, `The call "${id}" needs one result in a later message.`);
}

const schemaTypes = ["string", "number", "integer", "boolean", "object", "array", "null"];

/** Finds the mistakes in a schema that would otherwise cost a model call, and then fail or accept everything. */
function checkSchema(schema: Json | undefined, field: FieldPath, report: Reporter): void {
  if (!isJsonObject(schema)) return;
  for (const type of [schema.type ?? []].flat()) {
    if (schemaTypes.includes(type as string)) continue;
    report.error(
      [...field, "type"],
      `${JSON.stringify(type)} is not a JSON Schema type.`,
      `Use ${schemaTypes.join(", ")}.`,
    );
  }
  for (const key of ["required", "enum", "anyOf", "oneOf", "allOf"]) {
    const list = schema[key];
    if (list !== undefined && !Array.isArray(list)) report.error([...field, key], "This must be a list.");
    else if (key.endsWith("Of")) {
      for (const [at, item] of (list ?? []).entries()) checkSchema(item, [...field, key, at], report);
    }
  }
  const { pattern, $ref } = schema;
  if (typeof pattern === "string") reportThrown([...field, "pattern"], () => new RegExp(pattern, "u"), report);
  if (typeof $ref === "string" && !$ref.startsWith("#")) {
    report.error([...field, "$ref"], "A $ref must stay within the schema.");
  }
  for (const key of ["items", "additionalProperties", "not"]) checkSchema(schema[key], [...field, key], report);
  for (const key of ["properties", "$defs", "definitions"]) {
    const members = isJsonObject(schema[key]) ? Object.entries(schema[key]) : [];
    for (const [name, member] of members) checkSchema(member, [...field, key, name], report);
  }
}
