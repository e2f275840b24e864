// What an approver is shown of a call, and whether that is still true when the call is about to run.
import { isDeepStrictEqual } from "node:util";
import { type Approval, isJsonObject, type Json } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { sleep } from "../context/timing.ts";
import { keys, toolListPrefix } from "../journal/keys.ts";
import type { BodyOf } from "../journal/record.ts";
import type { Slot } from "../journal/tree.ts";
import { clip } from "./excerpt.ts";
import { type Authorized, invoke, preview } from "./invoke.ts";
import type { AnyTool } from "./toolset.ts";

type Details = Pick<Approval, "preview" | "premises">;

/** Long enough for a clock that counts whole seconds to have moved. */
const clockTickMs = 1100;

/** All that an approver is shown of a call, besides its arguments. */
export async function detailsOf(frame: Frame, tool: AnyTool, authorized: Authorized): Promise<Details> {
  // The hash is taken before the preview, so that a file which changes between the two makes the approval outdated.
  const premises = await premisesOf(frame, tool, authorized);
  return { premises, preview: await preview(frame, tool, authorized) };
}

async function premisesOf(frame: Frame, tool: AnyTool, authorized: Authorized): Promise<Details["premises"]> {
  if (!("run" in tool) || !tool.premises) return undefined;
  return invoke(frame, tool, authorized, (input, context) => tool.premises?.(input, context));
}

/** What is no longer as it was when the person was asked, if anything. */
export async function changeSince(
  frame: Frame,
  tool: AnyTool,
  authorized: Authorized,
  approval: Approval,
): Promise<string | undefined> {
  const approvedHash = approval.premises?.fileHash;
  if (approvedHash !== undefined) {
    const hash = (await premisesOf(frame, tool, authorized))?.fileHash;
    return hash && expectedHashes(frame, authorized, approvedHash).has(hash) ? undefined : "the file changed";
  }

  // Redacted like the recorded details, so that the two can be compared.
  const current = async (): Promise<Details> =>
    JSON.parse(frame.run.services.secrets.stringify(await detailsOf(frame, tool, authorized)));
  const argumentsIn = ({ premises }: Details): string => sortedJson(premises?.resolvedInput ?? approval.input);
  const previewIn = (details: Details): string => details.preview ?? "";
  const now = await current();
  const comparesArguments = approval.premises !== undefined || (now.premises && (await schemaChanged(frame, tool)));
  const compared: { textIn(details: Details): string; change: string }[] = [];
  if (comparesArguments) compared.push({ textIn: argumentsIn, change: "the arguments that it will run with changed" });
  // Once a call has begun, its own changes may have altered the preview.
  if (!frame.scope.slot.intent) compared.push({ textIn: previewIn, change: "what it would do changed" });
  const changed = compared.filter(({ textIn }) => textIn(approval) !== textIn(now));
  if (changed.length === 0) return undefined;

  // A timestamp or a fresh id differs in every preview, and would be asked about for ever. A second preview finds
  // them.
  await sleep(clockTickMs, frame.signal);
  const later = await current();
  const unbound: string[] = [];
  for (const { textIn, change } of changed) {
    const noise = noiseIn(textIn(approval), textIn(now), textIn(later));
    if (!noise) return change;
    unbound.push(...noise);
  }
  if (unbound.length === 0) return undefined;
  const words = clip(unbound.join(", "), 300);
  const message = `Parts of what was shown of ${approval.tool} differ each time, so the approval does not bind them: ${words}`;
  frame.scope.child(keys.unbound).mark({ type: "notice", level: "warning", message });
  return undefined;
}

/** The words of `approved` that differ in every preview, or undefined if any other word has changed. */
function noiseIn(approved: string, now: string, later: string): string[] | undefined {
  if (approved === later) return [];
  const before = wordsOf(approved);
  const first = wordsOf(now);
  const second = wordsOf(later);
  if (before.length !== first.length || first.length !== second.length) return undefined;
  const isNoise = (index: number): boolean => first[index] !== second[index];
  if (before.some((word, index) => word !== first[index] && !isNoise(index))) return undefined;
  return before.filter((_word, index) => isNoise(index));
}

/** A time, a UUID or a number stays one word. Each other character is a word, so compact JSON and URLs come apart. */
function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}_+-]+(?:(?<=\d)[.:]\d[\p{L}\p{N}_+-]*)*|./gsu) ?? [];
}

function sortedJson(value: Json | undefined): string {
  const sorted = (_key: string, inner: unknown): unknown =>
    isJsonObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner;
  return JSON.stringify(value ?? null, sorted);
}

/**
 * The approved content, and what the calls before this one in its turn have made of it. A person who approves two
 * edits of one file together knows that the first will change it.
 */
function expectedHashes({ scope }: Frame, { call }: Authorized, approvedHash: string): Set<string> {
  const hashes = new Set([approvedHash]);
  const real = call.facts.paths?.[0]?.real;
  for (const sibling of scope.slot.parent?.children?.values() ?? []) {
    const body = sibling.result?.body;
    if (body?.type !== "tool.completed" || !isJsonObject(body.output) || !changes(sibling, real)) continue;
    const { sha256Before, sha256After } = body.output;
    if (typeof sha256After === "string" && hashes.has(String(sha256Before ?? "absent"))) hashes.add(sha256After);
  }
  return hashes;
}

function changes(call: Slot, real: string | undefined): boolean {
  return [...(call.children?.values() ?? [])].some(
    ({ result }) => result?.body.type === "authority.decided" && result.body.facts?.paths?.[0]?.real === real,
  );
}

/** An approval of version 0.1.0 does not say what its arguments resolved to, but its run holds the tool's schema. */
async function schemaChanged({ run }: Frame, tool: AnyTool): Promise<boolean> {
  for (const scope of run.root.children(toolListPrefix).filter(({ slot }) => slot.result)) {
    const { value } = await scope.effect<BodyOf<"value">>(() => ({ type: "value", value: [] }));
    const recorded = [value].flat().find((listed) => isJsonObject(listed) && listed.id === tool.id);
    if (isJsonObject(recorded)) {
      return !isDeepStrictEqual(recorded.inputSchema, JSON.parse(JSON.stringify(tool.inputSchema)));
    }
  }
  return true;
}
