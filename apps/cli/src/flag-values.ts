import { userInfo } from "node:os";
import { didYouMean, durationSchema } from "@reins/core";
import { badInput } from "./errors.ts";
import type { FlagName, Flags } from "./table.ts";

type TextFlag = { [Name in FlagName]: Flags[Name] extends string | undefined ? Name : never }[FlagName];

export function wholeNumber(flags: Flags, name: TextFlag, least = 1): number | undefined {
  const text = flags[name];
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw badInput(`--${name} cannot be "${text}".`, `Give a whole number, ${least} or more.`);
}

export function dollars(flags: Flags, name: TextFlag): number | undefined {
  const text = flags[name];
  if (text === undefined) return undefined;
  if (/^\d{0,15}\.?\d{1,15}$/.test(text) && Number(text) > 0) return Number(text);
  throw badInput(`--${name} cannot be "${text}".`, "Give an amount above zero, such as 2.50.");
}

/** A bare number is refused: `--older-than 30` is not likely to mean milliseconds. */
export function milliseconds(flags: Flags, name: TextFlag): number | undefined {
  const text = flags[name];
  if (text === undefined) return undefined;
  const { data } = durationSchema.safeParse(text);
  if (data !== undefined) return Math.ceil(data);
  throw badInput(`--${name} cannot be "${text}".`, "Give a duration with its unit, such as 30s, 5m, 2h or 7d.");
}

export function oneOf<const Choice extends string>(name: FlagName, text: string, choices: Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === text);
  if (choice !== undefined) return choice;
  throw badInput(`--${name} cannot be "${text}".`, didYouMean(text, choices) ?? `Use one of ${choices.join(", ")}.`);
}

/** Who answers or cancels. */
export function person(flags: Flags): string | undefined {
  try {
    return flags.by ?? userInfo().username;
  } catch {
    // A container's user may have no entry in /etc/passwd.
    return process.env.USER;
  }
}
