// A conversation with nobody at a terminal. Each line of input is a message or a command, taken when the last is done.
import type { Run } from "@reins/host";
import { reportChangedFiles } from "../attempt/changed-files.ts";
import { reportOutcome } from "../attempt/outcome.ts";
import { createProgressReporter } from "../attempt/progress.ts";
import { plainView } from "../attempt/view.ts";
import { exitCodes } from "../errors.ts";
import { catchInterruption } from "../interruption.ts";
import { printJson, printStderr } from "../output.ts";
import { readPipedLines } from "../piped-input.ts";
import type { Conversation } from "./conversation.ts";
import { type Chat, slashCommandIn } from "./slash-commands.ts";

/** Stops at the first turn that does not complete, since the later lines were written to follow it. */
export async function chatFromPipe(conversation: Conversation): Promise<number> {
  const { host, flags } = conversation;
  const interruption = catchInterruption();
  let exitCode: number = exitCodes.done;
  let hasLeft = false;

  async function follow(starting: Promise<Run>): Promise<void> {
    const startedAt = performance.now();
    const run = await starting;
    if (interruption.aborted) run.interrupt();
    interruption.addEventListener("abort", run.interrupt);

    const showEvent = createProgressReporter(plainView(), "");
    let hasChangedFiles = false;
    for await (const event of run.events()) {
      hasChangedFiles ||= event.type === "workspace.changed";
      if (flags.json) await printJson(event);
      else showEvent(event);
    }
    interruption.removeEventListener("abort", run.interrupt);
    exitCode = await reportOutcome(flags, { result: await run.result(), durationMs: performance.now() - startedAt });
    if (hasChangedFiles && !flags.json) await reportChangedFiles(host, flags, run.id);
  }

  function leave(): void {
    hasLeft = true;
  }

  const chat: Chat = { conversation, follow, leave, resume: conversation.resume };
  printStderr("Each line of input is one message. `reins ask` sends all of its input as one.", "dim");
  try {
    for await (const line of readPipedLines(interruption)) {
      if (line.trim() === "") continue;
      await (slashCommandIn(line)?.run(chat) ?? follow(conversation.say(line)));
      if (exitCode !== exitCodes.done) printStderr("The rest of the input is not sent.", "dim");
      if (exitCode !== exitCodes.done || hasLeft || interruption.aborted) break;
    }
  } finally {
    conversation.printHowToContinue();
  }
  return interruption.aborted ? exitCodes.stopped : exitCode;
}
