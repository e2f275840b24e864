import { isJsonObject, type Json, type Message, messageOf, type PromptStep, ReinsError, type Step } from "@reins/core";
import { codeLanguages } from "../steps/code.ts";
import type { FieldPath } from "./references.ts";
import { quotingsIn } from "./shell-template.ts";
import { isWholePlaceholder, placeholdersIn } from "./template.ts";

export interface Reporter {
  error(field: FieldPath, message: string, hint?: string): void;
  warn(field: FieldPath, message: string, hint?: string): void;
}

/** The rules that a step's own fields must keep among themselves. */
export function checkFields(step: Step, inLoop: boolean, report: Reporter): void {
  if (step.extensions) report.warn(["extensions"], "Reins defines no extensions, so these have no effect.");
  switch (step.type) {
    case "prompt":
      checkPrompt(step, report);
      break;
    case "approval":
      if (step.action && step.action !== "pause") {
        report.warn(["action"], `"${step.action}" has no effect: a yes goes on, and a no fails the run.`);
      }
      for (const field of ["timeoutMs", "retry", "onError"] as const) {
        if (step[field] === undefined) continue;
        report.warn([field], "This has no effect on an approval.", "To go on after a no, use `onDeny: continue`.");
      }
      break;
    case "webhook":
      if (step.method === "GET" && step.body !== undefined) report.error(["body"], "A GET request cannot have a body.");
      if (placeholdersIn(step.url).length === 0) attempt(["url"], () => parseWebhookUrl(step.url), report);
      for (const name of Object.keys(step.headers ?? {})) {
        if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) report.error(["headers", name], "This is not a valid header name.");
        if (name.toLowerCase() === "idempotency-key") {
          report.warn(
            ["headers", name],
            "This has no effect: the step's own key replaces it.",
            "Use `idempotencyKey`.",
          );
        }
      }
      if (inLoop && step.idempotencyKey && placeholdersIn(step.idempotencyKey).length === 0) {
        const hint = "Leave it out for a key of each pass's own, or put a template in it.";
        report.warn(["idempotencyKey"], "Every pass of the loop sends this same key.", hint);
      }
      break;
    case "loop":
      if (step.retry && step.onError === "continue") {
        const hint = "Put `retry` on the steps inside the loop.";
        report.warn(["retry"], "With `onError: continue`, this tries no failed pass again.", hint);
      }
      break;
    case "code":
      if (!Object.hasOwn(codeLanguages, step.language)) {
        report.error(["language"], `Unknown language "${step.language}".`, "Use python, node or bash.");
      }
      break;
    case "tool": {
      const command = step.tool === "shell" && isJsonObject(step.input) ? step.input.command : undefined;
      if (typeof command !== "string" || isWholePlaceholder(command)) break;
      attempt(["input", "command"], () => quotingsIn(command), report);
      break;
    }
    case "sub-run":
      if (!step.manifest && !step.manifestRef) report.error([], "A sub-run needs `manifest` or `manifestRef`.");
      break;
  }
}

export function attempt(field: FieldPath, check: () => unknown, report: Reporter): void {
  try {
    check();
  } catch (error) {
    report.error(field, messageOf(error), ReinsError.is(error) ? error.hint : undefined);
  }
}

export function parseWebhookUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new ReinsError("INVALID_URL", "A webhook's URL must be a whole http:// or https:// address.");
  }
  if (url.username || url.password) throw new ReinsError("INVALID_URL", "A webhook's URL cannot hold credentials.");
  return url;
}

function checkPrompt(step: PromptStep, report: Reporter): void {
  if (step.prompt === undefined && !step.messages) report.error([], "A prompt step needs `prompt` or `messages`.");
  for (const field of ["prompt", "systemPrompt"] as const) {
    if (step.messages && step[field] !== undefined)
      report.error([field], `Give \`${field}\` or \`messages\`, not both.`);
  }
  if (step.messages) checkMessages(step.messages, report);
  if (step.outputSchema) checkSchema(step.outputSchema, ["outputSchema"], report);
}

function checkMessages(messages: Message[], report: Reporter): void {
  const unanswered = new Map<string, FieldPath>();
  const firstOther = messages.findIndex(({ role }) => role !== "system");
  if (firstOther < 0) report.error(["messages"], "There must be a message besides the system's.");
  messages.forEach(({ role, content }, at) => {
    if (role === "system" && firstOther >= 0 && at > firstOther)
      report.error(["messages", at], "System messages come first.");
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

/** The slips that would otherwise cost a model call, and then fail or accept everything. */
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
    else if (key.endsWith("Of"))
      for (const [at, item] of (list ?? []).entries()) checkSchema(item, [...field, key, at], report);
  }
  const { pattern, $ref } = schema;
  if (typeof pattern === "string") attempt([...field, "pattern"], () => new RegExp(pattern, "u"), report);
  if (typeof $ref === "string" && !$ref.startsWith("#"))
    report.error([...field, "$ref"], "A $ref must stay within the schema.");
  for (const key of ["items", "additionalProperties", "not"]) checkSchema(schema[key], [...field, key], report);
  for (const key of ["properties", "$defs", "definitions"]) {
    const members = isJsonObject(schema[key]) ? Object.entries(schema[key]) : [];
    for (const [name, member] of members) checkSchema(member, [...field, key, name], report);
  }
}
