import type { Surroundings } from "@reins/core";
import { type KnownSecret, redactSecrets, unfinishedLength } from "./redact.ts";

/** Shorter values turn up in ordinary text, which replacing them would damage. */
const shortestSecret = 8;
/** A line of a secret with several, such as a private key, is one itself from this length. */
const shortestSecretLine = 32;

/** A key made only of these words is one that a local server ignores, or a default that everybody knows. */
const placeholderWords =
  "sk|api|key|token|no|not|none|null|empty|needed|required|used|unused|set|ignored|any|anything|whatever|dummy|fake|" +
  "placeholder|example|your|here|change|me|x|local|localhost|lm|studio|ollama|llama|cpp|vllm|ai|" +
  "postgres|password|minio|admin";
const placeholder = new RegExp(`^(?:(?:${placeholderWords})[-_. ]?){1,16}$`, "i");

/** The credentials that a host knows of, so that they can be kept out of whatever is recorded or shown. */
export interface Secrets {
  /** `source` says where it is kept, such as "the variable GITHUB_TOKEN". */
  add(secret: string | undefined, source?: string): void;
  /** Forgets what was added here. Those of the base stay. */
  clear(): void;
  list(): KnownSecret[];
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

/** The secrets of `base` count too, even those added to it later. Those added here do not reach `base`. */
export function createSecrets(base?: Secrets): Secrets {
  const own = new Map<string, KnownSecret>();

  function list(): KnownSecret[] {
    return [...(base?.list() ?? []), ...own.values()];
  }

  function add(plain: string | undefined, source?: string): void {
    if (!plain || plain.length < shortestSecret || placeholder.test(plain)) return;
    if (own.has(plain)) return;
    own.set(plain, { plain, escaped: JSON.stringify(plain).slice(1, -1), source });
    // A search or a range of lines shows one line without the others.
    for (const line of plain.split(/\r?\n/)) {
      if (line.length >= shortestSecretLine && !line.startsWith("-----")) add(line, source);
    }
  }

  function redact(text: string, around?: Surroundings): string {
    return redactSecrets(list(), text, around);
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
    unfinishedLength: (text) => unfinishedLength(list(), text),
  };
}

/** A record must stay readable even if somebody's password is a word such as `approval`. */
function isRecordType(value: string): boolean {
  return /^[a-z]{1,12}([.-][a-z]{1,12})?$/.test(value);
}
