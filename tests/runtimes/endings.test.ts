import { describe, expect, test } from "vitest";
import { manifest, ofType, prompt, testHost } from "../support/host.ts";
import { anthropicReply, billed, googleReply, openAiReply, said, streaming } from "./streams.ts";
import { engine, hasHarnesses, task } from "./support.ts";

async function outcomeOf(name, ...replies) {
  const { runtime } = await streaming(name, ...replies);
  const { context, seen } = engine();
  const outcome = await runtime.run(task(), context).catch((error) => error);
  return { outcome, replies: seen.log.filter((entry) => entry.usage) };
}

async function runOn(name, ...replies) {
  const { runtime, requests } = await streaming(name, ...replies);
  const { run } = await testHost(undefined, { runtimes: { [name]: runtime } });
  return { ...(await run(manifest([prompt("ask", "Which colour?")]), { runtime: name })), requests };
}

const refusal = { type: "message", role: "assistant", content: [{ type: "refusal", refusal: "No." }] };
const geminiCall = googleReply({ functionCall: { name: "mcp_reins_lookup", args: {} } }, "STOP");

describe.runIf(hasHarnesses)("how a reply ends", () => {
  test.each([
    ["claude-code", anthropicReply("Teal", "end_turn"), "Teal", 30],
    ["codex", openAiReply([said("Red, perhaps.", "commentary"), said("Teal", "final_answer")]), "Teal", 30],
    ["gemini", googleReply("<!-- kept -->👩\u200d🚀", "STOP"), "<!-- kept -->👩\u200d🚀", undefined],
  ])("%s gives the final answer alone, and the usage that is billed", async (name, reply, text, cacheWriteTokens) => {
    const { outcome, replies } = await outcomeOf(name, reply);

    expect(outcome).toEqual({ text, finishReason: "stop" });
    expect(replies.map(({ usage }) => usage)).toEqual([{ ...billed, reasoningTokens: 10, cacheWriteTokens }]);
  });

  test("Claude Code says which cache writes are kept for an hour, since they cost more", async () => {
    const reply = anthropicReply("Teal", "end_turn");
    reply[0].message.usage.cache_creation = { ephemeral_5m_input_tokens: 5, ephemeral_1h_input_tokens: 25 };
    const { replies } = await outcomeOf("claude-code", reply);

    expect(replies).toMatchObject([{ usage: { cacheWriteTokens: 30, longCacheWriteTokens: 25 } }]);
  });

  test("Codex's commentary stays beside its call", async () => {
    const call = { type: "function_call", call_id: "c", name: "lookup", arguments: "{}" };
    const { replies } = await outcomeOf(
      "codex",
      openAiReply([said("Looking.", "commentary"), call]),
      openAiReply([said("Teal", "final_answer")]),
    );

    expect(replies.map(({ text }) => text)).toEqual(["Looking.", "Teal"]);
  });

  test.each([
    ["claude-code", "a full window", "length", anthropicReply("Half", "model_context_window_exceeded")],
    ["claude-code", "a refusal", "content-filter", anthropicReply("Half", "refusal")],
    ["codex", "the token limit", "length", openAiReply([said("Half")], "max_output_tokens")],
    ["gemini", "MAX_TOKENS", "length", googleReply("Half", "MAX_TOKENS")],
    ["gemini", "SAFETY", "content-filter", googleReply("Half", "SAFETY")],
    ["gemini", "PROHIBITED_CONTENT with no text", "content-filter", googleReply("", "PROHIBITED_CONTENT")],
  ])("%s reports %s as %s, and counts it", async (name, _ending, finishReason, reply) => {
    const { outcome, replies } = await outcomeOf(name, reply);

    expect(outcome).toMatchObject({ finishReason });
    expect(replies).toMatchObject([{ usage: billed }]);
  });

  test.each([
    ["claude-code", "pause_turn", [anthropicReply("Half", "pause_turn")]],
    ["claude-code", "no stop reason", [anthropicReply("Half", null)]],
    ["codex", "commentary alone", [openAiReply([said("I will look.", "commentary")])]],
    ["codex", "a refusal", [openAiReply([refusal])]],
    ["codex", "an unknown reason", [openAiReply([said("Half")], "other")]],
    ["gemini", "MALFORMED_FUNCTION_CALL", [googleReply("Half", "MALFORMED_FUNCTION_CALL")]],
    ["gemini", "UNEXPECTED_TOOL_CALL", [googleReply("", "UNEXPECTED_TOOL_CALL")]],
    ["gemini", "OTHER", [googleReply("Half", "OTHER")]],
    ["gemini", "an empty reply", [googleReply("", "STOP")]],
    ["gemini", "MISSING_THOUGHT_SIGNATURE after a call", [geminiCall, googleReply("", "MISSING_THOUGHT_SIGNATURE")]],
  ])("%s takes %s for no answer, counts it, and keeps it out of the transcript", async (name, _ending, sent) => {
    const { outcome, replies } = await outcomeOf(name, ...sent);

    expect(outcome).toMatchObject({ code: "MODEL_NO_ANSWER", retry: {} });
    expect(replies).toMatchObject(sent.map(() => ({ text: "", usage: billed })));
  });

  test("Claude Code gives up on a call that never comes, after tries of its own", async () => {
    const { outcome, replies } = await outcomeOf("claude-code", anthropicReply("Half", "tool_use"));

    expect(outcome).toMatchObject({ code: "MODEL_NO_ANSWER" });
    expect(replies.map(({ text }) => text)).toEqual(["", "", ""]);
  });

  test("Codex has no usage for a filtered reply, so that is marked", async () => {
    expect(await outcomeOf("codex", openAiReply([said("Half")], "content_filter"))).toMatchObject({
      outcome: { finishReason: "content-filter" },
      replies: [{ usage: { estimated: true } }],
    });
  });

  test("a non-answer is asked again, and three end the run", async () => {
    const commentary = openAiReply([said("I will look.", "commentary")]);

    expect(await runOn("codex", commentary, openAiReply([said("Teal")]))).toMatchObject({ output: "Teal" });
    const { error, usage, requests } = await runOn("codex", commentary);

    expect(error.code).toBe("MODEL_NO_ANSWER");
    expect(requests).toHaveLength(3);
    expect(usage.totalTokens).toBe(450);
  });

  test("an empty answer that ends well gets a warning", async () => {
    const { events } = await runOn("claude-code", anthropicReply("", "end_turn"));

    expect(ofType(events, "notice")).toContainEqual(
      expect.objectContaining({ level: "warning", message: expect.stringContaining("empty") }),
    );
  });
});
