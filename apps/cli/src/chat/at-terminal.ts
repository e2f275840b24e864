// A conversation at a terminal. What is typed starts a turn, steers the one that is going, or waits for it to end.
import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type EventOf, hasCode } from "@reins/core";
import { findProject, type Run } from "@reins/host";
import { askAtTerminal } from "../attempt/ask.ts";
import { exitCodes, reportError } from "../errors.ts";
import { actingUser } from "../flag-values.ts";
import { catchInterruption } from "../interruption.ts";
import { print, printJson, printStderr } from "../output.ts";
import { asText, escapeControls, formatCount } from "../text.ts";
import type { Conversation } from "./conversation.ts";
import { openHistory } from "./history.ts";
import { openLineEditor } from "./line-editor.ts";
import { recallTurn, reportFallback, reportTurn } from "./report-turn.ts";
import { type Chat, commandNames, slashCommandIn } from "./slash-commands.ts";
import { createTurnView, frameMs, type TurnView } from "./turn-view.ts";

/** How long a turn gets to stop once the person has left. */
const leaveTimeoutMs = 5000;
/** Two presses of Ctrl-C within this time leave. */
const secondPressMs = 1500;

interface Turn {
  /** Nothing if it could not start. */
  run: Promise<Run | undefined>;
  view: TurnView;
  isStopping?: boolean;
}

export async function chatAtTerminal(conversation: Conversation): Promise<number> {
  const { host, flags } = conversation;
  const project = flags.config ? dirname(flags.config) : findProject(process.cwd(), { wholeRepository: true }).folder;
  const history = openHistory(realpathSync(project));
  const teamNames = (await conversation.teamCommands()).map(({ name }) => `/${name}`);
  const completions = [...commandNames, ...teamNames.filter((name) => escapeControls(name) === name)];
  const interruption = catchInterruption();
  const left = Promise.withResolvers<void>();
  const shown = new Set<string>();
  const user = actingUser(flags);
  const waiting: string[] = [];
  let turn: Turn | undefined;
  let working: Promise<void> | undefined;
  let steering = Promise.resolve();
  let hasLeft = false;
  let isCutOff = false;
  let lastIdleStopAt = -Infinity;

  const editor = openLineEditor({
    history: history.entries,
    completions,
    rows: () => turn?.view.rows() ?? [],
    onMessage,
    onStop,
    onEnd: leave,
    onHangUp,
  });
  const ask = askAtTerminal({ pauseDuring: (work) => work() }, host, flags, editor.question);
  const chat: Chat = {
    conversation,
    follow,
    leave,
    resume: (runId) => conversation.resume(runId, ask),
    confirm: (question) => editor.question(question, interruption),
  };

  async function report(error: unknown): Promise<void> {
    await reportError(error, flags.json === true);
  }

  async function follow(starting: Promise<Run>): Promise<void> {
    const startedAt = performance.now();
    const view = createTurnView({ showsReply: process.stdout.isTTY, shown, user });
    const frames = setInterval(editor.animate, frameMs);
    let hasChangedFiles = false;
    const moves: EventOf<"task.moved">[] = [];
    turn = { run: starting.catch(() => undefined), view };
    try {
      for await (const event of (await starting).events()) {
        hasChangedFiles ||= event.type === "workspace.changed";
        if (event.type === "task.moved") moves.push(event);
        if (flags.json) await printJson(event);
        else view.show(event);
      }
    } finally {
      view.end();
      clearInterval(frames);
      turn = undefined;
    }

    const result = await (await starting).result();
    if (result.status === "completed" && !process.stdout.isTTY && !flags.json) await print(asText(result.output));
    if (result.status === "completed") reportFallback(moves);
    await reportTurn(conversation, result, performance.now() - startedAt, hasChangedFiles);
  }

  /** A line is kept only once the host has taken it, since the host refuses one that holds a secret. */
  async function handle(text: string): Promise<void> {
    const command = slashCommandIn(text);
    if (command) {
      await command.run(chat);
      history.save(text);
      return;
    }
    const starting = conversation.say(text, ask);
    await Promise.all([follow(starting), starting.then(() => history.save(text))]);
  }

  async function work(): Promise<void> {
    for (let text = waiting.shift(); text !== undefined; text = waiting.shift()) {
      await handle(text).catch(report);
      await steering;
    }
    working = undefined;
    editor.refresh();
  }

  function enqueue(text: string): void {
    if (hasLeft) return;
    waiting.push(text);
    working ??= work();
  }

  /** A message that comes too late for its turn starts the next, unless the person has stopped the turn since. */
  async function steer(current: Turn, text: string): Promise<void> {
    const run = await current.run;
    try {
      if (run) {
        await host.send(run.id, text, { by: user });
        printStderr("  Sent. The model reads it before its next step.", "dim");
        return;
      }
    } catch (error) {
      if (!hasCode(error, "RUN_FINISHED")) throw error;
    }
    if (current.isStopping) printStderr("Your last line was not sent.", "yellow");
    else enqueue(text);
  }

  function onMessage(text: string): void {
    const current = turn;
    if (!current || current.isStopping) {
      enqueue(text);
    } else if (slashCommandIn(text)?.onlyShows) {
      handle(text).catch(report);
    } else if (/^\s*\/[\p{L}\p{N}_:-]+(\s|$)/u.test(text)) {
      printStderr("  This waits for the turn to end.", "dim");
      enqueue(text);
    } else {
      steering = steering.then(() => steer(current, text)).catch(report);
    }
  }

  /** A run that a person stops is cancelled. One that is only interrupted would be taken up by `reins serve`. */
  function stopTurn(): void {
    const dropped = waiting.splice(0).length;
    if (dropped > 0) printStderr(`Dropped ${formatCount(dropped, "line")} that waited for the turn.`, "yellow");
    if (!turn || turn.isStopping) return;
    turn.isStopping = true;
    turn.run
      .then((run) => (isCutOff ? run?.interrupt() : run?.cancel()))
      .catch((error) => (hasCode(error, "RUN_FINISHED") ? undefined : report(error)));
  }

  function onStop(key: "ctrl-c" | "escape"): void {
    if (turn && !turn.isStopping) {
      stopTurn();
    } else if (key === "ctrl-c" && performance.now() - lastIdleStopAt < secondPressMs) {
      leave();
    } else if (key === "ctrl-c") {
      lastIdleStopAt = performance.now();
      printStderr("Ctrl-C again, or Ctrl-D, leaves.", "dim");
    }
  }

  function leave(): void {
    hasLeft = true;
    stopTurn();
    editor.close();
    left.resolve();
  }

  /** Nobody asked for the turn to end, so it stays resumable. */
  function onHangUp(): void {
    isCutOff = true;
    leave();
  }

  interruption.addEventListener("abort", onHangUp);
  printStderr(`Chatting with ${conversation.expert}. /help lists the commands, and Ctrl-D leaves.`, "dim");
  if (conversation.earlierTurn) recallTurn(conversation.earlierTurn);
  await left.promise;
  await Promise.race([working, sleep(leaveTimeoutMs)]);
  conversation.printHowToContinue();
  return isCutOff ? exitCodes.stopped : exitCodes.done;
}
