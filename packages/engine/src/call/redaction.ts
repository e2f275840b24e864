import { isJsonObject, type Json, type ProposedCall, ReinsError, type Surroundings, type Tool } from "@reins/core";
import type { Frame, RunContext } from "../context/frame.ts";
import { noticeOnce } from "../context/notices.ts";
import { digestOf } from "../journal/digest.ts";
import { type KeyFamily, keys } from "../journal/keys.ts";
import { redaction } from "../journal/redact.ts";

/*
 * A redaction mark is the text "[redacted]". One that replaced a secret must not be used as data, but a user's own text
 * may hold the same characters. The two are told apart by their neighbours: the words beside each mark, which are
 * recorded when the mark enters the run.
 *
 * Until a run has redacted a secret, every mark is the user's. From then on, a mark is the user's only if one of its
 * neighbours was seen beside a mark of theirs, and never beside a secret.
 */

type Run = Pick<RunContext, "root" | "services" | "definition" | "earlier">;

/** Bounds the records that one value adds. */
const maxNeighbours = 300;
/** How many characters on each side of a mark are searched for its neighbours. */
const reach = 80;

/** Notes where the secrets in a value are, as they are about to be redacted. */
export function noteSecretsIn(run: Run, value: unknown): void {
  const { redact } = run.services.secrets;
  const texts = stringsIn(value).flatMap((text) => text.split(redaction));
  noteHidden(
    run,
    texts.map((text) => redact(text)),
  );
}

/** Notes that every mark in a value stands for something hidden. */
export function noteHidden(run: Run, value: unknown): void {
  const neighbours = neighboursIn(value).flat();
  if (neighbours.length === 0) return;
  run.root.child(keys.hidden).mark({ type: "value", value: true });
  record(run, keys.hiddenBeside, neighbours);
}

/** Notes the marks in a value that comes from outside, before it is redacted. */
export function noteLiteralMarks(run: Run, value: unknown): void {
  const marked = stringsIn(value).filter((text) => text.includes(redaction));
  const { redact } = run.services.secrets;
  // The marks that this adds are noted as hidden too, which outweighs this note.
  record(run, keys.literalBeside, neighboursIn(marked.map((text) => redact(text))).flat());
}

/** Redacts a text that is about to be cut, or stored outside a record. */
export function redactText(run: Run, text: string, around?: Surroundings): string {
  const { redact } = run.services.secrets;
  const redacted = redact(text, around);
  if (redacted === text) return text;
  if (text.includes(redaction)) noteSecretsIn(run, `${around?.before ?? ""}${text}${around?.after ?? ""}`);
  else noteHidden(run, redacted);
  return redacted;
}

/** Redacts every string in a value, and notes where the secrets were. */
export function redactValue(run: Run, value: Json): Json {
  const { secrets } = run.services;
  if (!secrets.foundIn(value)) return value;
  noteSecretsIn(run, value);
  return JSON.parse(secrets.stringify(value));
}

/** Whether a value holds a mark that may stand for a secret. */
export function standsForSecret(run: Run, value: unknown): boolean {
  const marks = neighboursIn(value);
  if (marks.length === 0) return false;
  const hasHidden = run.root.peek(keys.hidden) !== undefined || inheritedNeighbours(run).size > 0;
  return hasHidden && hasUntraced(run, marks);
}

/** The neighbours of marks that came from an earlier run. This run has no record of what they replaced. */
function inheritedNeighbours({ definition: { history = [], continues, fork }, earlier }: Run): Set<string> {
  const fromOthers = history.filter(({ role }) => role !== "user");
  return new Set(neighboursIn([fromOthers, earlier?.marked, continues?.unread, fork]).flat());
}

/** Whether any of the marks cannot be traced to the user. */
function hasUntraced(run: Run, marks: string[][]): boolean {
  if (marks.length === 0) return false;
  const { manifest, variables, experts, history = [] } = run.definition;
  const inherited = inheritedNeighbours(run);
  const typed = new Set(neighboursIn([manifest, variables, experts, history, run.earlier?.typed]).flat());
  const isNoted = (kind: KeyFamily, neighbour: string): boolean => run.root.peek(keyOf(kind, neighbour)) !== undefined;
  const isUsers = (neighbour: string): boolean =>
    (typed.has(neighbour) || isNoted(keys.literalBeside, neighbour)) &&
    !inherited.has(neighbour) &&
    !isNoted(keys.hiddenBeside, neighbour);
  return marks.some((neighbours) => !neighbours.some(isUsers));
}

