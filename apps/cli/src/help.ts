import { flagOf, subcommandsOf, usageOf } from "./arguments.ts";
import { commands } from "./command-table.ts";
import { exitCodes } from "./errors.ts";
import { commonFlags, type FlagName, type Flags } from "./flags.ts";
import { printResult } from "./output.ts";
import { formatColumns, indent } from "./text.ts";
import { readVersion } from "./version.ts";

interface CommandHelp {
  name: string;
  usage: string;
  help: string;
  flags: FlagName[];
}

export async function printVersion(givenFlags: Flags): Promise<number> {
  const version = readVersion();
  await printResult(givenFlags, { version }, () => version);
  return exitCodes.done;
}

/** Prints the help of one command and its subcommands, or the overview of all commands if `name` is empty. */
export async function printHelp(name: string, givenFlags: Flags): Promise<number> {
  const names = name ? [name, ...subcommandsOf(name)] : Object.keys(commands);
  // A group's first word, such as `policy`, need not be a command itself.
  const entries = names.filter((each) => each in commands).map(helpFor);
  const format = name ? formatDetails : formatOverview;
  await printResult(givenFlags, entries, () => format(entries));
  return exitCodes.done;
}

function helpFor(name: string): CommandHelp {
  const command = commands[name];
  return {
    name,
    usage: usageOf(name),
    help: command?.help ?? "",
    flags: [...(command?.flags ?? []), ...commonFlags],
  };
}

function formatOverview(entries: CommandHelp[]): string {
  const rows = entries.map(({ usage, help }) => [usage.replace("reins ", ""), help]);
  return [
    "Write an agent once, and run it on any harness.",
    "Usage: reins <command> [flags]",
    indent(formatColumns(rows)),
    formatFlags([...commonFlags, "version"]),
    'See "reins <command> --help" for its flags.\n' +
      "Exit codes: 0 done, 1 failed, 2 bad input, 3 suspended, 130 cancelled or interrupted.",
  ].join("\n\n");
}

function formatDetails(entries: CommandHelp[]): string {
  const sections = entries.map(
    (entry) => `Usage: ${entry.usage} [flags]\n${entry.help}.\n\n${formatFlags(entry.flags, entry.name)}`,
  );
  return sections.join("\n\n");
}

function formatFlags(names: FlagName[], command = ""): string {
  const rows = names.map((name) => {
    const { short, value, help } = flagOf(commands[command], name);
    let usage = `--${name}`;
    if (short) usage += `, -${short}`;
    if (value) usage += ` ${value}`;
    return [usage, help];
  });
  return indent(formatColumns(rows));
}
