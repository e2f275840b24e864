import { ReinsError, type TaskResult } from "@reins/core";
import {
  type Environment,
  type HarnessProcess,
  modelError,
  noAnswerError,
  type Session,
  serveBridge,
  toolBridge,
  transcriptOf,
} from "@reins/harness-kit";
import { z } from "zod";
import { cutShortBy, isNoAnswer, lastFinishReason, recordingFileOf } from "./ending.ts";
import { sessionFile, splitInput } from "./history.ts";
import { override, reasoningOverrides, title } from "./models.ts";
import { followReplies } from "./replies.ts";

const onlyGovernedTools = `rule = [
  { toolName = "*", decision = "deny", priority = 900 },
  { toolName = "*", mcpName = "reins", decision = "allow", priority = 950 },
]
`;

const textSchema = z.object({ content: z.string() });
const problemSchema = z.object({ message: z.string() });
const statsSchema = z.object({
  total_tokens: z.number(),
  input_tokens: z.number(),
  cached: z.number(),
  models: z.record(z.string(), z.unknown()).default({}),
});
const resultSchema = z.object({ status: z.string(), error: problemSchema.optional(), stats: statsSchema.optional() });

/**
 * How the harness reports a login that has expired, or one that Google refuses, whose reason follows "critical error".
 */
const refusedLogin = /(?:Manual authorization is required|(?<=critical error occurred:)\s*\S).*/;

/** Runs one task on Gemini CLI, in its headless mode. The tools are served to it as MCP on loopback. */
export async function drive(session: Session): Promise<TaskResult> {
  const { task } = session;
  const { instructions, history, prompt } = transcriptOf(task);
  const { turns, input } = splitInput(history, prompt);
  const reportReplies = followReplies(session);

  let connected = task.tools.length === 0;
  const bridge = toolBridge({
    tools() {
      connected = true;
      return task.tools;
    },
    async call(name, args) {
      await reportReplies();
      // The harness adds this argument to every tool, for its own scheduling.
      const { wait_for_previous: _, ...input } = args;
      return session.call(name, input);
    },
    // Without this, text that parses as JSON is taken for structured content, and fails unless it is an object.
    present: (result) => ({ ...result, structuredContent: {} }),
  });
  const server = await serveBridge(bridge, session.signal);
  await session.write(".gemini/settings.json", JSON.stringify(settings(session, server)));

  const args = ["-o", "stream-json", `--model=${session.model}`, "--allowed-mcp-server-names", "reins", "-e", "none"];
  args.push("--admin-policy", await session.write("policy.toml", onlyGovernedTools));
  if (turns.length > 0) args.push("--session-file", await session.write("history.jsonl", sessionFile(turns)));
  const recording = recordingFileOf(session);
  if (recording) args.push("--record-responses", recording);
  // A zero-width space keeps the harness from filling in its own placeholders.
  const literal = instructions.replace(/\$(?=\{(AvailableTools|AgentSkills|SubAgents|\w+_ToolName)\})/g, "$\u200b");
  const child = session.start(args, environment(session, await session.write("system.md", literal)));
  child.end(input);

  let hasStarted = false;
  let problem = "The reply was not usable.";
  // The answer is taken from the stream, since the session log drops HTML comments and invisible characters.
  let lastText = "";
  for await (const message of child.messages()) {
    hasStarted = true;
    if (message.type === "init" && !connected) {
      // The harness would carry on without tools, and report success.
      throw new ReinsError("HARNESS_FAILED", `${title} did not connect to the host's tools.`, {
        hint: "Check that nothing blocks connections to 127.0.0.1.",
        retry: {},
      });
    }
    if (message.type === "message" && message.role === "assistant") {
      const { content } = textSchema.parse(message);
      lastText += content;
      session.text(content);
    } else if (message.type === "tool_result") {
      lastText = "";
      await reportReplies();
    } else if (message.type === "error") {
      problem = problemSchema.parse(message).message;
    } else if (message.type === "result") {
      const { status, error, stats } = resultSchema.parse(message);
      await reportReplies();
      if (error) throw requestError(error.message, await child.diagnostics());
      if (stats) await reportTotal(session, stats);
      return conclude(session, lastText.trim(), status === "success" ? undefined : problem);
    }
  }

  const mayBeLoginFailure = !hasStarted && session.account.payer === "login";
  throw await (mayBeLoginFailure ? loginError(child) : child.failure());
}

