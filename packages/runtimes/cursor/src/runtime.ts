import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { InteractionUpdate, SDKCustomTool, TokenUsage } from "@cursor/sdk";
import { type ContinuedRuntime, messageOf, ReinsError, type RuntimeOptions, type TaskResult } from "@reins/core";
import {
  historyAsText,
  modelError,
  openScratch,
  type Relay,
  resultContent,
  sanitize,
  textIn,
  transcriptOf,
  withRelay,
  withWorkspaceNote,
} from "@reins/harness-kit";
import { accountOf, check } from "./check.ts";
import { selectModel, wantedModel } from "./model.ts";
import type { Sdk, SdkSource } from "./sdk.ts";

interface Setup {
  sdk: Sdk;
  options: RuntimeOptions;
  apiKey: string;
  folder: string;
}

export function cursorRuntime(options: RuntimeOptions, source: SdkSource): ContinuedRuntime {
  return {
    durability: "continued",
    check: () => check(options, source),
    modelOf: (task) => wantedModel(task, options),
    compilePolicy: async (policy, read) => (await import("./compile.ts")).compilePolicy(policy, read),
    async run(task, context) {
      const obstacle = (await check(options, source)).problems.find(({ severity }) => severity === "error");
      if (obstacle) throw new ReinsError("RUNTIME_UNAVAILABLE", obstacle.message, { hint: obstacle.hint });
      const apiKey = (await accountOf(options))?.apiKey ?? "";
      const sdk = await source.load();
      const scratch = await openScratch();
      const setup: Setup = { sdk, options, apiKey, folder: scratch.path };
      try {
        return await withRelay(task, context, (relay) =>
          drive(relay, setup).catch((error: unknown) => {
            throw sanitize(failure(error), [apiKey]);
          }),
        );
      } finally {
        await scratch.close();
      }
    },
  };
}

async function drive(relay: Relay, { sdk, options, apiKey, folder }: Setup): Promise<TaskResult> {
  const { task } = relay;
  /** Also for what finishes starting after the task is over. */
  function whenOver(end: () => unknown): void {
    const quietly = (): void =>
      void Promise.resolve()
        .then(end)
        .catch(() => {});
    if (relay.signal.aborted) quietly();
    relay.signal.throwIfAborted();
    relay.signal.addEventListener("abort", quietly, { once: true });
  }

  const { instructions, history, prompt } = transcriptOf(task);
  const model = selectModel(await sdk.Cursor.models.list({ apiKey }), options, relay);
  if (task.maxOutputTokens) relay.notice("warning", "Cursor has no setting for maxOutputTokens, so it is not applied.");
  const cwd = join(folder, "empty");
  await mkdir(cwd);
  const agent = await sdk.Agent.create({
    apiKey,
    model,
    // Custom tools are reached through `mcp`. With no setting sources there is no other server, hook or rule.
    tools: task.tools.length > 0 ? ["mcp"] : [],
    local: {
      cwd,
      settingSources: [],
      store: new sdk.JsonlLocalAgentStore(join(folder, "store")),
      enableAgentRetries: false,
      customTools: customTools(relay),
    },
  });
  whenOver(() => agent.close());

  let replies = 0;
  function replied(usage: Partial<TokenUsage> = {}, text?: string): void {
    const { inputTokens = 0, outputTokens = 0, cacheReadTokens: cachedInputTokens, reasoningTokens } = usage;
    relay.replied(model.id, { inputTokens, outputTokens, cachedInputTokens, reasoningTokens }, text);
    replies++;
  }
  function follow({ update }: { update: InteractionUpdate }): void {
    if (update.type === "text-delta") relay.text(update.text);
    if (update.type === "model-call-completed") replied(update.usage);
  }
  // The instructions go in the message, since `systemPrompt` fails unless it is enabled for the account.
  const parts = [
    `<instructions>\n${withWorkspaceNote(instructions, task)}\n</instructions>`,
    historyAsText(history),
    textIn(prompt),
  ];
  const images = prompt.flatMap((part) => (part.type === "image" ? { data: part.data, mimeType: part.mimeType } : []));
  const run = await agent.send({ text: parts.filter(Boolean).join("\n\n"), images }, { onDelta: follow });
  whenOver(() => run.status === "running" && run.cancel());

  const { status, result, error, usage } = await run.wait();
  if (status !== "finished") throw modelError("Cursor", { message: error?.message ?? `The run was ${status}.` });
  // The run's total stands in only if no model call reported its own usage.
  if (replies === 0) replied(usage, result);
  return relay.answer();
}

function customTools({ task, call }: Relay): Record<string, SDKCustomTool> {
  return Object.fromEntries(
    task.tools.map(({ name, description, inputSchema }): [string, SDKCustomTool] => [
      name,
      {
        description,
        inputSchema,
        execute: async (input, { toolCallId }) => resultContent(await call(name, input, toolCallId)),
      },
    ]),
  );
}

function failure(error: unknown): ReinsError {
  if (ReinsError.is(error)) return error;
  const { name, status, isRetryable, retryAfterMs }: Record<string, unknown> = Object(error);
  const implied = { AuthenticationError: 401, RateLimitError: 429 }[String(name)] ?? (isRetryable ? undefined : 400);
  return modelError("Cursor", {
    message: messageOf(error),
    status: typeof status === "number" ? status : implied,
    afterMs: typeof retryAfterMs === "number" ? retryAfterMs : undefined,
  });
}
