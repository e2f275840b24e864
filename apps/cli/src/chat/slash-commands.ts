// The commands of the chat itself. Any other `/name` is a message, which the coder looks up in `.claude/commands`.

import type { Usage } from "@reins/core";
import type { Run } from "@reins/host";
import apply from "../commands/apply.ts";
import diff from "../commands/diff.ts";
import { undoAndReport } from "../commands/undo.ts";
import { reportLeftOut } from "../describe-changes.ts";
import { badInput, reportProblems } from "../errors.ts";
import { print, printResult, printStderr, printWarning, type Style } from "../output.ts";
import { formatColumns, formatCount, formatUsage, indent } from "../text.ts";
import type { Conversation } from "./conversation.ts";

/** What a command needs of the place where the conversation is held. */
export interface Chat {
  conversation: Conversation;
  /** Absent if nobody is there to answer. */
  confirm?(question: string): Promise<string | undefined>;
  /** Shows a run until it stops. */
  follow(run: Promise<Run>): Promise<void>;
  resume(runId: string): Promise<Run>;
  leave(): void;
}

interface SlashCommand {
  /** The name of the one word that it may be given. */
  argument?: string;
  help: string;
  /** It changes nothing, so it need not wait for the turn to end. */
  onlyShows?: true;
  run(chat: Chat, argument?: string): Promise<void> | void;
}

const commands: Record<string, SlashCommand> = {
  "/diff": { help: "Show what this conversation has changed in files", onlyShows: true, run: showDiff },
  "/undo": { help: "Take back the last turn's changes. Again, and the turn's before it", run: undoLastChanges },
  "/apply": { help: "Merge the worktree into your files", run: applyWorktree },
  "/runtime": { argument: "NAME", help: "Show or choose the runtime for what follows", run: chooseRuntime },
  "/model": { argument: "MODEL", help: "Show or choose the model; `default` gives up the choice", run: chooseModel },
  "/resume": { help: "Go on with a turn that failed or is waiting", run: resumeLastTurn },
  "/cost": { help: "Show this conversation's tokens and cost", onlyShows: true, run: showCost },
  "/clear": { help: "Start a new conversation", run: startAgain },
  "/help": { help: "Show this", onlyShows: true, run: showHelp },
  "/exit": { help: "Leave", run: ({ leave }) => leave() },
};

const keys = [
  ["Enter", "Send. During a turn, the message steers it"],
  ["Alt-Enter, or \\ and Enter", "Start a new line"],
  ["Up, Down", "Recall what you typed"],
  ["Ctrl-C, Escape", "Stop the turn, and keep the conversation"],
  ["Ctrl-D", "Leave"],
];

export const commandNames = Object.keys(commands);

/** The chat's own command that a line names, ready to run. */
export function slashCommandIn(line: string): { onlyShows?: true; run(chat: Chat): Promise<void> } | undefined {
  const [name = "", ...words] = line.trim().split(/\s+/);
  const command = name.startsWith("/") ? commands[name] : undefined;
  if (!command) return undefined;
  return {
    onlyShows: command.onlyShows,
    async run(chat) {
      if (words.length > (command.argument ? 1 : 0)) {
        const usage = command.argument ? `only a ${command.argument}` : "nothing";
        throw badInput(`${name} takes ${usage} after it.`, "To send this as a message, start it with another word.");
      }
      await command.run(chat, words[0]);
    },
  };
}

async function showHelp({ conversation: { flags, teamCommands } }: Chat): Promise<void> {
  const rows = Object.entries(commands).map(([name, { argument, help }]) => [
    argument ? `${name} [${argument}]` : name,
    help,
  ]);
  const teamRows = (await teamCommands()).map(({ name, file }) => [`/${name}`, file]);
  const names = [...commandNames, ...teamRows.map(([name]) => name)];
  await printResult(flags, { commands: names }, () => indent(formatColumns([...rows, ...teamRows, [], ...keys])));
}

function lastRunOf({ runIds }: Conversation): string {
  const last = runIds.at(-1);
  if (last === undefined) throw badInput("The conversation has not begun.", "Type a message first.");
  return last;
}

/** The runs whose changes still stand, oldest first. A worktree goes from run to run, so the last has all of it. */
async function runsWithChanges({ host, runIds }: Conversation): Promise<string[]> {
  const found: string[] = [];
  for (const runId of runIds.toReversed()) {
    const { folders, unavailable } = await host.changes(runId);
    if (unavailable) printWarning(unavailable);
    if (folders.some(({ files, undone }) => files.length > 0 && !undone)) found.unshift(runId);
    if (folders.some(({ path, worktree }) => path === "." && worktree)) break;
  }
  return found;
}

