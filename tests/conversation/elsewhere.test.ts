// Sending, moving and continuing, away from the usual store, process and runtimes. Every model is scripted.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createHost } from "@reins/host";
import { expect, onTestFinished, test } from "vitest";
import { modelServer } from "../cli/fixtures.ts";
import { hasNamespaces } from "../runtimes/cursor/namespace.ts";
import { answer, cursorProject } from "../runtimes/cursor/support.ts";
import { command, ofType, project, reins, start } from "../support/cli.ts";
import { fullAuto } from "../support/host.ts";
import { hasPostgres, needs, startPostgres } from "../support/services.ts";
import { hasTemporal, startTemporal, startWorker } from "../support/temporal.ts";

const payer = { key: "payer", instruction: "Pay.", tools: ["pay"] };
const pay = { calls: [{ name: "pay", input: {} }] };
const actions = `import { appendFileSync } from "node:fs";
export default [{
  name: "pay",
  description: "Pays.",
  kind: "write",
  run: () => appendFileSync(new URL("paid.txt", import.meta.url), "paid\\n"),
}];`;

/** The first model pays and then meets a long limit. The second pays too, unless it is shown that this is done. */
async function twoModels(reply, { fallback = undefined, ...config } = {}) {
  const limited = { status: 429, headers: { "retry-after": "7200" } };
  const first = await modelServer(({ results }) => (results.length === 0 ? pay : limited));
  const second = await modelServer((request) => (request.results.length === 0 ? pay : reply(request)));
  const provider = ({ url }) => ({ type: "openai-compatible", baseUrl: url });
  const cwd = project({
    "actions.mjs": actions,
    "payer.json": payer,
    "reins.config.yaml": {
      policy: fullAuto,
      actions: "./actions.mjs",
      snapshots: false,
      providers: { first: provider(first), second: provider(second) },
      models: { default: { id: "first/model", fallback }, spare: "second/model" },
      ...config,
    },
  });
  return { cwd, first, second, paid: () => readFileSync(join(cwd, "paid.txt"), "utf8") };
}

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

test.runIf(needs("Postgres", hasPostgres) && needs("Temporal", hasTemporal))(
  "on Postgres and a Temporal worker, a run is sent a message, moved and continued",
  { timeout: 120_000 },
  async () => {
    const [postgres, temporal] = await Promise.all([startPostgres(), startTemporal()]);
    onTestFinished(async () => void (await Promise.all([postgres.stop(), temporal.stop()])));
    const shared = { store: postgres.url, compute: { type: "temporal", address: temporal.address, taskQueue: "talk" } };
    const { cwd, second, paid } = await twoModels(({ prompt }) => `Heard: ${prompt}`, shared);
    const worker = startWorker(command, cwd);
    onTestFinished(() => worker.kill());
    const host = await createHost(shared);
    onTestFinished(() => host.close());
    await worker.ready;

    const { runId, reason } = await (await host.runExpert(payer, "Pay.")).result();
    expect(reason).toBe("rate-limit");
    await host.send(runId, "In euros.");
    const moved = await (await host.resume(runId, { model: "spare" })).result();
    const followUp = await (await host.runExpert(payer, "Thanks.", { continue: runId, model: "spare" })).result();

    expect([moved.output, followUp.output]).toEqual(["Heard: In euros.", "Heard: Thanks."]);
    expect(JSON.stringify(second.requests.at(-1).body)).toMatch(/Pay\..*In euros\..*Thanks\./);
    expect(paid()).toBe("paid\n");
    expect((await host.conversation(runId)).latest).toBe(followUp.runId);
  },
);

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
