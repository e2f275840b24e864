import { startModelServer } from "@reins/testkit";
import { expect, onTestFinished, test } from "vitest";
import { manifest, prompt, startReceiver, testHost } from "../support/host.ts";

const globalDispatcher = Symbol.for("undici.globalDispatcher.1");

/** Stands in for five minutes of waiting: Node's own `fetch` gives up on every answer at its first check. */
async function exhaustNodesPatience() {
  await fetch("data:,");
  const patient = globalThis[globalDispatcher];
  globalThis[globalDispatcher] = new patient.constructor({ headersTimeout: 1, bodyTimeout: 1 });
  onTestFinished(() => {
    globalThis[globalDispatcher] = patient;
  });
}

test("a model and a webhook may take longer than Node's own fetch waits", async () => {
  await exhaustNodesPatience();
  const silent = await startReceiver(() => new Promise(() => {}));
  /** Settles once a request that began just now has been ended by Node's limit. */
  const outlastNode = () =>
    expect(fetch(silent.url)).rejects.toMatchObject({ cause: { code: "UND_ERR_HEADERS_TIMEOUT" } });
  const model = await startModelServer(() => outlastNode().then(() => "Worth the wait."));
  onTestFinished(model.close);
  const receiver = await startReceiver(() => outlastNode().then(() => ({ body: "Received." })));
  const { run } = await testHost(undefined, {
    providers: { slow: { type: "openai-compatible", baseUrl: model.url } },
    models: { default: "slow/test" },
    webhooks: receiver.webhooks,
    limits: { modelRetries: 0 },
  });

  const results = await Promise.all([
    run(manifest([prompt("ask", "Think.")])),
    run(manifest([{ id: "tell", type: "webhook", url: `${receiver.url}/hook` }])),
  ]);

  expect(results).toMatchObject([{ output: "Worth the wait." }, { output: "Received." }]);
});
