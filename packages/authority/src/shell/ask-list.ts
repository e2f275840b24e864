import { type Decision, matchesWildcard } from "@reins/core";
import { ask, quote } from "../verdicts.ts";
import { baseName, display, unknownMark, unknownWords } from "./words.ts";

const gitOptionsWithValue = new Set(["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"]);

/**
 * Asks for approval if one of the commands matches one of the patterns. With `askWhenUnsure`, it also asks if a command
 * could match once its computed arguments are known.
 */
export function onAskList(commands: string[][], patterns: string[], askWhenUnsure: boolean): Decision | undefined {
  for (const how of askWhenUnsure ? (["certain", "possible"] as const) : (["certain"] as const)) {
    for (const source of patterns) {
      const pattern = source.trim().replace(/\s+/g, " ");
      const command = findCommand(commands, pattern, how);
      if (!command) continue;
      const finding = how === "certain" ? "matches" : "has arguments that are computed as it runs, and could match";
      return ask(
        `safety.dangerous_shell_commands.ask[${JSON.stringify(source)}]`,
        `${quote(display(command))} ${finding} ${quote(source)} on the ask list, so it needs approval.`,
      );
    }
  }
  return undefined;
}

/** The first command that matches the pattern: for certain, or possibly, once its computed arguments are known. */
export function findCommand(commands: string[][], pattern: string, how: "certain" | "possible"): string[] | undefined {
  return commands.find((words) => matchesInAnyForm(words, pattern, how === "certain" ? matchesCommand : couldMatch));
}

type Compare = (pattern: string, text: string) => boolean;

/** Tries the command as written, by its base name, and without the options that precede a subcommand. */
function matchesInAnyForm([program = "", ...written]: string[], pattern: string, compare: Compare): boolean {
  const name = baseName(program);
  // A computed name could be anything at all; the approval mode deals with those.
  const names = [...new Set([program, name])].filter((each) => !unknownMark.test(each));
  // An unquoted expansion may turn into no word at all.
  const withoutExpansions = written.filter((word) => word !== unknownWords);
  const argumentLists = withoutExpansions.length < written.length ? [written, withoutExpansions] : [written];
  return argumentLists.some((args) => {
    if (names.some((each) => compare(pattern, [each, ...args].join(" ")))) return true;

    const head = names.find((each) => pattern.startsWith(`${each} `));
    if (head === undefined) return false;
    const rest = pattern.slice(head.length + 1);
    if (rest.startsWith("*")) return false;
    const text = args.join(" ");
    return subcommandOffsets(name, args).some((offset) => compare(rest, text.slice(offset)));
  });
}

/** Where a subcommand may start, in the joined arguments. An option that is not known may or may not take a value. */
function subcommandOffsets(program: string, args: string[]): number[] {
  const reachable = new Set([0]);
  const offsets: number[] = [];
  let offset = 0;
  for (const [at, word] of args.entries()) {
    if (reachable.has(at)) {
      offsets.push(offset);
      const takesValue = program === "git" ? gitOptionsWithValue.has(word) : undefined;
      if (word.startsWith("-") && (takesValue !== true || args[at + 1]?.includes(unknownWords))) reachable.add(at + 1);
      if (word.startsWith("-") && takesValue !== false && !word.includes("=")) reachable.add(at + 2);
    }
    offset += word.length + 1;
  }
  return offsets;
}

/** `rm *` also matches `rm` alone. */
export function matchesCommand(pattern: string, text: string): boolean {
  return matchesWildcard(pattern, text) || (pattern.endsWith(" *") && matchesWildcard(pattern.slice(0, -2), text));
}

/**
 * Whether some value of the text's unknown parts would make it match. If the pattern has a `*` too, that is so exactly
 * when the two agree before their first gaps, and after their last.
 */
function couldMatch(pattern: string, text: string): boolean {
  const [start = "", ...others] = pattern.split("*");
  const opening = text.slice(0, start.length).split(unknownMark, 1).join("");
  if (!start.startsWith(opening) || !unknownMark.test(text)) return false;
  const end = others.at(-1);
  if (end === undefined) return matchesWildcard(text.split(unknownMark).join("*"), pattern);
  const textEnd = text.slice(Math.max(0, text.length - end.length));
  const knownEnd = textEnd.split(unknownMark).at(-1) ?? "";
  return end.endsWith(knownEnd);
}
