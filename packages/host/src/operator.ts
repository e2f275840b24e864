import { mkdir, readFile, realpath, rename, stat, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import {
  type AgentPrincipal,
  type Json,
  type Problem,
  ReinsError,
  refuseErrors,
  runtimeNameSchema,
  type Tool,
} from "@reins/core";
import { capDenial, mismatch } from "@reins/engine";
import { encodingOf, parseValue } from "@reins/formats";
import type { Host } from "./api/host.ts";
import { checkRestrictions } from "./checks/restrictions.ts";
import { identityOf } from "./identity.ts";
import { problemOf } from "./problem.ts";
import type { Parts } from "./setup/parts.ts";

// What an operator asks of a host without running anything.

function toolsNamed({ toolbox }: Parts, name: string, principal: AgentPrincipal, warnings: Problem[]): Promise<Tool[]> {
  return toolbox.tools({
    caller: { principal },
    names: [name],
    connections: [],
    warn: (message) => warnings.push({ severity: "warning", message }),
  });
}

export async function checkPolicy(
  parts: Parts,
  name: string,
  input: Json,
  principal: AgentPrincipal,
): ReturnType<Host["checkPolicy"]> {
  const { services, toolbox } = parts;
  const warnings: Problem[] = [];
  const [tool] = name.includes("*") ? [] : await toolsNamed(parts, name, principal, warnings);
  if (!tool) {
    const unknown = (await toolbox.unknown(name, [])) ?? {
      message: warnings.at(-1)?.message ?? `The host has no tool "${name}".`,
    };
    throw new ReinsError("INVALID_INPUT", unknown.message, { hint: unknown.hint });
  }
  const wrong = await (tool.validate
    ? (async () => void (await tool.validate?.(input)))().catch((error) => problemOf(error, "error").message)
    : mismatch(tool.inputSchema, input));
  if (wrong) throw new ReinsError("INVALID_INPUT", `The arguments for ${name} are invalid. ${wrong}`);
  const envelopes = await services.calls.envelopes(principal);
  const decision = await services.workspace.authorize({
    runId: "",
    tool,
    input,
    facts: (await tool.inspect?.(input)) ?? {},
    principal,
    envelopes,
  });
  const capped =
    decision.decision !== "deny" &&
    tool.source === "action" &&
    capDenial(envelopes, (await tool.blastRadius?.(input)) ?? 0);
  warnings.push(...(await checkRestrictions(parts, { envelopes })));
  return { tool: name, ...(capped || decision), ...(warnings.length > 0 && { warnings }) };
}

export async function sdkOf(parts: Parts, principal: AgentPrincipal): Promise<string> {
  const { services } = parts;
  const envelopes = await services.calls.envelopes(principal);
  // Everyone can read the host's warnings, and what a server says to a principal is for that principal alone.
  const isOperator = identityOf(principal) === identityOf({ id: "local" });
  const tools = await toolsNamed(parts, "*", principal, isOperator ? parts.warnings : []);
  return (await services.calls.isolate()).declarations(tools.filter((tool) => services.calls.offers(tool, envelopes)));
}

export function runtimeNamed(name: string): string {
  const { value, problems } = parseValue(runtimeNameSchema, name);
  refuseErrors(problems);
  return value ?? name;
}

export async function compilePolicy(
  { runtimes, settings }: Parts,
  target: string,
  { out, check }: { out: string; check?: boolean },
): ReturnType<Host["compilePolicy"]> {
  const runtime = await runtimes.bare(runtimeNamed(target === "claude" ? "claude-code" : target));
  if (!runtime.compilePolicy)
    throw new ReinsError("INVALID_INPUT", `The runtime ${target} has no settings of its own to compile to.`);
  const read = (path: string): Promise<string | undefined> =>
    readFile(resolve(settings.cwd, out, path)).then(
      (bytes) => new TextDecoder(encodingOf(bytes)).decode(bytes),
      (error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? undefined : Promise.reject(error)),
    );
  const compiled = await runtime.compilePolicy(settings.policy, read);
  const files = [];
  for (const [path, content] of Object.entries(compiled.files)) {
    const changed = content !== (await read(path));
    if (changed && !check) await replaceFile(resolve(settings.cwd, out, path), content);
    files.push({ path, changed });
  }
  return { fields: compiled.fields, files };
}

/** The user's own settings are in this file too, so it is never left half written, and keeps its mode and any link. */
async function replaceFile(path: string, content: string): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const draft = `${target}.${process.pid}.tmp`;
  await mkdir(dirname(target), { recursive: true });
  await writeFile(draft, content, { mode: (await stat(target).catch(() => undefined))?.mode });
  await rename(draft, target);
}