/**
 * Reports the harness's total usage. Output is the total less the input, since its `output_tokens` leaves out thoughts.
 */
function reportTotal(session: Session, stats: z.infer<typeof statsSchema>): Promise<void> {
  return session.reconcile(Object.keys(stats.models)[0] ?? session.model, {
    inputTokens: stats.input_tokens,
    outputTokens: stats.total_tokens - stats.input_tokens,
    cachedInputTokens: stats.cached,
  });
}

/**
 * The task's result. `problem` is the harness's own complaint about the last reply, which it then leaves out of its
 * log.
 */
async function conclude(session: Session, text: string, problem: string | undefined): Promise<TaskResult> {
  const reason = await lastFinishReason(session);
  const finishReason = cutShortBy(reason);
  if (finishReason) return { text, finishReason };
  if (problem && reason === "none") throw modelError(title, { message: problem });
  if (problem) throw noAnswerError(title, problem);
  if (isNoAnswer(reason)) throw noAnswerError(title, `Its finish reason was ${reason}.`);
  return { ...(await session.answer()), text };
}

/** Only the harness's log has the HTTP status, and the wait that Google asks for. */
function requestError(message: string, log: string): ReinsError {
  const code = /\b(?:status|code)"?:? ?(\d{3})\b/.exec(log)?.[1];
  const wait = /^ +retryDelayMs: ([\d.]+)/m.exec(log)?.[1];
  return modelError(title, {
    message,
    status: code ? Number(code) : undefined,
    afterMs: wait ? Math.ceil(Number(wait)) : undefined,
  });
}

/** The error for an exit before the first message, which is when the harness checks a login. */
async function loginError(child: HarnessProcess): Promise<ReinsError> {
  const refusal = refusedLogin.exec(await child.diagnostics())?.[0];
  if (!refusal) return child.failure();
  return new ReinsError("MODEL_AUTH", `${title} could not start with its login: ${refusal}`, {
    hint: "Run `gemini` and sign in again, or set GEMINI_API_KEY.",
  });
}

function settings(
  { account, model, task: { reasoning, maxOutputTokens } }: Session,
  server: { url: string; headers: object },
): object {
  const keyType = account.env ? "gemini-api-key" : "vertex-ai";
  const customOverrides = reasoningOverrides(reasoning, model);
  if (maxOutputTokens) customOverrides.push(override("chat-base", { maxOutputTokens }));
  return {
    security: { auth: { selectedType: account.payer === "login" ? "oauth-personal" : keyType } },
    // The harness carries on if it cannot use the policy file. With no core tools, it then still has none of its own.
    tools: { core: [], truncateToolOutputThreshold: 0 },
    mcpServers: { reins: { httpUrl: server.url, headers: server.headers, timeout: 2 ** 31 - 1 } },
    privacy: { usageStatisticsEnabled: false },
    hooksConfig: { enabled: false },
    skills: { enabled: false },
    experimental: { enableAgents: false },
    // The engine owns retries and the turn limit.
    general: { enableAutoUpdate: false, sessionRetention: { enabled: false }, maxAttempts: 1 },
    model: { disableLoopDetection: true, skipNextSpeakerCheck: true },
    context: { includeDirectoryTree: false, memoryBoundaryMarkers: [] },
    advanced: { ignoreLocalEnv: true },
    modelConfigs: { customOverrides },
  };
}

function environment({ home, options: { provider } }: Session, instructions: string): Environment {
  const env: Environment = {
    GEMINI_CLI_HOME: home,
    GEMINI_SYSTEM_MD: instructions,
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    GEMINI_CLI_NO_RELAUNCH: "true",
  };
  if (provider?.baseUrl) env.GOOGLE_GEMINI_BASE_URL = provider.baseUrl.replace(/\/v1(beta)?\/?$/, "");
  const headers = Object.entries(provider?.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  if (headers.length > 0) env.GEMINI_CLI_CUSTOM_HEADERS = headers.join(",");
  return env;
}
