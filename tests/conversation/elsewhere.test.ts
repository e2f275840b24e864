// Sending, moving and continuing, across a kill and on Cursor. Every model is scripted.
import { expect, test } from "vitest";
import { hasNamespaces } from "../runtimes/cursor/namespace.ts";
import { answer, cursorProject } from "../runtimes/cursor/support.ts";
import { ofType, reins, start } from "../support/cli.ts";
import { twoModels } from "./two-models.ts";

test("a run that is killed just after a fallback goes on there, and reads what was sent meanwhile", async () => {
  const reached = Promise.withResolvers<void>();
  const reply = ({ prompt }) => {
    reached.resolve();
    return prompt === "In euros." ? "Paid in euros." : { text: "Too late.", delayMs: 600_000 };
  };
  const { cwd, first, paid } = await twoModels(reply, { fallback: ["spare"] });
  const doomed = start(["run", "payer.json", "Pay.", "--run-id", "case"], { cwd });
  await reached.promise;
  doomed.child.kill("SIGKILL");
  await doomed.result;

  expect(await reins(["send", "case", "In euros."], { cwd })).toMatchObject({ code: 0 });
  const { events } = await reins(["resume", "case", "--json"], { cwd });

  expect(events.at(-1)).toMatchObject({ type: "run.completed", output: "Paid in euros." });
  expect(paid()).toBe("paid\n");
  expect(first.requests).toHaveLength(2);
  expect(await reins(["replay", "case"], { cwd })).toMatchObject({ code: 0 });
});

test.runIf(hasNamespaces)("Cursor reads a message that is sent during a turn, and has it in a follow-up", async () => {
  const reached = Promise.withResolvers<void>();
  const sent = Promise.withResolvers<void>();
  const { cli, run } = await cursorProject(
    async (turn) => {
      if (/the-notes.*Be brief\..*Brief\..*And now\?/s.test(turn.text)) return answer(turn, "All of it.");
      if (/the-notes.*Be brief\./s.test(turn.text)) return answer(turn, "Brief.");
      reached.resolve();
      await sent.promise;
      await turn.call("read", { path: "notes.txt" });
      answer(turn, "At length.");
    },
    { files: { "reader.json": { key: "reader", instruction: "Read.", tools: ["read"], runtime: ["cursor"] } } },
  );
  const running = run();
  await reached.promise;
  await cli("send", "case", "Be brief.");
  sent.resolve();

  const { events } = await running;
  expect(events.at(-1)).toMatchObject({ type: "run.completed", output: "Brief." });
  expect(ofType(events, "tool.completed")).toHaveLength(1);
  expect(await cli("run", "reader.json", "And now?", "--continue", "case")).toMatchObject({ stdout: "All of it.\n" });
});
