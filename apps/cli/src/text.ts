import type { Json, Usage } from "@reins/core";

/** Control characters other than newline and tab, and the marks that reorder text. */
const live = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out whatever a terminal would act on. The spelling is JSON's, so JSON stays valid and keeps its value. */
export function inert(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(live, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** A string as it is, and anything else as JSON. */
export function asText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

export function oneLine(value: Json, longest = 120): string {
  const whole = typeof value === "string" ? value : JSON.stringify(value);
  const start = whole.slice(0, longest).toWellFormed().replace(/\s+/g, " ").trim();
  return whole.length > longest ? `${start}…` : start;
}

export function indent(text: string, margin = "  "): string {
  return margin + text.replaceAll("\n", `\n${margin}`);
}

export function columns(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => inert(cell).replace(/\s+/g, " ")));
  const widths: number[] = [];
  for (const row of cells) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  const pad = (row: string[]): string[] =>
    row.map((cell, at) => (at === row.length - 1 ? cell : cell.padEnd(widths[at] ?? 0)));
  return cells.map((row) => pad(row).join("  ").trimEnd()).join("\n");
}

export function count(amount: number, noun: string): string {
  // `toLocaleString` would load ICU's data, which costs a short run a tenth of its time.
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function elapsed(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)}s`;
  return `${Math.floor(ms / 60_000)}m${Math.floor((ms % 60_000) / 1000)}s`;
}

/** Such as `about 1,200 tokens, about $0.0150, not counting 1 call with no usage`. */
export function spent(usage: Omit<Usage, "inputTokens" | "outputTokens">): string {
  const { totalTokens, costUsd, estimated, costEstimated, unpricedCalls, unreportedCalls } = usage;
  const about = (isEstimate: boolean | undefined): string => (isEstimate ? "about " : "");
  const parts = [about(estimated) + count(totalTokens, "token")];
  if (costUsd) {
    const amount = `${about(estimated || costEstimated)}$${costUsd.toFixed(costUsd < 1 ? 4 : 2)}`;
    parts.push(unpricedCalls ? `${amount} plus ${count(unpricedCalls, "call")} with no price` : amount);
  }
  if (unreportedCalls) parts.push(`not counting ${count(unreportedCalls, "call")} with no usage`);
  return parts.join(", ");
}

/** One word of a POSIX shell's command line. */
export function shellWord(word: string): string {
  return /^[\w./:@=+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
