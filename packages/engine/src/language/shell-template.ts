import { ReinsError } from "@reins/core";
import { fill, placeholdersIn } from "./template.ts";
import type { Variables } from "./variables.ts";

type Quoting = "bare" | "single" | "double";

/** After any of these the shell reads by other rules, so no quoting of a later value is sure to hold. */
const unsafeOpeners = /`|<<|\$\(\(|\(\(|\$\[|\[\[|\$'|\$\{(?!\w+\})|\bcase\s/y;

/** How each placeholder is quoted, by where it starts. Throws if one stands where a value cannot be made safe. */
export function quotingsIn(command: string): Map<number, Quoting> {
  const placeholders = new Map(placeholdersIn(command).map(({ start, end }) => [start, end]));
  const quotings = new Map<number, Quoting>();
  const open: Quoting[] = ["bare"];
  let hazard: string | undefined;
  let inComment = false;
  for (let at = 0; at < command.length; at++) {
    const [quoting = "bare", char] = [open.at(-1), command[at]];
    const end = placeholders.get(at);
    if (end !== undefined) {
      if (quoting !== "single" && command[at - 1] === "$") hazard ??= "$";
      if (hazard || inComment) throw unquotable(hazard ?? "#");
      quotings.set(at, quoting);
      at = end - 1;
    } else if (inComment) inComment = char !== "\n";
    else if (quoting === "single") char === "'" && open.pop();
    else if (char === "\\") {
      if (placeholders.has(++at)) throw unquotable("\\");
    } else {
      unsafeOpeners.lastIndex = at;
      hazard ??= unsafeOpeners.exec(command)?.[0].trim();
      if (char === '"') quoting === "double" ? open.pop() : open.push("double");
      else if (char === "$" && command[at + 1] === "(") at += Math.sign(open.push("bare"));
      else if (quoting === "double") continue;
      else if (char === "'") open.push("single");
      else if (char === "(") open.push("bare");
      else if (char === ")" && open.length > 1) open.pop();
      else if (char === "#") inComment = /^[\s;&|()]?$/.test(command[at - 1] ?? "");
    }
  }
  return quotings;
}

function unquotable(after: string): ReinsError {
  return new ReinsError("INVALID_TEMPLATE", `A template after ${after} in a command cannot be quoted safely.`, {
    hint: 'Assign it first, as in `value={{ name }}; …`, and use "$value" there.',
  });
}

/** Each value becomes literal text, whichever quotes its placeholder stands in. */
export function fillCommand(command: string, variables: Variables): string {
  const quotings = quotingsIn(command);
  return fill(command, variables, (value, start) => {
    const inner = value.replaceAll("'", "'\\''");
    return { bare: `'${inner}'`, single: inner, double: `"'${inner}'"` }[quotings.get(start) ?? "bare"];
  });
}