async function showDiff({ conversation }: Chat): Promise<void> {
  const { host, flags } = conversation;
  const runIds = await runsWithChanges(conversation);
  if (runIds.length === 0) printStderr("No file is changed.");

  for (const runId of runIds) {
    if (runIds.length > 1) printStderr(`Run ${runId}:`, "bold");
    if (flags.json || !process.stdout.isTTY || !process.stderr.isTTY) {
      await diff({ args: [runId], flags, openHost: async () => host });
      continue;
    }
    const { patch, warnings, leftOut } = await host.diff(runId);
    reportProblems(warnings);
    reportLeftOut("Not shown", leftOut);
    for (const line of patch.replace(/\n$/, "").split(/\r?\n/)) printStderr(line, styleInPatch(line));
  }
}

function styleInPatch(line: string): Style | undefined {
  if (line.startsWith("+")) return "green";
  if (line.startsWith("-")) return "red";
  return line.startsWith(" ") ? undefined : "cyan";
}

async function undoLastChanges({ conversation, confirm }: Chat): Promise<void> {
  const { host, flags, runIds } = conversation;
  let hasSeenWorktree = false;
  for (const runId of runIds.toReversed()) {
    const { canUndo, folders, unavailable } = await host.changes(runId);
    // The last run in a worktree answers for all that was applied from it.
    const isInWorktree = folders.some(({ path, worktree }) => path === "." && worktree);
    if (isInWorktree && hasSeenWorktree) continue;
    hasSeenWorktree ||= isInWorktree;
    // Passing over a turn whose changes are unknown would undo an earlier one in its place.
    if (!canUndo && unavailable === undefined) continue;
    await undoAndReport(host, runId, flags, confirm);
    return;
  }
  printStderr("This conversation has nothing to undo in your files.");
}

function applyWorktree({ conversation }: Chat): Promise<void> {
  const { host, flags } = conversation;
  return apply({ args: [lastRunOf(conversation)], flags, openHost: async () => host });
}

async function chooseRuntime({ conversation: { host, flags } }: Chat, name?: string): Promise<void> {
  if (name !== undefined) {
    // This refuses a name that is no runtime's.
    await host.experts({ runtime: name });
    if (flags.model !== undefined && name !== flags.runtime) {
      printStderr(`The model is still ${flags.model}. "/model default" leaves it to the runtime.`, "yellow");
    }
    flags.runtime = name;
  }
  await printResult(flags, { runtime: flags.runtime ?? null }, () => `Runtime: ${flags.runtime ?? "the default"}`);
}

async function chooseModel({ conversation: { flags } }: Chat, name?: string): Promise<void> {
  if (name !== undefined) flags.model = name === "default" ? undefined : name;
  await printResult(flags, { model: flags.model ?? null }, () => `Model: ${flags.model ?? "the default"}`);
}

async function resumeLastTurn({ conversation, follow, resume }: Chat): Promise<void> {
  const { id, status } = await conversation.host.get(lastRunOf(conversation));
  if (status === "completed" || status === "cancelled") {
    throw badInput(`The last turn is ${status}, so there is nothing to resume.`, "Type a message to go on.");
  }
  await follow(resume(id));
}

async function showCost({ conversation: { host, flags, runIds } }: Chat): Promise<void> {
  const usages: Usage[] = [];
  for (const runId of runIds) usages.push((await host.get(runId)).usage);
  const usage = totalOf(usages);
  // A run with no price at all does not count its unpriced calls.
  const unpriced = usages.filter(({ totalTokens, costUsd }) => totalTokens > 0 && costUsd === undefined).length;
  const caveat = unpriced > 0 ? ` No price is known for ${formatCount(unpriced, "turn")}.` : "";
  if (flags.json) await printResult(flags, { runIds, usage, unpricedRuns: unpriced }, () => "");
  else await print(`${formatCount(runIds.length, "turn")}: ${formatUsage(usage)}.${caveat}`);
}

function totalOf(usages: Usage[]): Usage {
  const total: Record<string, number | boolean> = { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
  for (const [name, amount] of usages.flatMap((usage) => Object.entries(usage))) {
    if (typeof amount === "number") total[name] = Number(total[name] ?? 0) + amount;
    else if (amount) total[name] = true;
  }
  return total as Usage;
}

function startAgain({ conversation }: Chat): void {
  conversation.printHowToContinue();
  conversation.runIds.length = 0;
  printStderr("This is a new conversation.");
}
