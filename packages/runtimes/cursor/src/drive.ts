import type { SDKModel } from "@cursor/sdk";
import type { ContinueContext, RuntimeOptions, TaskResult } from "@reins/core";
import {
  type HarnessProcess,
  historyAsText,
  modelError,
  noAnswerError,
  resultContent,
  type Session,
  textIn,
  transcriptOf,
  withWorkspaceNote,
} from "@reins/harness-kit";
import { backendUrlOf } from "./check.ts";
import { confinedArguments } from "./confinement.ts";
import { sdkError } from "./errors.ts";
import { type Gateway, openGateway } from "./gateway.ts";
import type { FromSdk, RunRequest, ToSdk } from "./messages.ts";
import { selectModel } from "./model.ts";
import { type Reply, trackReplies } from "./replies.ts";
import type { InstalledSdk } from "./sdk.ts";

export interface Setup {
  sdk: InstalledSdk;
  options: RuntimeOptions;
  /** Records a reply directly with the engine. The session's own `replied` drops one once the task is stopping. */
  replied: ContinueContext["replied"];
}

type TurnState = "open" | "answered" | "unanswered";

const maxNoticeLength = 1000;

/** Runs one task: the SDK in a confined process, which reaches Cursor's service through a gateway in this one. */
export async function drive(session: Session, setup: Setup): Promise<TaskResult> {
  const gateway = await openGateway(backendUrlOf(setup.options), (level, message) => {
    // The service's words are printed, so they may hold no terminal escapes.
    const plain = message.replace(/[\s\p{Cc}]+/gu, " ").trim();
    session.notice(level, plain.slice(0, maxNoticeLength));
  });
  try {
    const { home, cwd } = session;
    const child = session.start(confinedArguments(setup.sdk, [home, cwd]), {
      CURSOR_BACKEND_URL: gateway.url,
      TMPDIR: home,
    });
    return await Promise.race([exchangeMessages(session, setup, child, gateway), gateway.failure]);
  } finally {
    gateway.close();
  }
}

/** Exchanges messages with the SDK's process until the task ends. */
async function exchangeMessages(
  session: Session,
  setup: Setup,
  child: HarnessProcess,
  gateway: Gateway,
): Promise<TaskResult> {
  const messages = child.messages() as AsyncIterable<FromSdk>;
  const send = (message: ToSdk): void => child.send(message);
  const request = requestOf(session);
  let model = session.model;
  let turn: TurnState = "open";

  function record({ text, usage }: Reply): void {
    if (!session.signal.aborted) {
      session.replied(model, usage, text);
      return;
    }
    const totalTokens = usage.inputTokens + usage.outputTokens;
    // The engine records this at once. The promise never settles, since the task is stopping.
    setup.replied({ model, text, usage: { ...usage, totalTokens } }).catch(() => {});
  }
  const replies = trackReplies(request.message.text.length + JSON.stringify(request.tools).length, record);
  session.signal.addEventListener("abort", replies.interrupted, { once: true });

  function start(catalog: SDKModel[]): void {
    const selection = selectModel(catalog, setup.options, session);
    model = selection.id;
    send({ type: "run", model: selection, ...request });
  }

  async function call({ id, name, input, callId }: Extract<FromSdk, { type: "call" }>): Promise<void> {
    replies.called(input);
    const result = resultContent(await session.call(name, input, callId));
    replies.returned(textIn(result.content));
    send({ type: "result", id, result });
  }

  for await (const message of messages) {
    session.signal.throwIfAborted();
    switch (message.type) {
      case "catalog":
        start(message.models);
        break;
      case "text":
        replies.text(message.text);
        session.text(message.text);
        break;
      case "call":
        void call(message);
        break;
      case "replied":
        replies.completed(message.usage);
        break;
      case "turn-ended":
        turn = replies.turnEnded(message.usage) === undefined ? "unanswered" : "answered";
        break;
      case "finished":
        replies.interrupted();
        await repliesRecorded(session);
        return finish(session, turn, gateway);
      case "failed":
        replies.interrupted();
        await repliesRecorded(session);
        throw gateway.refusal() ?? sdkError(message.failure);
    }
  }
  throw await child.failure();
}

/** Waits for the replies so far to be recorded. A failure stops the task, and the session would then drop them. */
async function repliesRecorded(session: Session): Promise<void> {
  await session.answer().catch(() => {});
}

/** The result of a run that the SDK calls finished. It says that of some runs that the service broke off, too. */
async function finish(session: Session, turn: TurnState, gateway: Gateway): Promise<TaskResult> {
  if (turn === "open") {
    throw gateway.refusal() ?? modelError("Cursor", { message: "The stream ended before the turn did." });
  }
  if (turn === "answered") return session.answer();
  throw noAnswerError("Cursor", "The turn ended without one.");
}

function requestOf({ task, notice }: Session): Pick<RunRequest, "message" | "tools"> {
  if (task.maxOutputTokens) notice("warning", "Cursor has no setting for maxOutputTokens, so it is not applied.");
  const { instructions, history, prompt } = transcriptOf(task);
  // The instructions go in the message, since `systemPrompt` fails unless it is enabled for the account.
  const parts = [
    `<instructions>\n${withWorkspaceNote(instructions, task)}\n</instructions>`,
    historyAsText(history),
    textIn(prompt),
  ];
  const images = prompt.flatMap((part) => (part.type === "image" ? { data: part.data, mimeType: part.mimeType } : []));
  return {
    message: { text: parts.filter(Boolean).join("\n\n"), images },
    tools: task.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  };
}
