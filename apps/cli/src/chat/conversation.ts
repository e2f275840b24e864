// A conversation is a chain of runs. Each message starts one that continues the last.
import type { AttemptOptions, ConversationRun, Host, Run } from "@reins/host";
import { fileName } from "../describe-changes.ts";
import { reportProblems } from "../errors.ts";
import { budgetFromFlags } from "../flag-values.ts";
import type { Flags } from "../flags.ts";
import type { Invocation } from "../invocation.ts";
import { suggestedCommand } from "../next-steps.ts";
import { printStderr } from "../output.ts";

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
  /** The files whose changes were undone since the last message. The model would otherwise take them to be there. */
  undone: Set<string>;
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
  const undone = new Set<string>();
  const shownWarnings = new Set<string>();
  let lastChoice: Pick<Flags, "runtime" | "model"> = {};

  // A wrong name is refused now, and not after the person has typed a long message.
  await host.plan({ schemaVersion: "1.0", steps: [{ id: "chat", type: "prompt", expert, prompt: "Hello." }] });
  if (flags.runtime !== undefined) await host.experts({ runtime: flags.runtime });

  if (past && past.latest !== earlier.id) {
    printStderr(`warning: This conversation has since gone on to ${past.latest}. This chat leaves that out.`, "yellow");
  }

  /** Each turn has the same warnings, which are worth reading once. */
  function warnOnce({ warnings }: Run): void {
    reportProblems(warnings.filter(({ message }) => !shownWarnings.has(message)));
    for (const { message } of warnings) shownWarnings.add(message);
  }

  async function say(text: string, ask?: AttemptOptions["ask"]): Promise<Run> {
    const { runtime, model, worktree } = flags;
    const options = { runtime, model, worktree, budget, ask, continue: runIds.at(-1) };
    const note = undone.size > 0 ? `(I have undone your changes to ${[...undone].map(fileName).join(", ")}.)` : "";
    const run =
      expert === coder
        ? await host.ask(text, { ...options, input: note })
        : await host.runExpert(expert, note ? `${text}\n\n${note}` : text, options);
    runIds.push(run.id);
    lastChoice = { runtime, model };
    undone.clear();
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
    undone,
    say,
    resume,
    printHowToContinue,
  };
}
