import * as fc from "fast-check";
import { expect, test } from "vitest";
import { trackReplies } from "../src/replies.ts";

const counts = (inputTokens, outputTokens) => ({ inputTokens, outputTokens, cacheReadTokens: 0, cacheWriteTokens: 0 });
const sum = (usages, key) => usages.reduce((total, usage) => total + usage[key], 0);

function tracker(promptLength = 400) {
  const recorded = [];
  return { recorded, replies: trackReplies(promptLength, (reply) => recorded.push(reply)) };
}

test("the replies of a finished turn add up to Cursor's total, and none is an estimate", async () => {
  const usage = fc.tuple(fc.integer({ min: 1, max: 9999 }), fc.nat(999)).map((pair) => counts(...pair));
  const turn = fc.array(fc.record({ usage, text: fc.string(), calls: fc.boolean() }));
  await fc.assert(
    fc.property(turn, usage, fc.nat(500), (earlier, last, unlisted) => {
      const { recorded, replies } = tracker();
      const all = [...earlier, { usage: last, text: "The answer.", calls: false }];
      for (const reply of all) {
        replies.text(reply.text);
        if (reply.calls) replies.called({});
        replies.completed(reply.usage);
      }
      const usages = all.map((reply) => reply.usage);
      const total = counts(sum(usages, "inputTokens") + unlisted, sum(usages, "outputTokens") + unlisted);

      expect(replies.turnEnded(total)).toBe("The answer.");
      replies.interrupted();

      const reported = recorded.map((reply) => reply.usage);
      expect(recorded.map(({ text }) => text)).toEqual(all.map(({ text }) => text));
      expect(sum(reported, "inputTokens")).toBe(total.inputTokens);
      expect(sum(reported, "outputTokens")).toBe(total.outputTokens);
      expect(reported.some(({ estimated }) => estimated)).toBe(false);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a reply that stops at a call is estimated from the one before it and its results", () => {
  const { recorded, replies } = tracker();
  replies.called({});
  replies.returned("x".repeat(400));
  replies.completed(counts(5000, 50));
  replies.text("Paying");
  replies.called({});

  replies.interrupted();

  expect(recorded[1]).toEqual({ text: "Paying", usage: { inputTokens: 5150, outputTokens: 2, estimated: true } });
});

test("text that broke off is not recorded", () => {
  const { recorded, replies } = tracker();
  replies.text("The answ");

  replies.interrupted();

  expect(recorded).toEqual([]);
});

test.each([
  ["the turn's total", counts(700, 70), { inputTokens: 700, outputTokens: 70, estimated: undefined }],
  ["an estimate", undefined, { inputTokens: 100, outputTokens: 4, estimated: true }],
  ["an estimate, not zeros", counts(0, 0), { inputTokens: 100, outputTokens: 4, estimated: true }],
])("with no usage for each reply, the text after the last call has %s", (_name, total, expected) => {
  const { recorded, replies } = tracker();
  replies.text("Looking.");
  replies.called({});
  replies.text("Found.");

  expect(replies.turnEnded(total)).toBe("Found.");

  const [{ inputTokens, outputTokens, estimated }] = recorded.map(({ usage }) => usage);
  expect({ inputTokens, outputTokens, estimated }).toEqual(expected);
});
