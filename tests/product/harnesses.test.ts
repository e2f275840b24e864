// A chat on real harnesses, whose model is scripted.
import { describe, expect, test, vi } from "vitest";
import { outline, product, support } from "../../packages/server/test/product.ts";
import { deadEnd, harnesses, hasHarnesses, modelServer } from "../runtimes/support.ts";

describe.runIf(hasHarnesses)("a chat on a harness", () => {
  test.each(["claude-code", "codex"])("%s says each thing once, across an approval", async (runtime) => {
    const server = await modelServer(({ tools, messages }) => {
      if (JSON.stringify(messages).includes("PAID")) return "Done.";
      return { text: "One moment.", calls: [{ name: tools.find((tool) => tool.endsWith("refund")), input: {} }] };
    });
    const { env } = await deadEnd();
    const { as } = await product({
      agents: { support: { ...support, tools: ["orders.*"], runtime: [runtime] } },
      canApprove: () => true,
      hostOptions: {
        actions: [{ name: "orders.refund", kind: "write", run: () => "PAID" }],
        providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
        runtimes: { [runtime]: { command: harnesses[runtime].command, provider: "scripted", env } },
      },
    });
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "Refund it." });
    expect(outline(chat.lastMessage)).toEqual(["One moment.", "tool-orders__refund approval-requested"]);
    await chat.addToolApprovalResponse({ id: chat.lastMessage.parts.at(-1).approval.id, approved: true });
    await vi.waitFor(() => expect(chat.lastMessage.metadata.status).toBe("completed"), 50_000);

    const whole = ["One moment.", "tool-orders__refund output-available", "Done."];
    expect([chat.lastMessage, (await as("ann").history()).at(-1)].map(outline)).toEqual([whole, whole]);
  });
});
