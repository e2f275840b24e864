// Formats values for people to read.

import type { AgentPrincipal, Json, Usage } from "@reins/core";

/** Control characters other than newline and tab, and the marks that reorder text. */
const controlCharacters = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Escapes whatever a terminal would act on. The escapes are JSON's, so JSON stays valid and keeps its value. */
export function escapeControls(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(controlCharacters, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** A string as it is, and anything else as JSON. */
export function asText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

/** The start of a value, with its white space collapsed, and `…` if it was cut. */
export function oneLine(value: Json, maxLength = 120): string {
  const whole = typeof value === "string" ? value : JSON.stringify(value);
  const start = whole.slice(0, maxLength).toWellFormed().replace(/\s+/g, " ").trim();
  return whole.length > maxLength ? `${start}…` : start;
}

export function indent(text: string, margin = "  "): string {
  return margin + text.replaceAll("\n", `\n${margin}`);
}

/** Breaks text into lines of at most `width`, at spaces where it can. Always gives at least one line. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  let start = 0;
  while (text.length - start > width) {
    const lastSpace = text.slice(start, start + width).lastIndexOf(" ");
    const splitsSurrogatePair = (text.codePointAt(start + width - 1) ?? 0) > 0xffff;
    let end = start + width;
    if (lastSpace > 0) end = start + lastSpace + 1;
    else if (splitsSurrogatePair) end -= 1;
    lines.push(text.slice(start, end));
    start = end;
  }
  return [...lines, text.slice(start)];
}

export function formatColumns(rows: string[][]): string {
  const table = rows.map((row) => row.map((cell) => escapeControls(cell).replace(/\s+/g, " ")));
  const widths: number[] = [];
  for (const row of table) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }

  const lines = table.map((row) => {
    const lastColumn = row.length - 1;
    const padded = row.map((cell, column) => (column === lastColumn ? cell : cell.padEnd(widths[column] ?? 0)));
    return padded.join("  ").trimEnd();
  });
  return lines.join("\n");
}

/** Such as `1 call` or `1,200 tokens`. */
export function formatCount(amount: number, noun: string): string {
  // `toLocaleString` would load ICU's data, which costs a short run a tenth of its time.
  const grouped = String(amount).replace(/\B(?=(\d{3})+$)/g, ",");
  return `${grouped} ${noun}${amount === 1 ? "" : "s"}`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)}s`;
  const minutes = Math.floor(ms / 60_000);
  const seconds = Math.floor((ms % 60_000) / 1000);
  return `${minutes}m${seconds}s`;
}

/** Such as `about 1,200 tokens, about $0.0150, not counting 1 call with no usage`. */
export function formatUsage(usage: Omit<Usage, "inputTokens" | "outputTokens">): string {
  const { totalTokens, costUsd, estimated, costEstimated, unpricedCalls, unreportedCalls } = usage;
  const about = (isEstimate: boolean | undefined): string => (isEstimate ? "about " : "");
  const parts = [about(estimated) + formatCount(totalTokens, "token")];
  if (costUsd) {
    const decimals = costUsd < 1 ? 4 : 2;
    const amount = `${about(estimated || costEstimated)}$${costUsd.toFixed(decimals)}`;
    parts.push(unpricedCalls ? `${amount} plus ${formatCount(unpricedCalls, "call")} with no price` : amount);
  }
  if (unreportedCalls) parts.push(`not counting ${formatCount(unreportedCalls, "call")} with no usage`);
  return parts.join(", ");
}

/** Quotes one word for a POSIX shell, if it needs quotes. */
export function shellQuote(word: string): string {
  return /^[\w./:@=+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Such as `acme/support as ann`. */
export function formatPrincipal({ tenant, id, actsFor }: Partial<AgentPrincipal>): string {
  const name = [tenant, id].filter((part) => part !== undefined).join("/");
  return actsFor === undefined ? name : `${name} as ${actsFor}`;
}
