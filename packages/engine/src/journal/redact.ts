// Finds known secrets in a text, whole or in part, and replaces them.
import type { Surroundings } from "@reins/core";

export const redaction = "[redacted]";

/** What a sandbox puts in place of the middle of a long stream. It cuts without knowing the secrets. */
const gap = /(\n\[\d+ bytes left out\]\n)/;
/** How much of a secret must show beside a gap to be taken for one. */
const shortestFragment = 4;

export interface KnownSecret {
  plain: string;
  /** As it appears in JSON. */
  escaped: string;
  source?: string;
}

/** Replaces each secret, and each piece of one that a gap has cut off. */
export function redactSecrets(secrets: KnownSecret[], text: string, around?: Surroundings): string {
  if (secrets.length === 0) return text;
  // The gaps are at the odd indexes.
  const pieces = redactWhole(secrets, text, around).split(gap);
  for (let at = 1; at < pieces.length; at += 2) {
    const head = pieces[at - 1] ?? "";
    const tail = pieces[at + 1] ?? "";
    const begun = longestOverlap(secrets, (plain, length) => head.endsWith(plain.slice(0, length)));
    const ended = longestOverlap(secrets, (plain, length) => tail.startsWith(plain.slice(-length)));
    if (begun >= shortestFragment) pieces[at - 1] = head.slice(0, -begun) + redaction;
    if (ended >= shortestFragment) pieces[at + 1] = redaction + tail.slice(ended);
  }
  return pieces.join("");
}

/** How many characters at the end of a text are, or may turn out to be, the start of a secret. */
export function unfinishedLength(secrets: KnownSecret[], text: string): number {
  const from = text.length - longestOverlap(secrets, (plain, length) => text.endsWith(plain.slice(0, length)));
  // A whole secret may end with what another, or itself, starts with.
  const crossing = spansIn(secrets, text).find(({ start, end }) => start < from && end > from);
  return text.length - (crossing?.start ?? from);
}

function redactWhole(secrets: KnownSecret[], text: string, { before = "", after = "" }: Surroundings = {}): string {
  let redacted = "";
  let position = 0;
  for (const span of spansIn(secrets, before + text + after)) {
    const start = span.start - before.length;
    const end = span.end - before.length;
    if (end <= 0 || start >= text.length) continue;
    redacted += text.slice(position, Math.max(0, start)) + redaction;
    position = end;
  }
  return redacted + text.slice(position);
}

/** The greatest length, short of a whole secret, for which `overlaps` holds. */
function longestOverlap(secrets: KnownSecret[], overlaps: (plain: string, length: number) => boolean): number {
  let longest = 0;
  for (const { plain } of secrets) {
    for (let length = plain.length - 1; length > longest; length--) {
      if (overlaps(plain, length)) longest = length;
    }
  }
  return longest;
}

/** Where the secrets are in a text, in order. Those that overlap make one span. */
function spansIn(secrets: KnownSecret[], text: string): Span[] {
  const spans: Span[] = [];
  for (const { plain } of secrets) {
    for (let at = text.indexOf(plain); at >= 0; at = text.indexOf(plain, at + plain.length)) {
      spans.push({ start: at, end: at + plain.length });
    }
  }
  return merged(spans);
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
