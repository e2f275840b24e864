import type { Json } from "@reins/core";

const numbers = new Intl.NumberFormat("en");

export function count(value: number): string {
  return numbers.format(value);
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 60) return `${minutes} min ${Math.floor(ms / 1000) % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function ago(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  const hours = Math.floor(minutes / 60);
  if (hours < 24) return `${hours} h ago`;
  return `${Math.floor(hours / 24)} d ago`;
}

/** Such as "in 3 h", to the nearest unit. */
export function fromNow(time: string): string {
  const seconds = Math.ceil((Date.parse(time) - Date.now()) / 1000);
  if (seconds < 60) return `in ${seconds} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 100) return `in ${minutes} min`;
  const hours = Math.round(minutes / 60);
  return hours < 48 ? `in ${hours} h` : `in ${count(Math.round(hours / 24))} d`;
}

export function dollars(amount: number | undefined): string {
  if (amount === undefined) return "–";
  if (amount > 0 && amount < 0.0001) return "< $0.0001";
  return `$${amount.toFixed(amount < 1 ? 4 : 2)}`;
}

export function bytes(size: number): string {
  if (size < 1000) return `${size} B`;
  return size < 1e6 ? `${(size / 1000).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

export function asText(value: Json | undefined): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null, null, 2);
}

export function fieldOf(value: Json | undefined, key: string): string | undefined {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  const field = value[key];
  return typeof field === "string" ? field : undefined;
}

/** The argument that says most about a call, on one line. */
export function mainArgument(input: Json | undefined): string {
  const candidates = ["command", "pattern", "path", "url", "query", "code", "question"].map((key) =>
    fieldOf(input, key),
  );
  const text = candidates.find(Boolean) ?? JSON.stringify(input ?? {});
  return text === "{}" ? "" : oneLine(text);
}

export function oneLine(text: string): string {
  const maxLength = 160;
  const start = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
  return escapeInvisible(start.replace(/\s+/g, " "));
}

/** Spells out characters that could hide or reorder text, so that what is read is what would run. */
export function escapeInvisible(text: string): string {
  return text.replace(
    /(?![\t\n\u200d]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (hidden) => `‹U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`,
  );
}

export function isScripted(model: string): boolean {
  return model.startsWith("scripted/");
}
