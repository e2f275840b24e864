import { setImmediate as nextTurn } from "node:timers/promises";
import type { Approval } from "@reins/core";
import type { AttemptOptions } from "@reins/host";
import { describeApproval } from "../next-steps.ts";
import { paint, tell } from "../output.ts";
import type { View } from "./view.ts";

type Ask = NonNullable<AttemptOptions["ask"]>;

/** Asks at the terminal, one approval at a time even when several runs share it. */
export function askInPlace(view: View, by: string | undefined): Ask {
  let turn: Promise<unknown> = Promise.resolve();
  let isReading = false;

  /** The next line typed, or nothing if input ends or the question is withdrawn. */
  function prompt(text: string, signal: AbortSignal): Promise<string | undefined> {
    const { stdin } = process;
    if (stdin.readableEnded || signal.aborted) return Promise.resolve(undefined);
    // Input keeps flowing between questions, so that a stray "y" is dropped and does not approve the next one unseen.
    if (!isReading) stdin.setEncoding("utf8").resume();
    isReading = true;
    process.stderr.write(paint({ text, style: "bold" }));
    return new Promise((resolve) => {
      function settle(line?: string): void {
        stdin.off("data", settle).off("end", withdraw).off("error", withdraw);
        signal.removeEventListener("abort", withdraw);
        resolve(line?.trim());
      }
      function withdraw(): void {
        tell("");
        settle();
      }
      stdin.on("data", settle).on("end", withdraw).on("error", withdraw);
      signal.addEventListener("abort", withdraw);
    });
  }

  async function converse(approval: Approval, signal: AbortSignal): ReturnType<Ask> {
    if (signal.aborted) return undefined;
    const isQuestion = approval.kind === "input";
    tell(`\n${isQuestion ? "Question" : "Approval"} ${describeApproval(approval)}`, "yellow");
    if (isQuestion) {
      const response = await prompt("Your answer (empty for later): ", signal);
      return response ? { approved: true, by, response } : undefined;
    }
    for (;;) {
      const line = await prompt("Approve? [y]es, [n]o or [l]ater; a note may follow: ", signal);
      if (line === undefined || /^l(ater)?$/i.test(line)) return undefined;
      const [, choice, note] = /^(yes|y|no|n)(?:[\s,:]+(.*))?$/i.exec(line) ?? [];
      if (choice) return { approved: /^y/i.test(choice), by, note };
    }
  }

  return (approval, signal) => {
    // The wait lets the events that led here be shown above the question.
    const answer = turn.then(() => nextTurn()).then(() => view.hold(() => converse(approval, signal)));
    turn = answer.catch(() => {});
    return answer;
  };
}
