import { join } from "node:path";
import { type JsonObject, jsonSchema, type TaskResult } from "@reins/core";
import {
  type Environment,
  modelError,
  noAnswerError,
  type Session,
  toolBridge,
  transcriptOf,
  ungovernedError,
  withWorkspaceNote,
} from "@reins/harness-kit";
import { z } from "zod";
import { blockOf, sessionFile } from "./history.ts";
import { title } from "./models.ts";
import { followReplies } from "./replies.ts";

const maxTimerMs = String(2 ** 31 - 1);
/** The harness's own first backoff is shorter than this, so a longer wait is one that the provider asked for. */
const minRequestedWaitMs = 1000;
const maxLoginRetries = 2;

/** Variables that switch off what the harness would do by itself, and lift its own limits on tools. */
export const isolationVariables: Environment = {
  DISABLE_AUTOUPDATER: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: "1",
  // Tools keep the names that instructions and the transcript use.
  CLAUDE_AGENT_SDK_MCP_NO_PREFIX: "1",
  ENABLE_CLAUDEAI_MCP_SERVERS: "false",
  ENABLE_TOOL_SEARCH: "false",
  // The host bounds each call's time and size.
  MCP_TOOL_TIMEOUT: maxTimerMs,
  CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: maxTimerMs,
  MAX_MCP_OUTPUT_TOKENS: "1000000",
  CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH: "1000000",
};

const flags = [
  ["-p", "--verbose", "--include-partial-messages", "--input-format", "stream-json", "--output-format", "stream-json"],
  ["--tools", "", "--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"],
  ["--permission-mode", "dontAsk", "--allowedTools", "mcp__reins"],
  ["--mcp-config", JSON.stringify({ mcpServers: { reins: { type: "sdk", name: "reins" } } })],
].flat();

const count = z.number().nullish();
const controlSchema = z.object({
  request_id: z.string(),
  request: z.object({ subtype: z.string(), message: jsonSchema.optional() }),
});
const systemSchema = z.object({
  subtype: z.string(),
  tools: z.array(z.string()).optional(),
  attempt: count,
  error_status: count,
  retry_delay_ms: count,
  error: jsonSchema.optional(),
});
const resultSchema = z.object({
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().optional(),
  errors: z.array(z.string()).optional(),
  api_error_status: count,
});

/** Runs one task on Claude Code, over its stream-json protocol. The tools are served as MCP on the same pipes. */
export async function drive(session: Session): Promise<TaskResult> {
  const { task } = session;
  const { instructions, history, prompt } = transcriptOf(task);
  const args = [...flags, `--model=${session.model}`, "--effort", task.reasoning];
  args.push("--system-prompt-file", await session.write("instructions.md", withWorkspaceNote(instructions, task)));
  if (history.length > 0) args.push("--resume", await session.write("history.jsonl", sessionFile(history, session)));
  const child = session.start(args, environment(session));

  const bridge = toolBridge({
    tools: () => task.tools.map((tool) => ({ ...tool, _meta: { "anthropic/maxResultSizeChars": 500_000 } })),
    call: (name, input, meta) => session.call(name, input, toolUseIdIn(meta)),
  });
  async function answerControlRequest({ request_id, request }: z.infer<typeof controlSchema>): Promise<void> {
    const respond = (response: object): void =>
      child.send({ type: "control_response", response: { ...response, request_id } });
    if (request.subtype !== "mcp_message") {
      respond({ subtype: "error", error: "The host does not answer this request." });
      return;
    }
    // The harness waits for a response even to an MCP notification.
    const answer = (await bridge(request.message)) ?? { jsonrpc: "2.0", id: 0, result: {} };
    respond({ subtype: "success", response: { mcp_response: answer } });
  }

  child.send({
    type: "control_request",
    request_id: "start",
    request: { subtype: "initialize", sdkMcpServers: ["reins"] },
  });
  // `client_composed` keeps `@file` and `/name` as text.
  child.send({ type: "user", client_composed: true, message: { role: "user", content: prompt.map(blockOf) } });

  const replies = followReplies(session);
  for await (const message of child.messages()) {
    if (message.type === "control_request") {
      // Not awaited: a tool call waits for its reply to end, which later messages report.
      void answerControlRequest(controlSchema.parse(message));
    } else if (message.type === "stream_event") {
      const cutShort = replies.follow(message.event);
      // Left to itself, the harness would ask the model to go on, past the limit that was set.
      if (cutShort) return cutShort;
    } else if (message.type === "system") {
      checkStatus(session, message);
    } else if (message.type === "result") {
      const { is_error, result, errors, subtype, api_error_status } = resultSchema.parse(message);
      if (!is_error) return replies.conclude(message.modelUsage);
      if (message.terminal_reason === "malformed_tool_use_exhausted") throw noAnswerError(title, result ?? subtype);
      throw modelError(title, {
        message: result ?? errors?.join(" ") ?? subtype,
        status: api_error_status ?? undefined,
      });
    }
  }
  throw await child.failure();
}

function toolUseIdIn({ "claudecode/toolUseId": id }: JsonObject): string | undefined {
  return typeof id === "string" ? id : undefined;
}

function environment({ home, task, options: { provider, env: configured } }: Session): Environment {
  const env: Environment = { ...isolationVariables, CLAUDE_CONFIG_DIR: join(home, ".claude") };
  // Without this, the harness gives up on a Retry-After of more than a minute, and does not say how long it was.
  env.CLAUDE_CODE_RETRY_WATCHDOG = configured?.CLAUDE_CODE_RETRY_WATCHDOG ?? "1";
  if (task.maxOutputTokens) env.CLAUDE_CODE_MAX_OUTPUT_TOKENS = String(task.maxOutputTokens);
  if (provider?.baseUrl) env.ANTHROPIC_BASE_URL = provider.baseUrl.replace(/\/v1\/?$/, "");
  const headers = Object.entries(provider?.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  if (headers.length > 0) env.ANTHROPIC_CUSTOM_HEADERS = headers.join("\n");
  return env;
}

/** Throws if a system message shows a tool of the harness's own, or a failed request that it is about to retry. */
function checkStatus({ task, account }: Session, message: JsonObject): void {
  if (message.subtype !== "init" && message.subtype !== "api_retry") return;
  const { subtype, tools = [], attempt, error_status, retry_delay_ms, error } = systemSchema.parse(message);
  const own = tools.find((name) => !task.tools.some((tool) => tool.name === name));
  if (own) throw ungovernedError(title, own);

  // The engine does the retrying, so that retries show as events. But the harness renews an expired login by retrying.
  const isRenewing = error_status === 401 && account.payer === "login" && (attempt ?? 1) <= maxLoginRetries;
  if (subtype !== "api_retry" || isRenewing) return;
  throw modelError(title, {
    message: typeof error === "string" ? error : JSON.stringify(error),
    status: error_status ?? undefined,
    afterMs: retry_delay_ms && retry_delay_ms >= minRequestedWaitMs ? retry_delay_ms : undefined,
  });
}
