import type { Surroundings } from "@reins/core";

/** Shorter values turn up in ordinary text, which replacing them would damage. */
const shortestSecret = 8;
/** A line of a secret with several, such as a private key, is one itself from this length. */
const shortestSecretLine = 32;
/** How much of a secret must show beside a gap to be taken for one. */
const shortestFragment = 4;

export const redaction = "[redacted]";

/** What a sandbox puts in place of the middle of a long stream. It cuts without knowing the secrets. */
const gap = /(\n\[\d+ bytes left out\]\n)/;

/** A key made only of these words is one that a local server ignores, or a default that everybody knows. */
const placeholderWords =
  "sk|api|key|token|no|not|none|null|empty|needed|required|used|unused|set|ignored|any|anything|whatever|dummy|fake|" +
  "placeholder|example|your|here|change|me|x|local|localhost|lm|studio|ollama|llama|cpp|vllm|ai|" +
  "postgres|password|minio|admin";
const placeholder = new RegExp(`^(?:(?:${placeholderWords})[-_. ]?){1,16}$`, "i");

interface Known {
  plain: string;
  /** As it appears in JSON. */
  escaped: string;
  source?: string;
}

/** The credentials that a host knows of, so that they can be kept out of whatever is recorded or shown. */
export interface Secrets {
  /** `source` says where it is kept, such as "the variable GITHUB_TOKEN". */
  add(secret: string | undefined, source?: string): void;
  /** Forgets what was added here. Those of the base stay. */
  clear(): void;
  list(): Known[];
  /** Where a secret that is in the value is kept. */
  sourceOf(value: unknown): string | undefined;
  /** For a piece of a longer text, `around` lets a secret be found that crosses the piece's edge. */
  redact(text: string, around?: Surroundings): string;
  /** Whether `stringify` would change anything in the value. */
  foundIn(value: unknown): boolean;
  /** How many characters at the end of a text are, or may turn out to be, the start of a secret. */
  unfinishedLength(text: string): number;
  /** `JSON.stringify`, with every string redacted. `onFound` is told first if there is anything to redact. */
  stringify(value: unknown, onFound?: () => void): string;
}

/** The secrets of `base` count too, whenever they are added. It learns nothing of those added here. */
export function createSecrets(base?: Secrets): Secrets {
  const own = new Map<string, Known>();

  function list(): Known[] {
    return [...(base?.list() ?? []), ...own.values()];
  }

  function add(plain: string | undefined, source?: string): void {
    if (!plain || plain.length < shortestSecret || placeholder.test(plain)) return;
    if (own.has(plain)) return;
    own.set(plain, { plain, escaped: JSON.stringify(plain).slice(1, -1), source });
    // A search or a range of lines shows one line without the others.
    for (const line of plain.split(/\r?\n/))
      if (line.length >= shortestSecretLine && !line.startsWith("-----")) add(line, source);
  }

  /** Where the secrets are in a text, in order. Those that overlap make one span. */
  function spansIn(text: string): Span[] {
    const spans: Span[] = [];
    for (const { plain } of list()) {
      for (let at = text.indexOf(plain); at >= 0; at = text.indexOf(plain, at + plain.length)) {
        spans.push({ start: at, end: at + plain.length });
      }
    }
    return merged(spans);
  }

  function redactWhole(text: string, { before = "", after = "" }: Surroundings = {}): string {
    let redacted = "";
    let position = 0;
    for (const span of spansIn(before + text + after)) {
      const start = span.start - before.length;
      const end = span.end - before.length;
      if (end <= 0 || start >= text.length) continue;
      redacted += text.slice(position, Math.max(0, start)) + redaction;
      position = end;
    }
    return redacted + text.slice(position);
  }

  function redact(text: string, around?: Surroundings): string {
    if (list().length === 0) return text;
    const pieces = redactWhole(text, around).split(gap);
    for (let at = 1; at < pieces.length; at += 2) {
      const head = pieces[at - 1] ?? "";
      const tail = pieces[at + 1] ?? "";
      const begun = longestOverlap((plain, length) => head.endsWith(plain.slice(0, length)));
      const ended = longestOverlap((plain, length) => tail.startsWith(plain.slice(-length)));
      if (begun >= shortestFragment) pieces[at - 1] = head.slice(0, -begun) + redaction;
      if (ended >= shortestFragment) pieces[at + 1] = redaction + tail.slice(ended);
    }
    return pieces.join("");
  }

  function longestOverlap(overlaps: (plain: string, length: number) => boolean): number {
    let longest = 0;
    for (const { plain } of list()) {
      for (let length = plain.length - 1; length > longest; length--) if (overlaps(plain, length)) longest = length;
    }
    return longest;
  }

  function redactEntry(key: string, value: unknown): unknown {
    if (typeof value === "string") return key === "type" && isRecordType(value) ? value : redact(value);
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [redact(name), inner]));
  }

  function stringify(value: unknown, onFound?: () => void): string {
    const json = JSON.stringify(value);
    if (!list().some(({ escaped }) => json.includes(escaped) || json.includes(" bytes left out]"))) return json;
    const redacted = JSON.stringify(value, redactEntry);
    if (redacted !== json) onFound?.();
    return redacted;
  }

  return {
    add,
    list,
    clear: () => own.clear(),
    sourceOf(value) {
      const json = JSON.stringify(value ?? null);
      return list().find(({ escaped }) => json.includes(escaped))?.source;
    },
    redact,
    stringify,
    foundIn(value) {
      let found = false;
      if (list().length > 0) stringify(value ?? null, () => (found = true));
      return found;
    },
    unfinishedLength(text) {
      const from = text.length - longestOverlap((plain, length) => text.endsWith(plain.slice(0, length)));
      // A whole secret may end with what another, or itself, starts with.
      const crossing = spansIn(text).find(({ start, end }) => start < from && end > from);
      return text.length - (crossing?.start ?? from);
    },
  };
}

interface Span {
  start: number;
  end: number;
}

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else result.push(span);
  }
  return result;
}

/** A record must stay readable even if somebody's password is a word such as `approval`. */
function isRecordType(value: string): boolean {
  return /^[a-z]{1,12}([.-][a-z]{1,12})?$/.test(value);
}
