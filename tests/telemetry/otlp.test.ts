import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { manifest, prompt, setUp, stallsOnce } from "../cli/fixtures.ts";
import { calling } from "../replay/support.ts";
import { reins, start } from "../support/cli.ts";

/** An OTLP receiver on loopback. A `silent` one takes requests and never answers. */
async function startCollector({ silent = false } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await Array.fromAsync(request).catch(() => []));
    requests.push({ url: request.url, headers: request.headers, body });
    if (!silent) response.end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  const endpoint = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}` };
  const spans = () =>
    requests
      .filter(({ url, body }) => url === "/v1/traces" && body.length > 0)
      .flatMap(({ body }) => JSON.parse(body).resourceSpans)
      .flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans));
  return { requests, spans, close, endpoint, env: { ...endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" } };
}

function expectOneTrace(spans) {
  const ids = new Set(spans.map(({ spanId }) => spanId));
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
  expect(spans.filter(({ parentSpanId }) => !ids.has(parentSpanId)).map(({ name }) => name)).toEqual([
    "invoke_workflow test",
  ]);
}

const outcomeOf = (span) => span.attributes.find(({ key }) => key === "reins.outcome").value.stringValue;

test.each(["inline", "process"])(
  "a run with a delegate and a resume is one connected trace, on %s compute",
  async (compute) => {
    const { spans, env } = await startCollector();
    const experts = `[experts.lead]\ninstruction = "Lead."\ntools = ["write"]\ndelegates = ["clerk"]\n[experts.clerk]\ninstruction = "File."\ntools = ["write"]\n`;
    const script = ({ tools, turn }) => {
      if (turn > 1) return "Done.";
      return tools.includes("delegate__clerk")
        ? calling("delegate__clerk", { query: "File it" })
        : calling("write", { path: "a.txt", content: "a" });
    };
    const files = { "reins.toml": experts, "agent.yaml": manifest(prompt("ask", "Go", { expert: "lead" })) };
    const { cwd, json } = await setUp(files, script, { compute });
    expect((await reins(["run", "agent.yaml"], { cwd, env })).code).toBe(3);
    const [{ id }] = await json("approvals");
    expect((await reins(["approve", id, "--resume"], { cwd, env })).code).toBe(0);

    expectOneTrace(spans());
    expect(
      spans()
        .filter(({ name }) => name === "invoke_agent clerk")
        .map(outcomeOf),
    ).toEqual(["suspended", "completed"]);
    expect(spans().filter(({ name }) => name === "chat test")).toHaveLength(4);
  },
  120_000,
);

test("after kill -9, the resume sends the parents that the dead process left open", async () => {
  const { spans, env } = await startCollector();
  const stall = stallsOnce();
  const steps = [prompt("a", "quick", { outputVariable: "a" }), prompt("b", "slow {{ a }}")];
  const { cwd } = await setUp({ "agent.yaml": manifest(...steps) }, ({ prompt }) =>
    prompt === "quick" ? "ok" : stall.script(),
  );
  const first = start(["run", "agent.yaml", "--run-id", "r"], { cwd, env });
  await stall.reached;
  await vi.waitFor(() => expect(spans().map(({ name }) => name)).toContain("step a"), { timeout: 30_000 });
  first.child.kill("SIGKILL");
  await first.result;
  await vi.waitFor(async () => expect((await reins(["resume", "r"], { cwd, env })).code).toBe(0), { timeout: 60_000 });

  expectOneTrace(spans());
  expect(
    spans()
      .filter(({ name }) => name === "step b")
      .map(outcomeOf),
  ).toEqual(["abandoned", "completed"]);
  expect(new Set(spans().flatMap(({ name, spanId }) => (name === "step a" ? [spanId] : []))).size).toBe(1);
}, 120_000);

test("by default spans and metrics go as protobuf, with the usual headers and service name", async () => {
  const { requests, endpoint } = await startCollector();
  const { cwd } = await setUp({ "agent.yaml": manifest(prompt("a")) });
  const env = { ...endpoint, OTEL_EXPORTER_OTLP_HEADERS: "x-team=blue", OTEL_SERVICE_NAME: "night-shift" };
  await reins(["run", "agent.yaml"], { cwd, env: { ...env, OTEL_SDK_DISABLED: "true" } });
  expect(requests).toEqual([]);
  await reins(["run", "agent.yaml"], { cwd, env });
  expect(new Set(requests.map(({ url }) => url))).toEqual(new Set(["/v1/traces", "/v1/metrics"]));
  for (const { headers, body } of requests) {
    expect(headers).toMatchObject({ "content-type": "application/x-protobuf", "x-team": "blue" });
    expect(body.includes("night-shift")).toBe(true);
  }
}, 120_000);

test("a collector that never answers, or a protocol that is not there, costs a run nothing but its telemetry", async () => {
  const { env } = await startCollector({ silent: true });
  const { cwd } = await setUp({ "agent.yaml": manifest(prompt("a")) });
  const [silent, grpc] = await Promise.all([
    reins(["run", "agent.yaml"], { cwd, env: { ...env, OTEL_EXPORTER_OTLP_TIMEOUT: "600000" } }),
    reins(["run", "agent.yaml"], { cwd, env: { ...env, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" } }),
  ]);
  expect([silent, grpc]).toMatchObject(Array(2).fill({ code: 0, stdout: "done\n" }));
  expect(silent.stderr).toContain("Telemetry could not be exported");
  expect(grpc.stderr).toContain('OTEL_EXPORTER_OTLP_PROTOCOL cannot be "grpc"');
}, 120_000);
