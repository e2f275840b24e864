import { isJsonObject, type Json, jsonSchema, ReinsError, type TaskResult } from "@reins/core";
import { modelError, resultContent, type Session, transcriptOf, ungovernedError } from "@reins/harness-kit";
import { z } from "zod";
import { configure } from "./configure.ts";
import { dataUrl, itemsOf } from "./history.ts";
import { title } from "./models.ts";
import { followReplies } from "./replies.ts";
import { requestedWaitMs } from "./waits.ts";

const callSchema = z.object({ callId: z.string(), tool: z.string(), arguments: jsonSchema });
const threadSchema = z.object({ thread: z.object({ id: z.string() }) });
const itemSchema = z.object({ item: z.object({ type: z.string() }) });
const messageSchema = z.object({ message: z.string() });
const failureSchema = messageSchema.extend({ codexErrorInfo: jsonSchema.optional() });
const turnSchema = z.object({ turn: z.object({ status: z.string(), error: failureSchema.nullish() }) });

const ownTools = /^(commandExecution|fileChange|mcpToolCall|webSearch|imageView|imageGeneration|collabAgentToolCall)$/;

/** The HTTP status that each of Codex's error names stands for. */
const statuses: Record<string, number> = {
  unauthorized: 401,
  rateLimitExceeded: 429,
  usageLimitExceeded: 429,
  internalServerError: 500,
  serverOverloaded: 503,
  modelNotFound: 404,
};

/** Runs one task on `codex app-server`, which speaks JSON-RPC. The tools are given to it as dynamic tools. */
export async function drive(session: Session): Promise<TaskResult> {
  const { task, model } = session;
  const { instructions, history, prompt } = transcriptOf(task);
  const { env, effort } = await configure(session);
  const child = session.start(["app-server", "--strict-config"], env);
  // Each request is made once, so its method serves as its id.
  const request = (method: string, params: object): void => child.send({ id: method, method, params });

  async function answerCall(id: unknown, call: z.infer<typeof callSchema>): Promise<void> {
    const { content, isError } = resultContent(await session.call(call.tool, call.arguments, call.callId));
    const contentItems = content.map((part) =>
      part.type === "text" ? { type: "inputText", text: part.text } : { type: "inputImage", imageUrl: dataUrl(part) },
    );
    child.send({ id, result: { success: !isError, contentItems } });
  }

  let threadId = "";
  /** Sends the next request once the last is answered: initialize, start a thread, load any history, start the turn. */
  function sendNextRequest(answered: unknown, result: unknown): void {
    if (answered === "initialize") {
      child.send({ method: "initialized" });
      request("thread/start", {
        model,
        cwd: session.cwd,
        baseInstructions: instructions,
        approvalPolicy: "never",
        sandbox: "read-only",
        environments: [],
        ephemeral: true,
        experimentalRawEvents: true,
        dynamicTools: task.tools.map((tool) => ({ type: "function", ...tool })),
      });
      return;
    }
    if (answered === "thread/start") threadId = threadSchema.parse(result).thread.id;
    if (answered === "thread/start" && history.length > 0) {
      request("thread/inject_items", { threadId, items: history.flatMap(itemsOf) });
    } else if (answered !== "turn/start") {
      const input = prompt.map((part) => (part.type === "text" ? part : { type: "image", url: dataUrl(part) }));
      request("turn/start", { threadId, input, effort, environments: [] });
    }
  }

  const replies = followReplies(session);
  request("initialize", { clientInfo: { name: "reins", version: "1" }, capabilities: { experimentalApi: true } });
  for await (const { id, method, params, result, error } of child.messages()) {
    if (error) {
      throw new ReinsError("HARNESS_FAILED", `${title} refused ${id}: ${messageSchema.parse(error).message}`, {
        hint: "Run `reins doctor`, and install the tested version.",
      });
    }
    replies.follow(method, params);
    if (method === undefined) {
      sendNextRequest(id, result);
    } else if (method === "item/tool/call") {
      // Not awaited: a tool call waits for its reply to end, which later messages report.
      void answerCall(id, callSchema.parse(params));
    } else if (id !== undefined) {
      child.send({ id, error: { code: -32601, message: "The host does not answer this." } });
    } else if (method === "item/started") {
      const { type } = itemSchema.parse(params).item;
      if (ownTools.test(type)) throw ungovernedError(title, type);
    } else if (method === "turn/completed") {
      const { turn } = turnSchema.parse(params);
      if (turn.status === "completed") return replies.conclude();
      const incomplete = /Incomplete response.*reason: (\w+)/.exec(turn.error?.message ?? "")?.[1];
      if (incomplete) return replies.concludeIncomplete(incomplete);

      const { message, codexErrorInfo } = turn.error ?? { message: `The turn was ${turn.status}.` };
      await child.stop();
      const afterMs = requestedWaitMs(message, await child.diagnostics(), session.options.env?.TZ);
      throw modelError(title, { message, status: statusOf(message, codexErrorInfo), afterMs });
    }
  }
  throw await child.failure();
}

/** The HTTP status behind a failed turn. Undefined if the connection broke. */
function statusOf(message: string, info: Json | undefined): number | undefined {
  if (isJsonObject(info)) {
    return z.object({ httpStatusCode: z.number() }).safeParse(Object.values(info)[0]).data?.httpStatusCode;
  }
  if (/^stream disconnected/.test(message)) return undefined;
  const stated = /status:? (\d{3})/.exec(message)?.[1];
  return stated ? Number(stated) : (statuses[String(info)] ?? 400);
}
