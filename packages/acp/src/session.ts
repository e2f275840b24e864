// One conversation with an editor. It has a host of its own, since its folder and its MCP servers are its own.
// It needs no record of its own: its id is a run's, and it goes on from the newest run that follows from that one.
import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import {
  type ContentBlock,
  type McpServer,
  methods,
  RequestError,
  type SessionUpdate,
  type StopReason,
} from "@agentclientprotocol/sdk";
import { formatProblem, hasCode, ReinsError, type RunEvent } from "@reins/core";
import type { Host, MessageInput, Run, RunDetail } from "@reins/host";
import { filesOfPrompt, messageOfPrompt } from "./content.ts";
import { offeredServersOf } from "./offered-servers.ts";
import type { AcpOptions } from "./options.ts";
import { type Ask, questionIn, runTurn, type TurnContext } from "./turn.ts";
import { createTranslator, note, questionNote, userUpdates } from "./updates.ts";

const coder = "coder";

type Editor = Pick<TurnContext, "client" | "by" | "hasForms">;

export interface SessionSetup {
  /** Absent for a new session. */
  sessionId?: string;
  cwd: string;
  mcpServers?: McpServer[];
  additionalDirectories?: string[];
  systemPrompt?: unknown;
}

export interface Session {
  id: string;
  /** Sends the editor the whole conversation so far. */
  replay(): Promise<void>;
  /** Tells the editor of the team's commands. An editor may refuse to send one that it was not told of. */
  announceCommands(): Promise<void>;
  /** A prompt that comes during a turn waits for it. */
  prompt(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason>;
  /** Stops the turn, and those that wait. */
  cancel(): void;
  close(): Promise<void>;
}

export function checkFolder(cwd: string): void {
  if (isAbsolute(cwd) && statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) return;
  throw new ReinsError("INVALID_INPUT", `The session's cwd, ${JSON.stringify(cwd)}, is not a folder's absolute path.`);
}

export async function openSession(options: AcpOptions, setup: SessionSetup, editor: Editor): Promise<Session> {
  const { sessionId, cwd, mcpServers = [], additionalDirectories = [], systemPrompt } = setup;
  checkFolder(cwd);
  if (additionalDirectories.length > 0 || systemPrompt) {
    throw new ReinsError("INVALID_INPUT", "A session takes neither additionalDirectories nor a systemPrompt.", {
      hint: "The host's configuration sets the workspace and the instructions.",
    });
  }

  const host = await options.openHost({ cwd, offeredServers: offeredServersOf(mcpServers) });
  try {
    const last = sessionId === undefined ? undefined : await lastRunOf(host, sessionId);
    const expert = options.expert ?? (last && expertOf(last)) ?? coder;
    // A wrong name is refused now, and not after the person has typed a long message.
    await host.plan({ schemaVersion: "1.0", steps: [{ id: "chat", type: "prompt", expert, prompt: "Hello." }] });
    return createSession(
      host,
      { id: sessionId ?? newSessionId(), lastRunId: last?.id },
      { ...options, expert },
      editor,
    );
  } catch (error) {
    await host.close();
    throw error;
  }
}

/** The id that the first turn's run will have. */
function newSessionId(): string {
  return `acp_${Date.now().toString(36)}${randomBytes(4).toString("hex")}`;
}

/** An Expert's run is one step, and both have the Expert's name. */
export function expertOf({ name, steps }: RunDetail): string | undefined {
  return steps.length === 1 && steps[0]?.id === name ? name : undefined;
}

async function lastRunOf(host: Host, sessionId: string): Promise<RunDetail> {
  const run = await host.get(sessionId).catch((error) => {
    throw hasCode(error, "RUN_NOT_FOUND") ? RequestError.sessionNotFound(sessionId) : error;
  });
  if (run.id === sessionId) return host.get((await host.conversation(sessionId)).latest);
  // An editor keeps the id, and `last` would name another conversation by the next time.
  throw new ReinsError("INVALID_INPUT", "A session is named by a run's whole id.", { hint: `Use ${run.id}.` });
}

type Choice = RunDetail["chosen"];

/** A conversation stays where it was held unless told otherwise, so that its transcript goes to no other vendor unasked. */
function choiceFor(given: Choice = {}, earlier: Choice = {}): Choice {
  const runtime = given.runtime ?? earlier.runtime;
  const staysOnRuntime = (runtime ?? "native") === (earlier.runtime ?? "native");
  return { runtime, model: given.model ?? (staysOnRuntime ? earlier.model : undefined) };
}

function createSession(
  host: Host,
  { id, lastRunId }: { id: string; lastRunId?: string },
  { expert, runOptions }: AcpOptions & { expert: string },
  editor: Editor,
): Session {
  const { client, by } = editor;
  const shownNotes = new Set<string>();
  const translator = createTranslator(host, isNew);
  const context: TurnContext = { sessionId: id, ...editor, translator, serverAnswers: new Map(), show, warn };
  let cancellation = new AbortController();
  let queue: Promise<unknown> = Promise.resolve();

  function isNew(text: string): boolean {
    const wasShown = shownNotes.has(text);
    shownNotes.add(text);
    return !wasShown;
  }

  async function show(updates: SessionUpdate[]): Promise<void> {
    for (const update of updates) {
      // This fails only if the editor has gone, which also cancels the turn.
      await client.notify(methods.client.session.update, { sessionId: id, update }).catch(() => {});
    }
  }

  function warn({ warnings }: Run): Promise<void> {
    return show([...host.warnings, ...warnings].map(formatProblem).filter(isNew).map(note));
  }

  /** Looks in the store each time, since the conversation may have gone on at a terminal or in another editor. */
  async function lastRun(): Promise<RunDetail | undefined> {
    if (lastRunId === undefined) return undefined;
    lastRunId = (await host.conversation(lastRunId)).latest;
    return host.get(lastRunId);
  }

  async function start(message: MessageInput, sourceFiles: string[], ask: Ask): Promise<Run> {
    const last = await lastRun();
    const question = last && questionIn(last);
    if (question && typeof message === "string") {
      await host.approve(question.id, { response: message, by, wake: false });
      return host.resume(question.runId, { ask });
    }

    const choice = choiceFor(runOptions, last?.name === expert ? last.chosen : undefined);
    const options = { ...runOptions, ...choice, ask, sourceFiles, runId: last ? undefined : id, continue: last?.id };
    const run = await (expert === coder ? host.ask(message, options) : host.runExpert(expert, message, options));
    lastRunId = run.id;
    return run;
  }

  async function replay(): Promise<void> {
    const last = await lastRun();
    if (!last) return;
    for (const { id: runId, messages } of (await host.conversation(last.id)).runs) {
      const events: RunEvent[] = [];
      for await (const event of host.events(runId)) events.push(event);
      // A run opens with the person's messages. Those that were sent to it later are among its events.
      const received = events.filter(({ type }) => type === "message.received").length;
      const said = messages.filter(({ role }) => role === "user");
      await show(userUpdates(said.slice(0, said.length - received)));
      for (const event of events) await show(await translator.updatesOf(event));
      if (runId !== last.id || !questionIn(last)) await show(translator.endCalls());
    }
    const question = questionIn(last);
    if (question) await show([questionNote(question)]);
  }

  async function announceCommands(): Promise<void> {
    // Only the coder takes them. A folder that cannot be read is reported when one of them is used.
    const commands = expert === coder ? await host.commands().catch(() => []) : [];
    const input = { hint: "arguments" };
    const availableCommands = commands.map(({ name, file }) => ({ name, description: file, input }));
    if (commands.length > 0) await show([{ sessionUpdate: "available_commands_update", availableCommands }]);
  }

  function cancel(): void {
    cancellation.abort();
    cancellation = new AbortController();
  }

  return {
    id,
    replay,
    announceCommands,
    cancel,
    prompt(blocks, signal) {
      const message = messageOfPrompt(blocks);
      const cancelled = AbortSignal.any([signal, cancellation.signal]);
      const turn = queue.then(() =>
        cancelled.aborted
          ? "cancelled"
          : runTurn(context, (ask) => start(message, filesOfPrompt(blocks), ask), cancelled),
      );
      queue = turn.catch(() => {});
      return turn;
    },
    async close() {
      cancel();
      await queue;
      await host.close();
    },
  };
}
