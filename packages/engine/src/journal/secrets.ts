/** Shorter values turn up in ordinary text, which replacing them would damage. */
const shortestSecret = 8;

export const redaction = "[redacted]";

/** The credentials that a host knows of, so that they can be kept out of whatever is recorded or shown. */
export interface Secrets {
  add(secret: string | undefined): void;
  redact(text: string): string;
  /** `JSON.stringify`, with every string redacted. */
  stringify(value: unknown): string;
}

export function createSecrets(): Secrets {
  let known: { plain: string; escaped: string }[] = [];
  const redact = (text: string): string => known.reduce((rest, { plain }) => rest.replaceAll(plain, redaction), text);
  const redactEntry = (key: string, value: unknown): unknown => {
    if (typeof value === "string") return key === "type" ? value : redact(value);
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [redact(name), inner]));
  };
  return {
    add(plain) {
      if (!plain || plain.length < shortestSecret || known.some((secret) => secret.plain === plain)) return;
      // Longest first, in case one secret contains another.
      known = [...known, { plain, escaped: JSON.stringify(plain).slice(1, -1) }];
      known.sort((a, b) => b.plain.length - a.plain.length);
    },
    redact,
    stringify(value) {
      const text = JSON.stringify(value);
      return known.some(({ escaped }) => text.includes(escaped)) ? JSON.stringify(value, redactEntry) : text;
    },
  };
}
