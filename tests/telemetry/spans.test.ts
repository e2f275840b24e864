import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";
import { ReinsError, textMessage } from "@reins/core";
import { openTelemetry, runIds } from "@reins/otel";
import { memoryStore } from "@reins/store-memory";
import { expect, test, vi } from "vitest";
import { action, calling } from "../replay/support.ts";
import { echo, manifest, prompt, testHost } from "../support/host.ts";

class Reader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

/** Each call stands for another process: a provider of its own, sending to the same place. */
function traced(exporter, { ids = runIds(), ...options } = {}) {
  const spanProcessors = [new SimpleSpanProcessor({ exporter })];
  const tracerProvider = new TracerProvider({ idGenerator: ids || undefined, spanProcessors });
  return openTelemetry({ tracerProvider, ids: ids || undefined, ...options });
}

/** Each span as the names from its root down, sorted. A parent that was not exported shows as `?`. */
function lineages(exporter) {
  const spans = exporter.getFinishedSpans();
  const byId = new Map(spans.map((span) => [span.spanContext().spanId, span]));
  expect(byId.size).toBe(spans.length);
  const lineage = (span) =>
    span?.parentSpanContext
      ? `${lineage(byId.get(span.parentSpanContext.spanId))} > ${span.name}`
      : (span?.name ?? "?");
  return spans.map(lineage).sort();
}

const named = (exporter, name) => exporter.getFinishedSpans().filter((span) => span.name === name);
const traceIds = (exporter) => new Set(exporter.getFinishedSpans().map((span) => span.spanContext().traceId));

const experts = [
  { key: "lead", instruction: "PRIVATE lead", tools: ["orders.refund"], delegates: ["clerk"] },
  { key: "clerk", instruction: "PRIVATE clerk", tools: ["orders.refund"] },
];
const actions = [action("orders.refund", () => "PRIVATE result", { kind: "write", irreversible: true })];
const delegating = ({ tools, turn }) => {
  if (turn > 1) return "PRIVATE answer";
  return tools.includes("delegate__clerk")
    ? calling("delegate__clerk", { query: "PRIVATE query" })
    : calling("orders__refund", { id: "PRIVATE id" });
};
const refund = manifest([prompt("ask", "PRIVATE prompt", { expert: "lead" })], { name: "refund" });

async function acrossTwoHosts(options) {
  const exporter = new InMemorySpanExporter();
  const store = memoryStore();
  const first = await testHost(delegating, { store, experts, actions, telemetry: traced(exporter, options) });
  const { runId, approvals } = await first.run(refund);
  const second = await testHost(delegating, { store, experts, actions, telemetry: traced(exporter, options) });
  await second.host.approve(approvals[0].id, { by: "ada", note: "PRIVATE note" });
  expect((await second.resume(runId)).status).toBe("completed");
  await second.host.close();
  return exporter;
}

const everything = (exporter) =>
  JSON.stringify(
    exporter.getFinishedSpans().map(({ name, attributes, events, status }) => [name, attributes, events, status]),
  );

test("a delegate's call that waits for approval is one trace over two hosts, with no content in it", async () => {
  const exporter = await acrossTwoHosts();
  const lead = "step ask > invoke_agent lead";
  const clerk = `${lead} > execute_tool delegate__clerk > invoke_agent clerk`;
  const attempt = ["step ask", lead, `${lead} > chat model`, `${lead} > execute_tool delegate__clerk`, clerk];
  attempt.push(`${clerk} > chat model`, `${clerk} > execute_tool orders__refund`);
  const under = (run) => [run, ...attempt.map((rest) => `${run} > ${rest}`)];
  expect(lineages(exporter)).toEqual(
    [...under("invoke_workflow refund"), ...under("invoke_workflow refund > invoke_workflow refund")].sort(),
  );
  expect(traceIds(exporter).size).toBe(1);
  expect(named(exporter, "execute_tool orders__refund")).toMatchObject([
    {
      attributes: { "reins.outcome": "suspended", "gen_ai.tool.name": "orders__refund" },
      events: [{ name: "authority.decided", attributes: { "reins.decision": "ask" } }, { name: "approval.requested" }],
    },
    { attributes: { "reins.outcome": "completed" }, events: [{ attributes: { "reins.approval.by": "ada" } }] },
  ]);
  expect(everything(exporter)).not.toContain("PRIVATE");
});

test("content is there when it is asked for", async () => {
  const text = everything(await acrossTwoHosts({ captureContent: true }));
  for (const part of ["lead", "prompt", "query", "id", "result", "answer"]) expect(text).toContain(`PRIVATE ${part}`);
});

test("without derived ids each attempt is a whole trace of its own", async () => {
  const exporter = await acrossTwoHosts({ ids: false });
  expect(traceIds(exporter).size).toBe(2);
  expect(lineages(exporter).filter((line) => line.includes("?"))).toEqual([]);
});

