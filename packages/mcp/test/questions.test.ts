import { setImmediate as nextTurn } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createQuestions } from "../src/questions.ts";

test("however calls overlap, each ends, and a question reaches only the call that asked it", async () => {
  const call = fc.record({ before: fc.nat(4), asks: fc.nat(2), thinks: fc.nat(4) });
  const turns = async (count) => {
    for (let turn = 0; turn < count; turn++) await nextTurn();
  };
  let answered = 0;
  const property = fc.asyncProperty(fc.array(call, { minLength: 1, maxLength: 5 }), async (plans) => {
    const questions = createQuestions();
    const { signal } = new AbortController();
    const ended = plans.map(async ({ before, asks, thinks }, index) => {
      const ask = () => turns(thinks).then(() => ({ index }));
      await turns(before);
      const leave = questions.enter({ signal, ask });
      await turns(thinks);
      for (let asked = 0; asked < asks; asked++) {
        const withdrawn = new AbortController().signal;
        const answer = await questions.answer({ message: "", schema: {} }, withdrawn).catch(() => undefined);
        if (answer || plans.length === 1) expect(answer.content).toEqual({ index });
        if (answer) answered++;
      }
      leave();
    });
    await Promise.all(ended);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
  expect(answered).toBeGreaterThan(300);
});

test("a question that is too long to read reaches nobody, and is warned of", async () => {
  const questions = createQuestions();
  const { signal } = new AbortController();
  const caller = { signal, ask: vi.fn(), warn: vi.fn() };
  questions.enter(caller);
  await expect(questions.answer({ message: "x".repeat(100_000), schema: {} }, signal)).rejects.toThrow("not answered");
  expect(caller.ask).not.toHaveBeenCalled();
  expect(caller.warn).toHaveBeenCalledWith(expect.stringContaining("over 100000 characters"));
});
