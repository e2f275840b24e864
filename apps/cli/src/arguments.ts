import { parseArgs } from "node:util";
import { nearestName } from "@reins/core";
import { badInput } from "./errors.ts";
import { type Command, commands, commonFlags, type Flag, type FlagName, type Flags, flags } from "./table.ts";

export interface CommandLine {
  /** With `--help`, this may be only the first word of some commands, or empty. */
  name: string;
  command?: Command;
  args: string[];
  flags: Flags;
}

type Token = NonNullable<ReturnType<typeof parseArgs>["tokens"]>[number];

const options = Object.fromEntries(
  Object.entries<Flag>(flags).map(([name, { value, multiple = false, short }]) => [
    name,
    { type: value ? ("string" as const) : ("boolean" as const), multiple, ...(short && { short }) },
  ]),
);

export function parseCommandLine(argv: string[]): CommandLine {
  // Not strict: the checks below know the command, so they can say more than Node's would.
  const parsed = parseArgs({ args: argv, options, strict: false, allowPositionals: true, tokens: true });
  const values = parsed.values as Flags;
  const words = parsed.positionals;
  if (words[0] === "help") {
    words.shift();
    values.help = true;
  }
  const name = findName(words, values.help === true);
  const command = commands[name];
  const args = words.slice(name.split(" ").length);
  if (!values.help) {
    checkFlags(name, command ? [...commonFlags, ...(command.flags ?? [])] : [...commonFlags, "version"], parsed.tokens);
    if (command) checkCount(name, command, args);
  }
  return { name, command, args, flags: values };
}

export function usageOf(name: string): string {
  return ["reins", name, commands[name]?.args].filter(Boolean).join(" ");
}

export function subcommandsOf(word: string): string[] {
  return Object.keys(commands).filter((name) => name.startsWith(`${word} `));
}

function findName([first, second]: string[], forHelp: boolean): string {
  if (first === undefined) return "";
  const related = subcommandsOf(first);
  if (related.includes(`${first} ${second}`)) return `${first} ${second}`;
  if (related.length > 0 && forHelp) return first;
  if (Object.hasOwn(commands, first) && (related.length === 0 || second === undefined)) return first;

  const typed = related.length > 0 && second !== undefined ? `${first} ${second}` : first;
  const firstWords = Object.keys(commands).map((name) => name.replace(/ .*/, ""));
  const nearest = nearestName(typed, related.length > 0 ? related : firstWords);
  const choices = related.map((name) => `"reins ${name}"`).join(" or ");
  const otherwise = choices ? `Use ${choices}.` : 'See "reins --help".';
  throw badInput(`There is no command "${typed}".`, nearest ? `Did you mean "${nearest}"?` : otherwise);
}

function checkFlags(command: string, allowed: FlagName[], tokens: Token[]): void {
  const called = `reins ${command}`.trim();
  const seen = new Set<string>();
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const { rawName, value, inlineValue } = token;
    const name = allowed.find((candidate) => candidate === token.name);
    if (name === undefined) {
      const nearest = nearestName(token.name, allowed);
      const hint = nearest ? `Did you mean "--${nearest}"?` : `See "${called} --help".`;
      throw badInput(`"${called}" has no flag ${rawName}.`, hint);
    }
    const flag: Flag = flags[name];
    if (!flag.value && value !== undefined) throw badInput(`${rawName} takes no value.`, `Write --${name} alone.`);
    if (!flag.value) continue;
    if (!value || (!inlineValue && /^-[-a-z]/.test(value))) {
      throw badInput(`${rawName} needs a value.`, `Write --${name}=${flag.value}.`);
    }
    if (seen.has(name) && !flag.multiple) throw badInput(`--${name} is given twice.`, "Keep one.");
    seen.add(name);
  }
}

function checkCount(name: string, command: Command, args: string[]): void {
  const wanted = command.args?.split(" ") ?? [];
  const missing = wanted[args.length];
  const usage = `Usage: ${usageOf(name)}`;
  if (missing?.startsWith("<")) throw badInput(`"reins ${name}" needs ${missing}.`, usage);
  if (args.length > wanted.length && !command.args?.endsWith("...")) {
    throw badInput(`Unexpected argument "${args[wanted.length]}".`, `Put quotes around text with spaces. ${usage}`);
  }
}