test("steps and passes that overlap each keep their own calls, and are measured", async () => {
  const exporter = new InMemorySpanExporter();
  const reader = new Reader();
  const script = ({ prompt }) => ({
    text: "ok",
    delayMs: 30 - Number(prompt) * 10,
    usage: { inputTokens: Number(prompt) + 1, outputTokens: 2 },
  });
  const telemetry = traced(exporter, { meterProvider: new MeterProvider({ readers: [reader] }) });
  const { run } = await testHost(script, { telemetry });
  const loop = {
    id: "each",
    type: "loop",
    loop: { maxIterations: 2, concurrency: 2 },
    steps: [prompt("in", "{{ item }}")],
  };
  await run(manifest([loop, prompt("beside", "2")], { name: "fan" }));

  const parentOf = (span) =>
    exporter.getFinishedSpans().find((other) => other.spanContext().spanId === span.parentSpanContext.spanId);
  const owners = named(exporter, "chat model").map((span) => [
    span.attributes["gen_ai.usage.input_tokens"],
    parentOf(parentOf(span)).attributes["reins.path"],
  ]);
  expect(owners.sort()).toEqual([
    [1, "each[0]/in"],
    [2, "each[1]/in"],
    [3, "beside"],
  ]);
  expect(lineages(exporter)).toContain("invoke_workflow fan > step each > step in");

  const { metrics } = (await reader.collect()).resourceMetrics.scopeMetrics[0];
  const points = Object.fromEntries(metrics.map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints]));
  expect(points).toMatchObject({
    "gen_ai.client.inference.usage.input_tokens": [{ value: 6, attributes: { "gen_ai.provider.name": "scripted" } }],
    "gen_ai.client.inference.operation.output_tokens": [{ value: { count: 3, sum: 6 } }],
    "gen_ai.client.inference.duration": [{ value: { count: 3 } }],
  });
});

test("a failure marks its call, task, step and run, by code alone", async () => {
  const exporter = new InMemorySpanExporter();
  const { run } = await testHost([{ status: 400, text: "PRIVATE refusal" }], { telemetry: traced(exporter) });
  const { error } = await run(manifest([prompt("ask", "Ask")]));
  expect(exporter.getFinishedSpans().map(({ status, attributes }) => [status.code, attributes["error.type"]])).toEqual(
    Array(4).fill([2, error.code]),
  );
  expect(everything(exporter)).not.toContain("PRIVATE");
});

test("a harness's replies and calls are under its task", async () => {
  const exporter = new InMemorySpanExporter();
  const robot = {
    durability: "continued",
    async run(_task, context) {
      await context.replied({ model: "r2", text: "", usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 } });
      await context.callTool({ id: "c1", name: "orders__get", input: {} });
      return { text: "Done.", finishReason: "stop" };
    },
  };
  const options = { runtimes: { "acme/robot": robot }, actions: [action("orders.get", () => 1)] };
  const { run } = await testHost(echo, { ...options, telemetry: traced(exporter) });
  await run(manifest([prompt("ask", "Ask", { runtime: "acme/robot", tools: ["orders.get"] })], { name: "w" }));
  const task = "invoke_workflow w > step ask > invoke_agent ask";
  expect(lineages(exporter).slice(2)).toEqual([task, `${task} > chat r2`, `${task} > execute_tool orders__get`]);
});

test("cancelling a suspended run ends its trace", async () => {
  const exporter = new InMemorySpanExporter();
  const { host, run } = await testHost(echo, { telemetry: traced(exporter) });
  await host.cancel((await run(manifest([{ id: "gate", type: "approval", prompt: "Go?" }], { name: "w" }))).runId);
  await host.close();
  expect(named(exporter, "invoke_workflow w").map(({ attributes }) => attributes["reins.outcome"])).toEqual([
    "suspended",
    "cancelled",
  ]);
  expect(lineages(exporter)).toContain("invoke_workflow w > invoke_workflow w");
});

test("telemetry that throws and never closes fails no run, and holds up no host", async () => {
  const close = vi.fn(async () => {}).mockReturnValueOnce(new Promise(() => {}));
  const broken = () => {
    throw new Error("Broken.");
  };
  const { host, run } = await testHost(echo, { telemetry: { observe: broken, close } });
  expect((await run(manifest([prompt("a", "A")]))).status).toBe("completed");
  await host.close();
}, 30_000);

test("usage that is estimated, unpriced or missing is marked on spans and metrics", async () => {
  const exporter = new InMemorySpanExporter();
  const reader = new Reader();
  const usage = { inputTokens: 10, outputTokens: 1, totalTokens: 11 };
  const usages = [undefined, { ...usage, cacheWriteTokens: 4, costUsd: 1, estimated: true }, usage];
  const model = {
    id: "acme/model",
    async call() {
      const next = usages.shift();
      if (!next) throw new ReinsError("MODEL_STALLED", "Silence.", { retry: { afterMs: 0 } });
      return { message: textMessage("assistant", "ok"), finishReason: "stop", usage: next };
    },
  };
  const telemetry = traced(exporter, { meterProvider: new MeterProvider({ readers: [reader] }) });
  const { run } = await testHost(echo, { telemetry, models: { default: model } });
  await run(manifest([prompt("a", "x"), prompt("b", "y", { after: ["a"] })], { name: "marks" }));

  const [first] = named(exporter, "chat model");
  expect(first.attributes).toMatchObject({ "reins.usage.estimated": true, "gen_ai.usage.cache_write.input_tokens": 4 });
  expect(first.events.map(({ name }) => name)).toEqual(["model.unreported", "model.retrying"]);
  expect(named(exporter, "invoke_workflow marks")[0].attributes).toMatchObject({
    "reins.usage.estimated": true,
    "reins.usage.unpriced_calls": 1,
    "reins.usage.unreported_calls": 1,
  });
  const { metrics } = (await reader.collect()).resourceMetrics.scopeMetrics[0];
  const inputs = metrics.find(({ descriptor }) => descriptor.name === "gen_ai.client.inference.usage.input_tokens");
  expect(inputs.dataPoints.map(({ attributes }) => attributes["reins.usage.estimated"])).toEqual([true, undefined]);
});
