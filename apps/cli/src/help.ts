import { readFileSync } from "node:fs";
import { subcommandsOf, usageOf } from "./arguments.ts";
import { exitCodes } from "./errors.ts";
import { printResult } from "./output.ts";
import { commands, commonFlags, type Flag, type FlagName, type Flags, flags } from "./table.ts";
import { columns, indent } from "./text.ts";

export async function printVersion(given: Flags): Promise<number> {
  const { version }: { version: string } = JSON.parse(
    readFileSync(new URL("../package.json", import.meta.url), "utf8"),
  );
  await printResult(given, { version }, () => version);
  return exitCodes.done;
}

export async function printHelp(name: string, given: Flags): Promise<number> {
  const names = name ? [name, ...subcommandsOf(name)].filter((each) => each in commands) : Object.keys(commands);
  const described = names.map((each) => ({
    name: each,
    usage: usageOf(each),
    help: commands[each]?.help ?? "",
    flags: [...(commands[each]?.flags ?? []), ...commonFlags],
  }));
  const overview = (): string[] => [
    "Write an agent once, and run it on any harness.",
    "Usage: reins <command> [flags]",
    indent(columns(described.map(({ usage, help }) => [usage.replace("reins ", ""), help]))),
    listFlags([...commonFlags, "version"]),
    'See "reins <command> --help" for its flags.\n' +
      "Exit codes: 0 done, 1 failed, 2 bad input, 3 suspended, 130 cancelled or interrupted.",
  ];
  const details = (): string[] =>
    described.flatMap((command) => [`Usage: ${command.usage} [flags]\n${command.help}.`, listFlags(command.flags)]);
  await printResult(given, described, () => (name ? details() : overview()).join("\n\n"));
  return exitCodes.done;
}

function listFlags(names: FlagName[]): string {
  const rows = names.map((name) => {
    const { short, value, help }: Flag = flags[name];
    return [`--${name}${short ? `, -${short}` : ""}${value ? ` ${value}` : ""}`, help];
  });
  return indent(columns(rows));
}
