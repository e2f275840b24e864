import { setImmediate as nextTurn } from "node:timers/promises";
import type { Approval } from "@reins/core";
import type { AttemptOptions } from "@reins/host";
import { describeApproval } from "../next-steps.ts";
import { printStderr, styleLine } from "../output.ts";
import type { View } from "./view.ts";

type Ask = NonNullable<AttemptOptions["ask"]>;

/** Asks at the terminal, one approval at a time even when several runs share it. */
export function askAtTerminal(view: View, by: string | undefined): Ask {
  let previousQuestion: Promise<unknown> = Promise.resolve();
  let isReading = false;

  /** The next line typed, or nothing if input ends or `signal` withdraws the question. */
  function prompt(text: string, signal: AbortSignal): Promise<string | undefined> {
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
  }

  async function askOne(approval: Approval, signal: AbortSignal): ReturnType<Ask> {
    if (signal.aborted) return undefined;
    const isQuestion = approval.kind === "input";
    printStderr(`\n${isQuestion ? "Question" : "Approval"} ${describeApproval(approval)}`, "yellow");
    if (isQuestion) {
      const response = await prompt("Your answer (empty for later): ", signal);
      return response ? { approved: true, by, response } : undefined;
    }

    while (true) {
      const line = await prompt("Approve? [y]es, [n]o or [l]ater; a note may follow: ", signal);
      if (line === undefined || /^l(ater)?$/i.test(line)) return undefined;
      const { choice, note } = /^(?<choice>yes|y|no|n)(?:[\s,:]+(?<note>.*))?$/i.exec(line)?.groups ?? {};
      if (choice) return { approved: /^y/i.test(choice), by, note };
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
