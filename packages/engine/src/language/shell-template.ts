import { ReinsError } from "@reins/core";
import { hazardFinder, type Place } from "./shell-hazards.ts";
import { fill, placeholdersIn } from "./template.ts";
import type { Variables } from "./variables.ts";

type Quoting = "bare" | "single" | "double";

const endsWord = /[ \t\n;&|()<>]/;

/** How each placeholder is quoted, by where it starts. Throws if one stands where a value cannot be made safe. */
export function quotingsIn(command: string): Map<number, Quoting> {
  const placeholders = new Map(placeholdersIn(command).map(({ start, end }) => [start, end]));
  return quotingsOf(command, placeholders);
}

/** `placeholders` gives the end of each by its start. */
function quotingsOf(command: string, placeholders: Map<number, number>): Map<number, Quoting> {
  const hazardAt = hazardFinder(command, placeholders);
  const quotings = new Map<number, Quoting>();
  const open: Quoting[] = ["bare"];
  let hazard: string | undefined;
  let inComment = false;
  /** Where the latest word outside quotes begins. */
  let wordStart = 0;

  for (let at = 0; at < command.length; at++) {
    const quoting = open.at(-1) ?? "bare";
    const char = command[at] ?? "";
    const end = placeholders.get(at);
    if (end !== undefined) {
      if (quoting !== "single" && command[at - 1] === "$") hazard ??= "$";
      if (hazard || inComment) throw unquotable(hazard?.trim() ?? "#");
      quotings.set(at, quoting);
      at = end - 1;
    } else if (inComment) {
      inComment = char !== "\n";
      wordStart = at + 1;
    } else if (quoting === "single") {
      if (char === "'") open.pop();
    } else {
      hazard ??= hazardAt(at, placeOf(quoting, at === wordStart));
      if (char === "\\") {
        if (command[at + 1] === "\n" && at === wordStart) wordStart = at + 2;
        at++;
        if (placeholders.has(at)) throw unquotable("\\");
      } else if (char === '"') {
        if (quoting === "double") open.pop();
        else open.push("double");
      } else if (command.startsWith("$(", at)) {
        open.push("bare");
        at++;
        wordStart = at + 1;
      } else if (quoting === "bare") {
        if (char === "'") open.push("single");
        else if (char === "(") open.push("bare");
        else if (char === ")" && open.length > 1) open.pop();
        inComment = char === "#" && at === wordStart;
        if (endsWord.test(char)) wordStart = at + 1;
      }
    }
  }
  return quotings;
}

function placeOf(quoting: Quoting, startsWord: boolean): Place {
  if (quoting !== "bare") return "anywhere";
  return startsWord ? "startingWord" : "outsideQuotes";
}

function unquotable(after: string): ReinsError {
  return new ReinsError("INVALID_TEMPLATE", `A template after ${after} in a command cannot be quoted safely.`, {
    hint:
      'Assign it first, as in `value={{ name }}; …`, and use "$value" there. ' +
      "But check it before using it as a number, a name or the target of >&, where bash can run it.",
  });
}

/** Each value becomes literal text, whichever quotes its placeholder stands in. */
export function fillCommand(command: string, variables: Variables): string {
  const quotings = quotingsIn(command);
  return fill(command, variables, (value, start) => literal(value, quotings.get(start) ?? "bare"));
}

function literal(value: string, quoting: Quoting): string {
  const inner = value.replaceAll("'", "'\\''");
  return { bare: `'${inner}'`, single: inner, double: `"'${inner}'"` }[quoting];
}

/** Joins shell code and values, which stay literal: `text` inside quotes, and each of `words` outside them. */
export function joinCommand(pieces: (string | { text: string; words: string[] })[]): string {
  const placeholder = "{{value}}";
  const placeholders = new Map<number, number>();
  let template = "";
  for (const piece of pieces) {
    if (typeof piece !== "string") placeholders.set(template.length, template.length + placeholder.length);
    template += typeof piece === "string" ? piece : placeholder;
  }

  const quotings = [...quotingsOf(template, placeholders).values()];
  if (quotings.length !== placeholders.size) throw unquotable("an escape");
  const filled = pieces.map((piece) => {
    if (typeof piece === "string") return piece;
    const quoting = quotings.shift() ?? "bare";
    if (quoting !== "bare") return literal(piece.text, quoting);
    return piece.words.map((word) => literal(word, quoting)).join(" ");
  });
  return filled.join("");
}
