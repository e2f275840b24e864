// Each test does what an adapter's hint says, and sees that it helps.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { explainFailure, proxyFor } from "../../packages/http-kit/src/index.ts";
import { deadEnd, harnesses, hasHarnesses, modelServer } from "../runtimes/support.ts";
import { project, reins } from "../support/cli.ts";
import { hasPodman, importImage } from "../support/containers.ts";
import { manifest, prompt, testHost } from "../support/host.ts";
import { hasPostgres, needs, startPostgres } from "../support/services.ts";

const listing = manifest([{ id: "list", type: "tool", tool: "glob", input: { pattern: "*" } }]);

test("traces arrive at a signal's own address once it is written as the warning shows", async () => {
  const paths = [];
  const collector = createServer((request, response) => {
    paths.push(request.url);
    request.resume().on("end", () => response.end());
  });
  await once(collector.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void collector.close().closeAllConnections());
  const address = `127.0.0.1:${collector.address().port}`;
  const cwd = project({ "a.yaml": listing });
  const run = (endpoint, size) =>
    reins(["run", "a.yaml"], {
      cwd,
      env: { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: endpoint, OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT: size },
    });

  const { stderr } = await run(address);
  const endpoint = /Write it like (\S+)/.exec(stderr)[1].replace("host:4318", address);
  const zero = await run(endpoint, "0");
  expect([...new Set(paths)]).toEqual(["/v1/traces"]);

  const most = /whole number from 1 to (\d+)/.exec(zero.stderr)[1];
  expect((await run(endpoint, most)).stderr).not.toContain("warning");
});

test.each(["NO_PROXY", "no_proxy"])("a host that is listed where the hint says is direct, with %s set", (name) => {
  const target = new URL("http://wanted.test");
  const env = { HTTP_PROXY: "http://127.0.0.1:9", [name]: "other.test" };
  const { hint } = explainFailure(new Error("refused"), proxyFor(target, env));
  const variable = /list it in (\w+)/.exec(hint)[1];
  expect(proxyFor(target, { ...env, [variable]: target.host })).toBeUndefined();
});

test.skipIf(!hasHarnesses)("a harness's 404 points to the step's own model and runtime, which come first", async () => {
  const server = await modelServer(({ model }) => (model === "served" ? "Done." : { status: 404 }));
  const codex = { command: harnesses.codex.command, provider: "local", model: "served", env: (await deadEnd()).env };
  const { run } = await testHost(undefined, {
    providers: { local: { type: "openai-compatible", baseUrl: server.url } },
    runtimes: { codex },
  });
  const ask = (settings) => run(manifest([prompt("ask", "Hello.", settings)]), { runtime: "native" });

  const { error } = await ask({ runtime: "codex", model: "local/unknown" });
  expect(error.hint).toContain("A model that the step, its Expert or --model names comes first");
  expect((await ask({ runtime: "codex", model: "local/served" })).status).toBe("completed");
  expect(error.hint).toContain("`runtime: native` on any step");
  expect((await ask({ runtime: "native" })).status).toBe("completed");
});

async function connect(connection, options = {}) {
  const connections = { notes: { ...connection, required: true } };
  const { run } = await testHost(undefined, { workspace: project(), connections, ...options });
  return run(manifest([prompt("ask", "Hello.", { tools: ["notes__*"] })], { connections: [{ ref: "notes" }] }));
}

test("an MCP address without a scheme is shown one", async () => {
  const { error } = await connect({ url: "127.0.0.1:9/mcp" });
  const url = /like (\S+),/.exec(error.hint)[1].replace("host", "127.0.0.1:9");
  expect((await connect({ url })).error.message).toContain("ECONNREFUSED");
});

test("an MCP server that cannot be confined points to the host's sandbox, and not to its command", async () => {
  const connection = { command: "sh", args: ["-c", "exit 7"], sandbox: true };
  const { error } = await connect(connection, { sandbox: "none" });
  const sandbox = /`sandbox: (\w+)`/.exec(error.hint)[1];
  expect((await connect(connection, { sandbox })).error.message).toContain("exited with code 7");
});

test.skipIf(!needs("Podman", hasPodman))("a language's missing image is changed in sandbox.images", async () => {
  const image = importImage();
  onTestFinished(image.remove);
  const doctor = async (python) => {
    const sandbox = { type: "docker", ...image.options, images: { python } };
    const cwd = project({ "reins.config.yaml": { sandbox } });
    return (await reins(["doctor"], { cwd, env: image.env })).stdout;
  };
  expect(await doctor("localhost/absent")).toContain("name another in `sandbox.images`");
  expect(await doctor(image.options.image)).not.toContain("is not on this machine");
});

test("a store that fails before the run starts says to try again", async () => {
  const cwd = project({ "reins.config.yaml": { store: "file:runs" }, runs: "In the way.", "a.yaml": listing });
  expect((await reins(["run", "a.yaml"], { cwd })).stderr).toContain("Then try again");
  rmSync(join(cwd, "runs"));
  expect((await reins(["run", "a.yaml"], { cwd })).code).toBe(0);
});

test.skipIf(!needs("Postgres", hasPostgres))("a Postgres server without TLS is reached as the hint says", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const runWith = async (parameter) => {
    const { run } = await testHost(undefined, { workspace: project(), store: `${postgres.url}?${parameter}` });
    return run(listing);
  };
  const { hint } = await runWith("sslmode=verify-full").catch((error) => error);
  expect((await runWith(/without TLS, use (\S+)\./.exec(hint)[1])).status).toBe("completed");
});