/** Throws rather than hand a mark to something that would take it for the real text. A replay hands over nothing. */
export function refuseRedacted(frame: Frame, value: unknown, subject: string, hint = keepOutOfValues): void {
  const { run } = frame;
  if (run.oracle) return;
  if (standsForSecret(run, value)) {
    const message = `${subject} ${redaction} in place of a secret, which Reins hides from all that it records.`;
    throw new ReinsError("REDACTED_VALUE", message, { hint });
  }
  // Reins 0.1.0 noted nothing of what it hid, and a journal does not say which release wrote its earlier attempts.
  const isResumed = run.journal.ledger.attempts > 1;
  if (isResumed && hasUntraced(run, neighboursIn(value))) {
    const message =
      `A value with ${redaction} in it is being used as data at ${frame.scope.path}. If Reins 0.1.0 began this run, ` +
      "the mark may stand for a secret: check what was written or sent.";
    noticeOnce(frame, "warning", message);
  }
}

/**
 * Refuses arguments in which a mark stands for a secret. Tools that only read files are exempt: searching for one is
 * harmless.
 */
export function refuseRedactedInput(frame: Frame, tool: Tool, input: Json): void {
  if (tool.source === "builtin" && tool.realm === "files" && tool.kind === "read") return;
  const hint =
    "The real text is unchanged where it was read. To change such a file, use edit on other parts, with the mark in " +
    'neither "old" nor "new". To copy or use the secret, let a shell command read it from its file or variable. ' +
    "If you mean only the word, write it without the brackets.";
  refuseRedacted(frame, input, `${tool.name} did not run: it would be given`, hint);
}

/** Notes the file that a `read` was of, if `redactResult` put marks in its text. */
export function noteMaskedFile(run: Run, call: ProposedCall, real: Json, masked: Json): void {
  const key = maskedFileKey(call, "read");
  if (key && neighboursIn(masked).length > neighboursIn(real).length) {
    run.root.child(key).mark({ type: "value", value: true });
  }
}

/**
 * Refuses to write masked text over the file that it was read from. `edit` is safe, since it must quote what it
 * replaces.
 */
export function refuseMaskedOverwrite(run: Run, call: ProposedCall): void {
  const key = maskedFileKey(call, "write");
  if (!key || !run.root.peek(key) || neighboursIn(call.input).length === 0) return;
  const message = `write did not run: redactResult masked text in this file, and this would put ${redaction} in its place.`;
  throw new ReinsError("REDACTED_VALUE", message, {
    hint: "Use edit on the parts that should change, or write to another file.",
  });
}

function maskedFileKey({ tool, facts }: ProposedCall, toolName: string): string | undefined {
  const path = facts.paths?.[0]?.real;
  return tool.source === "builtin" && tool.name === toolName && path ? keyOf(keys.masked, path) : undefined;
}

const keepOutOfValues =
  "Keep the secret out of the value: select only the part that is needed, or let one shell command both read and use it.";

function record(run: Run, kind: KeyFamily, neighbours: string[]): void {
  for (const neighbour of [...new Set(neighbours)].slice(0, maxNeighbours)) {
    run.root.child(keyOf(kind, neighbour)).mark({ type: "value", value: true });
  }
}

function keyOf(kind: KeyFamily, neighbour: string): string {
  return kind(digestOf(neighbour));
}

/** For each mark in a value: the word and the two words before it on its line, and the word after it. */
function neighboursIn(value: unknown): string[][] {
  return stringsIn(value).flatMap((text) => {
    const pieces = text.split(redaction);
    return pieces.slice(1).map((following, index) => {
      const before = wordsIn(pieces[index]?.slice(-reach).split("\n").at(-1));
      const after = wordsIn(following.slice(0, reach).split("\n")[0]);
      const neighbours = [];
      if (before.length > 0) neighbours.push(`${before.at(-1)} *`, `${before.slice(-2).join(" ")} *`);
      if (after.length > 0) neighbours.push(`* ${after[0]}`);
      return neighbours.length > 0 ? neighbours : ["*"];
    });
  });
}

function wordsIn(text = ""): string[] {
  return text.match(/[\p{L}\p{N}_]+/gu) ?? [];
}

/** Every string in a value, keys included. It does not recurse, since a value from outside may nest too deeply. */
function stringsIn(root: unknown): string[] {
  const found: string[] = [];
  const pending = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value === "string") found.push(value);
    else if (Array.isArray(value)) for (const item of value) pending.push(item);
    else if (isJsonObject(value)) for (const [key, item] of Object.entries(value)) pending.push(key, item);
  }
  return found;
}
