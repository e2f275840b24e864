import { setImmediate as nextTurn } from "node:timers/promises";
import { type Approval, hasCode } from "@reins/core";
import type { AnswerOptions, AttemptOptions, Host } from "@reins/host";
import { reportError } from "../errors.ts";
import { actingUser } from "../flag-values.ts";
import type { Flags } from "../flags.ts";
import { describeApproval } from "../next-steps.ts";
import { printStderr, styleLine } from "../output.ts";
import { reportGrant } from "../report-grant.ts";
import type { View } from "./view.ts";

type Ask = NonNullable<AttemptOptions["ask"]>;

/** Gives the next line typed, or nothing if input ends or `signal` withdraws the question. */
export type Prompt = (text: string, signal: AbortSignal) => Promise<string | undefined>;

function promptOnStdin(): Prompt {
  let isReading = false;
  return (text, signal) => {
    const { stdin } = process;
    if (stdin.readableEnded || signal.aborted) return Promise.resolve(undefined);

    // Input keeps flowing between questions, so that a stray "y" is dropped and does not approve the next one unseen.
    if (!isReading) stdin.setEncoding("utf8").resume();
    isReading = true;

    process.stderr.write(styleLine({ text, style: "bold" }));
    return new Promise((resolve) => {
      function settle(line?: string): void {
        stdin.off("data", settle);
        stdin.off("end", withdraw);
        stdin.off("error", withdraw);
        signal.removeEventListener("abort", withdraw);
        resolve(line?.trim());
      }
      function withdraw(): void {
        printStderr("");
        settle();
      }
      stdin.on("data", settle);
      stdin.on("end", withdraw);
      stdin.on("error", withdraw);
      signal.addEventListener("abort", withdraw);
    });
  };
}

/** Asks at the terminal, one approval at a time even when several runs share it. */
export function askAtTerminal(
  view: Pick<View, "pauseDuring">,
  host: Host,
  flags: Flags,
  prompt = promptOnStdin(),
): Ask {
  const by = actingUser(flags);
  let previousQuestion: Promise<unknown> = Promise.resolve();

  /** Answers through the host, to show the grant or the error. False if the person should answer again. */
  async function approveAlways({ id }: Approval, options: AnswerOptions): Promise<boolean> {
    try {
      reportGrant(flags, await host.approve(id, { ...options, by, always: true, wake: false }));
      return true;
    } catch (error) {
      await reportError(error, false);
      // This code means that the approval is stored, and only its grant is not.
      return hasCode(error, "STORE_UNAVAILABLE");
    }
  }

  async function askOne(approval: Approval, signal: AbortSignal): ReturnType<Ask> {
    if (signal.aborted) return undefined;
    const isQuestion = approval.kind === "input";
    printStderr(`\n${isQuestion ? "Question" : "Approval"} ${describeApproval(approval)}`, "yellow");
    if (isQuestion) {
      const response = await prompt("Your answer (empty for later): ", signal);
      return response ? { approved: true, by, response } : undefined;
    }

    const { grantable } = approval;
    const isCommand = grantable?.scope.type === "command";
    if (grantable) printStderr(`  "a" also grants, from now on, ${grantable.description}.`, "dim");
    if (isCommand) printStderr('  "p WORDS" grants the commands there that start with those words.', "dim");
    const choices = grantable ? "[y]es, [a]lways, [n]o or [l]ater" : "[y]es, [n]o or [l]ater";

    while (true) {
      const line = await prompt(`Approve? ${choices}; a note may follow: `, signal);
      if (line === undefined || /^l(ater)?$/i.test(line)) return undefined;
      const { choice, note } = /^(?<choice>yes|y|no|n)(?:[\s,:]+(?<note>.*))?$/i.exec(line)?.groups ?? {};
      if (choice) return { approved: /^y/i.test(choice), by, note };

      const always = grantable && parseAlways(line);
      if (always && (await approveAlways(approval, always))) return { approved: true, by, note: always.note };
    }
  }

  return (approval, signal) => {
    const answer = previousQuestion.then(async () => {
      // Waiting a turn lets the events that led to the question be shown above it.
      await nextTurn();
      return view.pauseDuring(() => askOne(approval, signal));
    });
    previousQuestion = answer.catch(() => {});
    return answer;
  };
}

/** Reads `a`, `a: NOTE`, `always NOTE` or `p WORDS`. A reply such as "a bad idea" must not give a grant. */
function parseAlways(line: string): AnswerOptions | undefined {
  const always = /^(?:always|a(?=$|:))(?:[\s,:]+(?<note>.*))?$/i.exec(line);
  if (always) return { note: always.groups?.note };
  const prefix = /^p(?:refix)?\s+(?<words>.+)$/i.exec(line)?.groups?.words;
  return prefix === undefined ? undefined : { prefix };
}
