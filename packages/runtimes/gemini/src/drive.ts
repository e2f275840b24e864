import { ReinsError, type TaskResult } from "@reins/core";
import { type Environment, modelError, type Session, serveBridge, toolBridge, transcriptOf } from "@reins/harness-kit";
import { z } from "zod";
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
const resultSchema = z.object({ status: z.string(), error: problemSchema.optional() });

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
  // A zero-width space keeps the harness from filling in its own placeholders.
  const literal = instructions.replace(/\$(?=\{(AvailableTools|AgentSkills|SubAgents|\w+_ToolName)\})/g, "$\u200b");
  const child = session.start(args, environment(session, await session.write("system.md", literal)));
  child.end(input);

  let problem = "The reply was not usable.";
  for await (const message of child.messages()) {
    if (message.type === "init" && !connected) {
      // It would carry on without tools, and report success.
      throw new ReinsError("HARNESS_FAILED", `${title} did not connect to the host's tools.`, {
        hint: "Check that nothing blocks connections to 127.0.0.1.",
        retry: {},
      });
    }
    if (message.type === "message" && message.role === "assistant") session.text(textSchema.parse(message).content);
    else if (message.type === "tool_result") await reportReplies();
    else if (message.type === "error") problem = problemSchema.parse(message).message;
    else if (message.type === "result") {
      const { status, error } = resultSchema.parse(message);
      await reportReplies();
      if (status === "success") return session.answer();
      // Only its log has the HTTP status, and the wait that Google asks for.
      const log = await child.diagnostics();
      const code = /\b(?:status|code)"?:? ?(\d{3})\b/.exec(log)?.[1];
      const wait = /^ +retryDelayMs: ([\d.]+)/m.exec(log)?.[1];
      throw modelError(title, {
        message: error?.message ?? problem,
        status: code ? Number(code) : undefined,
        afterMs: wait ? Math.ceil(Number(wait)) : undefined,
      });
    }
  }
  throw await child.failure();
}

function settings(
  { account, model, task: { reasoning, maxOutputTokens } }: Session,
  server: { url: string; headers: object },
): object {
  const keyType = account.env ? "gemini-api-key" : "vertex-ai";
  return {
    security: { auth: { selectedType: account.payer === "login" ? "oauth-personal" : keyType } },
    // The policy alone fails open; with no core tools, a policy that is ignored leaves none.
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
    modelConfigs: {
      customOverrides: [
        ...reasoningOverrides(reasoning, model),
        ...(maxOutputTokens ? [override("chat-base", { maxOutputTokens })] : []),
      ],
    },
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
