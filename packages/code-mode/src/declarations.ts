import { isJsonObject, type ToolInfo } from "@reins/core";
import { type Aliases, docComment, memberName, schemaType } from "./schema-type.ts";
import { type SdkNode, sdkTree } from "./sdk-tree.ts";

const preamble = `/** What a failed call rejects with. A refusal has the code "DENIED". */
interface SdkError extends Error {
  code: string;
  hint?: string;
}

/** The call needs a person's approval, and has not run. */
interface RequestableError<Output = any> extends SdkError {
  code: "DENY_REQUESTABLE";
  /** Asks for approval and waits. Gives the call's result, or rejects with the code "DENIED". */
  request(reason: string): Promise<Output>;
}

/** Waits for milliseconds, for a duration such as "90s" or "3d", or until a time. */
declare function sleep(time: number | string | Date | { until: string | Date }): Promise<void>;

/** Waits for a signal that is sent to this run. Gives its data, or { timedOut: true }. */
declare function waitFor(signal: string, options?: { timeout?: number | string }): Promise<any>;

declare const vars: { [name: string]: any };`;

/** The SDK as a `.d.ts` file of globals. */
export function declarations(tools: ToolInfo[], options: { only?: string[]; sdkAlone?: boolean } = {}): string {
  const aliases: Aliases = new Map();
  const sdk = `declare const sdk: ${namespaceType(sdkTree(tools, options.only), "", aliases)};`;
  const types = [...aliases].map(([name, type]) => `type ${name} = ${type};`);
  return `${[...(options.sdkAlone ? [] : [preamble]), ...types, sdk].join("\n\n")}\n`;
}

function namespaceType(node: SdkNode, outer: string, aliases: Aliases): string {
  const indent = `${outer}  `;
  const members = [...node.children].map(([key, child]) =>
    child.tool && child.children.size === 0
      ? signature(memberName(key), child.tool, indent, aliases)
      : `${indent}${memberName(key)}: ${namespaceType(child, indent, aliases)};\n`,
  );
  if (node.tool) members.unshift(signature("", node.tool, indent, aliases));
  return `{\n${members.join("")}${outer}}`;
}

function signature(name: string, tool: ToolInfo, indent: string, aliases: Aliases): string {
  const { inputSchema, outputSchema } = tool;
  const optional = acceptsEmpty(inputSchema) ? "?" : "";
  const traits = `(${tool.kind}, ${tool.risk} risk${tool.irreversible ? ", irreversible" : ""})`;
  const input = schemaType(inputSchema, `${tool.name}_input`, indent, aliases);
  const output = outputSchema ? schemaType(outputSchema, `${tool.name}_output`, indent, aliases) : "any";
  const comment = docComment(`${tool.description.trim()} ${traits}`, indent);
  return `${comment}${indent}${name}(input${optional}: ${input}): Promise<${output}>;\n`;
}

/** A call without an input sends `{}`. */
function acceptsEmpty(schema: unknown): boolean {
  if (!isJsonObject(schema) || (schema.type ?? "object") !== "object") return false;
  if (["$ref", "anyOf", "oneOf", "allOf"].some((keyword) => keyword in schema)) return false;
  return !Array.isArray(schema.required) || schema.required.length === 0;
}
