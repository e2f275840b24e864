// Turns a `tool()` of the AI SDK into an Action. Each of its fields is honoured, or refused by name.
import { type ActionContext, isJsonObject, isStandardSchema, ReinsError, requireJsonSchema } from "@reins/core";

type Fields = Record<string, unknown>;
type Callback = (input: unknown, options: object) => unknown;

/** What the AI SDK's `jsonSchema()` and `zodSchema()` give. */
interface SdkSchema {
  jsonSchema: unknown;
  validate?(value: unknown): Promise<{ success: true; value: unknown } | { success: false; error: Error }>;
}

const watchEvents = "Watch the run's events instead.";
const unsupported: Record<string, string> = {
  toModelOutput: "Have `execute` return what the model should see.",
  contextSchema: "`context` is the Action's: read the caller from `context.principal`.",
  providerOptions: "A tool is offered alike to every model and harness.",
  strict: "The host checks the arguments itself, and the model corrects them.",
  deferLoading: "The host decides when tools are searched for.",
  metadata: "Nothing would carry it to a client.",
  onInputStart: watchEvents,
  onInputDelta: watchEvents,
  onInputAvailable: watchEvents,
};

export function isAiSdkTool(value: unknown): value is Fields {
  return isJsonObject(value) && !("run" in value) && ("inputSchema" in value || "execute" in value);
}

export function fromAiSdkTool(tool: Fields): Fields {
  const { type, title, description, inputExamples, inputSchema, outputSchema, needsApproval, execute, ...rest } = tool;
  const subject = `The tool "${tool.name}"`;
  if (type === "provider") {
    throw refusal(`${subject} is a provider's own, which the host cannot govern.`, "Write it as an ordinary tool().");
  }
  if (typeof execute !== "function") {
    throw refusal(`${subject} has no \`execute\`.`, "For an answer from a person, use an interactiveSkill.");
  }
  if (typeof description === "function") {
    throw refusal(`${subject} has a function as its \`description\`.`, "Give a string.");
  }
  for (const [field, hint] of Object.entries(unsupported)) {
    if (rest[field]) throw refusal(`${subject} has \`${field}\`, which Reins does not support.`, `Remove it. ${hint}`);
    delete rest[field];
  }

  const input = schemaOf(inputSchema, `${subject}'s \`inputSchema\``);
  if (isStandardSchema(input)) requireJsonSchema(input, `${subject}'s \`inputSchema\``);
  const examples = (inputExamples ?? []) as { input: unknown }[];
  const lines = [title, description, ...examples.map((example) => `Example: ${JSON.stringify(example.input)}`)];
  const asks = (given: unknown): unknown => (needsApproval as Callback)(given, callOptions(subject));
  return {
    kind: "write",
    ...rest,
    description: lines.filter(Boolean).join("\n"),
    input,
    output: schemaOf(outputSchema, `${subject}'s \`outputSchema\``),
    needsApproval: typeof needsApproval === "function" ? asks : needsApproval,
    run: (given: unknown, context: ActionContext) =>
      finalValue(execute.call(tool, given, callOptions(subject, context))),
  };
}

function refusal(message: string, hint: string): ReinsError {
  return new ReinsError("INVALID_INPUT", message, { hint });
}

/** The second argument of `execute` and `needsApproval`. Reading what Reins cannot give throws. */
function callOptions(subject: string, context?: ActionContext): object {
  const options = context ? { toolCallId: context.idempotencyKey, abortSignal: context.signal, context } : {};
  for (const name of context ? ["messages"] : ["messages", "toolCallId", "context"]) {
    Object.defineProperty(options, name, {
      get() {
        throw new ReinsError("INVALID_ACTION", `${subject} read \`${name}\`, which Reins does not give it.`, {
          hint: "Take what it needs as an argument. To decide by the caller, use the host's `authorize`.",
        });
      },
    });
  }
  return options;
}

/** A tool that streams gives preliminary results, and its last is the real one. */
async function finalValue(returned: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(returned))) return returned;
  let last: unknown;
  for await (const value of returned as AsyncIterable<unknown>) last = value;
  return last;
}

/** A Standard Schema or a JSON Schema, from any form that the AI SDK takes. */
function schemaOf(given: unknown, subject: string): object | undefined {
  if (given === undefined || isStandardSchema(given)) return given;
  if (typeof given === "function") return schemaOf(given(), subject);

  const { jsonSchema, validate } = Object(given) as SdkSchema;
  if (!isJsonObject(jsonSchema) || jsonSchema instanceof Promise) {
    throw refusal(`${subject} is no schema that can be read at once.`, "Give zod's, or jsonSchema() of an object.");
  }
  if (!validate) return jsonSchema;
  return {
    "~standard": {
      jsonSchema: { input: () => jsonSchema, output: () => undefined },
      async validate(value: unknown) {
        const result = await validate(value);
        return result.success ? { value: result.value } : { issues: [{ message: result.error.message }] };
      },
    },
  };
}
