// Turns the text of flags into checked values. A reader returns `undefined` for a flag that was not given.

import { userInfo } from "node:os";
import { type Budget, didYouMean, durationSchema, type Label, labelSchema } from "@reins/core";
import { badInput } from "./errors.ts";
import type { FlagName, Flags } from "./flags.ts";

/** The name of a flag that takes one value. */
type TextFlag = { [Name in FlagName]: Flags[Name] extends string | undefined ? Name : never }[FlagName];

export function integerFlag(flags: Flags, name: TextFlag, minimum = 1): number | undefined {
  const text = flags[name];
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text) && Number(text) >= minimum) return Number(text);
  throw badInput(`--${name} cannot be "${text}".`, `Give a whole number, ${minimum} or more.`);
}

export function portFlag(flags: Flags, name: TextFlag = "port"): number | undefined {
  const port = integerFlag(flags, name, 0);
  if (port !== undefined && port > 65_535) throw badInput(`--${name} cannot be ${port}.`, "The highest is 65535.");
  return port;
}

function dollarsFlag(flags: Flags, name: TextFlag): number | undefined {
  const text = flags[name];
  if (text === undefined) return undefined;
  if (/^\d{0,15}\.?\d{1,15}$/.test(text) && Number(text) > 0) return Number(text);
  throw badInput(`--${name} cannot be "${text}".`, "Give an amount above zero, such as 2.50.");
}

/** In milliseconds. A bare number is refused: `--older-than 30` is not likely to mean milliseconds. */
export function durationFlag(flags: Flags, name: TextFlag): number | undefined {
  const text = flags[name];
  if (text === undefined) return undefined;
  const { data: ms } = durationSchema.safeParse(text);
  if (ms !== undefined) return Math.ceil(ms);
  throw badInput(`--${name} cannot be "${text}".`, "Give a duration with its unit, such as 30s, 5m, 2h or 7d.");
}

export function parseChoice<const Choice extends string>(name: FlagName, text: string, choices: Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === text);
  if (choice !== undefined) return choice;
  throw badInput(`--${name} cannot be "${text}".`, didYouMean(text, choices) ?? `Use one of ${choices.join(", ")}.`);
}

export function inDoubtFlag(flags: Flags): "retry" | "skip" | "fail" | undefined {
  const text = flags["in-doubt"];
  if (text === undefined) return undefined;
  return parseChoice("in-doubt", text, ["retry", "skip", "fail"]);
}

/** The limits that the `--max-…` flags set, or `undefined` if none is given. */
export function budgetFromFlags(flags: Flags): Budget | undefined {
  const limits: Budget = {
    maxTotalTokens: integerFlag(flags, "max-total-tokens"),
    maxCostUsd: dollarsFlag(flags, "max-cost-usd"),
    maxDurationMs: durationFlag(flags, "max-duration"),
  };
  const given = Object.entries(limits).filter(([, limit]) => limit !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** For a command that gives a run something, and goes on with it only if told to. */
export function refuseBudgetWithoutResume(flags: Flags): void {
  if (!budgetFromFlags(flags) || flags.resume) return;
  throw badInput("A budget applies only when the run goes on.", "Add --resume.");
}

export function parseLabel(text: string): Label {
  return parseChoice("label", text, labelSchema.options);
}

/** The name recorded with an answer or a cancellation: `--by`, or else the system's user name. */
export function actingUser(flags: Flags): string | undefined {
  try {
    return flags.by ?? userInfo().username;
  } catch {
    // A container's user may have no entry in /etc/passwd.
    return process.env.USER;
  }
}

/** For `replay` and `fork`, where `--experts` alone would have no effect. */
export function refuseExpertsWithoutManifest({ experts, manifest }: Flags): void {
  if (experts === undefined || manifest !== undefined) return;
  throw badInput("--experts needs --manifest.", "Without it, the run's own pinned Experts are used.");
}
