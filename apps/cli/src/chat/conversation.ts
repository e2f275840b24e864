// A conversation is a chain of runs. Each message starts one that continues the last.

import type { AttemptOptions, ConversationRun, Host, Run } from "@reins/host";
import { reportProblems } from "../errors.ts";
import { budgetFromFlags } from "../flag-values.ts";
import type { Flags } from "../flags.ts";
import type { Invocation } from "../invocation.ts";
import { suggestedCommand } from "../next-steps.ts";
import { printStderr, printWarning } from "../output.ts";

const coder = "coder";

export interface Conversation {
  host: Host;
  /** `/runtime` and `/model` change these. */
  flags: Flags;
  expert: string;
  teamCommands: Host["commands"];
  /** Oldest first. */
  runIds: string[];
  /** The turn that `--continue` named. */
  earlierTurn?: ConversationRun;
  /** Starts the run for a message. */
  say(text: string, ask?: AttemptOptions["ask"]): Promise<Run>;
  /** Goes on with the last run. */
  resume(runId: string, ask?: AttemptOptions["ask"]): Promise<Run>;
  /** Says how to come back to it. */
  printHowToContinue(): void;
}

export async function openConversation({ args, flags: given, openHost }: Invocation): Promise<Conversation> {
  const flags = { ...given };
  const budget = budgetFromFlags(flags);
  const host = await openHost();
  const earlier = flags.continue === undefined ? undefined : await host.get(flags.continue);
  const past = earlier && (await host.conversation(earlier.id));
  const runIds = past?.runs.map(({ id }) => id) ?? [];
  // An Expert's run is one step, and both have the Expert's name.
  const isExpertsRun = earlier?.steps.length === 1 && earlier.steps[0]?.id === earlier.name;
  const expert = args[0] ?? (isExpertsRun ? earlier.name : coder);
  const shownWarnings = new Set<string>();
  // A conversation stays where it was held, so that its transcript goes to no other vendor unasked.
  let lastChoice: Pick<Flags, "runtime" | "model"> = (expert === earlier?.name && earlier.chosen) || {};
  flags.runtime ??= lastChoice.runtime;
  if ((flags.runtime ?? "native") === (lastChoice.runtime ?? "native")) flags.model ??= lastChoice.model;

  // A wrong name is refused now, and not after the person has typed a long message.
  await host.plan({ schemaVersion: "1.0", steps: [{ id: "chat", type: "prompt", expert, prompt: "Hello." }] });
  if (flags.runtime !== undefined) await host.experts({ runtime: flags.runtime });

  if (past && past.latest !== earlier.id) {
    printWarning(`This conversation has since gone on to ${past.latest}. This chat leaves that out.`);
  }

  /** Each turn has the same warnings, which are worth reading once. */
  function warnOnce({ warnings }: Run): void {
    reportProblems(warnings.filter(({ message }) => !shownWarnings.has(message)));
    for (const { message } of warnings) shownWarnings.add(message);
  }

  async function say(text: string, ask?: AttemptOptions["ask"]): Promise<Run> {
    const { runtime, model, worktree } = flags;
    const options = { runtime, model, worktree, budget, ask, continue: runIds.at(-1) };
    const run = await (expert === coder ? host.ask(text, options) : host.runExpert(expert, text, options));
    runIds.push(run.id);
    lastChoice = { runtime, model };
    warnOnce(run);
    return run;
  }

  /** Only a choice made since the run began moves it. It may have fallen back from the one that it was given. */
  async function resume(runId: string, ask?: AttemptOptions["ask"]): Promise<Run> {
    const runtime = flags.runtime === lastChoice.runtime ? undefined : flags.runtime;
    const model = flags.model === lastChoice.model ? undefined : flags.model;
    const run = await host.resume(runId, { budget, ask, runtime, model });
    lastChoice = { ...flags };
    return run;
  }

  function printHowToContinue(): void {
    const last = runIds.at(-1);
    if (last === undefined) return;
    const repeated = (["runtime", "model", "experts", "policy", "compute"] as const).flatMap((name) => {
      const value = flags[name];
      return value === undefined ? [] : [`--${name}`, value];
    });
    const command = suggestedCommand(flags, "chat", ...args, "--continue", last, ...repeated);
    printStderr(`Continue this conversation with: ${command}`);
  }

  return {
    host,
    flags,
    expert,
    // Only the coder takes them. A folder that cannot be read is reported when one of them is used.
    teamCommands: async () => (expert === coder ? host.commands().catch(() => []) : []),
    runIds,
    earlierTurn: past?.runs.at(-1),
    say,
    resume,
    printHowToContinue,
  };
}
