// What the tools share in showing a result to a model as plain text.
import type { Json } from "@reins/core";
import type { z } from "zod";

/** Renders a result that has the given shape. One that redaction has reshaped, or that was cut, is left as it is. */
export function textFor<Result>(
  schema: z.ZodType<Result>,
  render: (result: Result) => string,
): (result: Json) => string | undefined {
  return (result) => {
    const parsed = schema.safeParse(result, { jitless: true });
    return parsed.success ? render(parsed.data) : undefined;
  };
}

/** Joins the parts that are not empty, each from a new line. */
export function joinLines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

/** Brackets set Reins's own words apart from the content. */
export function remark(words: string | undefined): string | undefined {
  return words && `[${words}]`;
}

/** The bar is not white space, so a model cannot take it for indentation and copy it into an edit. */
export function numberLines(text: string, firstLine: number): string {
  const lines = withoutFinalNewline(text).split("\n");
  return lines.map((line, index) => `${firstLine + index}|${line}`).join("\n");
}

export function withoutFinalNewline(text: string): string {
  return text.endsWith("\n") ? text.slice(0, -1) : text;
}

/** Quotes a name that holds a line break or another control character, so that it stays on one line. */
export function oneLine(name: string): string {
  return /\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
