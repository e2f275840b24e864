import { type ParseArgsOptionDescriptor, parseArgs } from "node:util";
import { nearestName } from "@reins/core";
import { type Command, commands } from "./command-table.ts";
import { badInput } from "./errors.ts";
import { commonFlags, type Flag, type FlagName, type Flags, flags } from "./flags.ts";

export interface CommandLine {
  /** The command's name. Empty if none was given. With `--help` it may be a group's first word, such as `policy`. */
  name: string;
  command?: Command;
  args: string[];
  flags: Flags;
}

type Token = NonNullable<ReturnType<typeof parseArgs>["tokens"]>[number];

export function flagOf(command: Command | undefined, name: FlagName): Flag {
  return command?.redefines?.[name] ?? flags[name];
}

/** Not strict: the checks below know the command, so their errors are more helpful than Node's. */
function parse(argv: string[], command?: Command) {
  const definitions = Object.entries<Flag>({ ...flags, ...command?.redefines });
  const options = Object.fromEntries(definitions.map(([name, flag]) => [name, toParserOption(flag)]));
  return parseArgs({ args: argv, options, strict: false, allowPositionals: true, tokens: true });
}

function toParserOption({ value, multiple, short }: Flag): ParseArgsOptionDescriptor {
  const option: ParseArgsOptionDescriptor = { type: value ? "string" : "boolean", multiple: multiple ?? false };
  if (short) option.short = short;
  return option;
}

export function parseCommandLine(argv: string[]): CommandLine {
  const guess = parse(argv);
  const named = commands[guess.positionals[0] ?? ""];
  const parsed = named?.redefines ? parse(argv, named) : guess;
  const values = parsed.values as Flags;
  const words = parsed.positionals;
  if (words[0] === "help") {
    words.shift();
    values.help = true;
  }

  const name = findCommandName(words, values.help === true);
  const command = commands[name];
  const args = words.slice(name.split(" ").length);
  if (!values.help) {
    const ownFlags: FlagName[] = command ? (command.flags ?? []) : ["version"];
    checkFlags(name, [...commonFlags, ...ownFlags], parsed.tokens);
    if (command) checkArgumentCount(name, command, args);
  }
  return { name, command, args, flags: values };
}

export function usageOf(name: string): string {
  return ["reins", name, commands[name]?.args].filter(Boolean).join(" ");
}

export function subcommandsOf(word: string): string[] {
  return Object.keys(commands).filter((name) => name.startsWith(`${word} `));
}

/** The command that the first one or two words name. Throws, with a suggestion, if they name none. */
function findCommandName([first, second]: string[], forHelp: boolean): string {
  if (first === undefined) return "";
  const subcommands = subcommandsOf(first);
  const isGroup = subcommands.length > 0;
  if (subcommands.includes(`${first} ${second}`)) return `${first} ${second}`;
  if (isGroup && forHelp) return first;
  if (Object.hasOwn(commands, first) && (!isGroup || second === undefined)) return first;

  const typed = isGroup && second !== undefined ? `${first} ${second}` : first;
  const firstWords = Object.keys(commands).map((name) => name.replace(/ .*/, ""));
  const nearest = nearestName(typed, isGroup ? subcommands : firstWords);
  const message = `There is no command "${typed}".`;
  if (nearest) throw badInput(message, `Did you mean "${nearest}"?`);
  if (!isGroup) throw badInput(message, 'See "reins --help".');
  const choices = subcommands.map((name) => `"reins ${name}"`).join(" or ");
  throw badInput(message, `Use ${choices}.`);
}

function checkFlags(command: string, allowed: FlagName[], tokens: Token[]): void {
  const fullCommand = `reins ${command}`.trim();
  const seen = new Set<string>();
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const { rawName, value, inlineValue } = token;
    const name = allowed.find((candidate) => candidate === token.name);
    if (name === undefined) {
      const nearest = nearestName(token.name, allowed);
      const hint = nearest ? `Did you mean "--${nearest}"?` : `See "${fullCommand} --help".`;
      throw badInput(`"${fullCommand}" has no flag ${rawName}.`, hint);
    }

    const flag = flagOf(commands[command], name);
    if (!flag.value && value !== undefined) throw badInput(`${rawName} takes no value.`, `Write --${name} alone.`);
    if (!flag.value) continue;

    // In `--model --json`, Node takes the next flag for the value.
    const tookNextFlag = !inlineValue && /^-[-a-z]/.test(value ?? "");
    if (!value || tookNextFlag) {
      throw badInput(`${rawName} needs a value.`, `Write --${name}=${flag.value}.`);
    }
    if (seen.has(name) && !flag.multiple) throw badInput(`--${name} is given twice.`, "Keep one.");
    seen.add(name);
  }
}

function checkArgumentCount(name: string, command: Command, args: string[]): void {
  const expected = command.args?.split(" ") ?? [];
  const missing = expected[args.length];
  const usage = `Usage: ${usageOf(name)}`;
  if (missing?.startsWith("<")) throw badInput(`"reins ${name}" needs ${missing}.`, usage);
  if (args.length > expected.length && !command.args?.endsWith("...")) {
    throw badInput(`Unexpected argument "${args[expected.length]}".`, `Put quotes around text with spaces. ${usage}`);
  }
}
