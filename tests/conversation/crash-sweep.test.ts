import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createHost } from "@reins/host";
import { memoryStore } from "@reins/store-memory";
import { crashSweep, scriptedModel } from "@reins/testkit";
import { expect, test } from "vitest";
import { project } from "../support/cli.ts";
import { fullAuto, testHost } from "../support/host.ts";
import { callsWork, helper, linesOf, work } from "./support.ts";

test("a steered follow-up reads each message once and in order, after a crash at any commit", async () => {
  const { host: first } = await testHost(["Hi."], { actions: [work()] });
  await (await first.runExpert(helper, "Hello.", { runId: "first" })).result();
  const file = join(project(), "first.jsonl");
  await writeFile(file, first.export("first"));

  let output: unknown;
  const report = await crashSweep({
    store: memoryStore,
    async host(store) {
      const send = (text: string) => host.send("sweep", text, { id: text });
      const model = scriptedModel(async ({ prompt, messages }) => {
        if (prompt === "Work.") return callsWork;
        if (prompt === "During the call.") return send("During the answer.").then(() => "Nearly.");
        // If a crash loses that answer, the message is already there when the model is asked again.
        const lines = linesOf(messages).filter((line) => line !== "assistant: Nearly.");
        output = lines;
        return lines.join("\n");
      });
      const action = { ...work(() => send("During the call.")), recovery: "idempotent" } as const;
      const host = await createHost({ store, policy: fullAuto, models: { default: model }, actions: [action] });
      return host;
    },
    async start(host, runId) {
      await host.import(file);
      return host.runExpert(helper, "Work.", { runId, continue: "first" });
    },
  });

  expect(report.crashes).toBeGreaterThan(8);
  expect(output).toEqual([
    "user: Hello.",
    "assistant: Hi.",
    "user: Work.",
    "assistant: work()",
    "tool: worked",
    "user: During the call.",
    "user: During the answer.",
  ]);
});
