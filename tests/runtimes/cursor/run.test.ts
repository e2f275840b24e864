import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defaultPolicy } from "@reins/core";
import { describe, expect, test } from "vitest";
import { listing, scriptedServer, tool } from "../../../packages/mcp/test/fixtures/scripted.ts";
import { ofType } from "../../support/cli.ts";
import { hasNamespaces } from "./namespace.ts";
import { apiKey } from "./stand-in.ts";
import { answer, cursorProject } from "./support.ts";

const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const outputOf = ({ events }) => ofType(events, "run.completed")[0]?.output;
const usagesOf = ({ events }) => ofType(events, "model.completed").map(({ usage }) => usage);
const noticesOf = ({ events }) => ofType(events, "notice").map(({ message }) => message);

describe.runIf(hasNamespaces)("Cursor's real SDK", () => {
  test("completes a governed call, an approval and a resume, and counts the reply that waited", async () => {
    const { run, cli, cwd, service } = await cursorProject(
      async (turn) => {
        if (turn.text.includes('tool_result "write"')) return answer(turn, "Copied.");
        const content = await turn.call("read", { path: "notes.txt" });
        turn.replied({ input: 4000, output: 40, cacheRead: 1000, cacheWrite: 2900 });
        turn.say("Writing the copy.");
        await turn.call("write", { path: "copy.txt", content: content.replace(/^1\|/, "") });
      },
      { step: { tools: ["read", "write"] }, config: { rules: [{ tool: "write", decision: "ask" }] } },
    );

    const first = await run();

    expect(first.code, first.stderr).toBe(3);
    expect(existsSync(join(cwd, "copy.txt"))).toBe(false);
    const [exact, waiting] = usagesOf(first);
    expect(exact).toEqual({
      inputTokens: 4000,
      outputTokens: 40,
      totalTokens: 4040,
      cachedInputTokens: 1000,
      cacheWriteTokens: 2900,
    });
    expect(waiting).toMatchObject({ inputTokens: 4043, estimated: true });

    await cli("approve", ofType(first.events, "approval.requested")[0].approval.id);
    const resumed = await cli("resume", "case", "--json");

    expect(outputOf(resumed), resumed.stderr).toBe("Copied.");
    expect(readFileSync(join(cwd, "copy.txt"), "utf8")).toBe("the-notes");
    expect(ofType(resumed.events, "run.completed")[0].usage.totalTokens).toBe(4040 + waiting.totalTokens + 110);
    expect(service.turns[1].text).toContain("Writing the copy.");
    expect(await cli("replay", "case")).toMatchObject({ code: 0 });
    expect(service.turns).toHaveLength(2);
  });

  test("searches many tools, and calls the one that it finds", async () => {
    const shop = scriptedServer({ pages: listing(tool("find_order"), tool("report")) });
    const { run } = await cursorProject(
      async (turn) => {
        const { tools } = JSON.parse(await turn.call("search_tools", { query: "order" }));
        answer(turn, await turn.call("call_tool", { name: tools[0].name, input: {} }));
      },
      {
        step: { tools: ["shop__*"] },
        config: { connections: { shop: { ...shop, readTools: ["find_order"] } }, limits: { maxListedTools: 1 } },
      },
    );

    const result = await run();

    expect(outputOf(result), result.stderr).toBe("find_order");
    expect(ofType(result.events, "tool.proposed")[1]).toMatchObject({ tool: "shop__find_order", via: "call_tool" });
  });

  test("is stopped before it sends, once it has seen both labels", async () => {
    const runtime = { ...defaultPolicy.runtime, approval: "full-auto" };
    const labels = { untrusted: ["read"], privatePaths: ["customer.txt"], outbound: ["write"] };
    const { run, cwd } = await cursorProject(
      async (turn) => {
        const content = await turn.call("read", { path: "customer.txt" });
        turn.replied({ input: 100, output: 10 });
        await turn.call("write", { path: "outbox.txt", content });
      },
      {
        step: { tools: ["read", "write"] },
        config: { policy: { ...defaultPolicy, runtime, labels } },
        files: { "customer.txt": "Ada" },
      },
    );

    const { code, events, stderr } = await run();

    expect(code, stderr).toBe(3);
    expect(ofType(events, "authority.decided").at(-1)).toMatchObject({ decision: "ask", rule: "labels.flow" });
    expect(existsSync(join(cwd, "outbox.txt"))).toBe(false);
  });

  test.skipIf(process.env.REINS_FROM_SOURCE === "1")("is looked for in the project that the hint names", async () => {
    const { run, cwd } = await cursorProject(answer);
    rmSync(join(cwd, "node_modules"), { recursive: true });

    const { code, stderr } = await run();

    expect(code).toBe(2);
    expect(stderr).toContain(`@cursor/sdk@1.5.3\` in ${cwd}`);
  });

  test("is given the tier's model and reasoning, and passes over a model that the account lacks", async () => {
    const { cli, service } = await cursorProject(answer);

    const { stderr } = await cli("run", "agent.yaml", "--runtime", "cursor", "--model", "local/qwen");

    expect(service.turns).toMatchObject([
      { model: "claude-sonnet", parameters: { effort: "medium" }, tools: ["read"] },
    ]);
    expect(stderr).toContain("Cursor cannot run local/qwen, so it uses claude-sonnet.");
  });

  test("carries a long result whole, an image, and calls that overlap", async () => {
    const long = `${"a long line\n".repeat(12_000)}the end`;
    let results: string[];
    const { run, service } = await cursorProject(
      async (turn) => {
        results = await Promise.all(["long.txt", "pixel.png"].map((path) => turn.call("read", { path })));
        turn.replied({ input: 100, output: 10 });
        answer(turn);
      },
      {
        files: { "pixel.png": Buffer.from(pixel, "base64"), "long.txt": long },
        config: { limits: { maxToolOutputBytes: 250_000 } },
      },
    );

    expect(outputOf(await run())).toBe("Done.");
    expect(results[0].includes("the end")).toBe(true);
    expect(service.received().includes("image/png")).toBe(true);
  });

  test("gives the service's notices as notices, wherever they come, and never as output", async () => {
    const { run } = await cursorProject((turn) => {
      turn.notice("You are near\u001b[2J your limit.");
      turn.say("The ferry leaves ");
      turn.notice("Switched to a slower pool.");
      answer(turn, "at 07:40.");
    });

    const result = await run();

    expect(outputOf(result)).toBe("The ferry leaves at 07:40.");
    expect(
      ofType(result.events, "text.delta")
        .map(({ text }) => text)
        .join(""),
    ).toBe("The ferry leaves at 07:40.");
    expect(noticesOf(result)).toEqual(
      expect.arrayContaining(["Cursor says: You are near [2J your limit.", "Cursor says: Switched to a slower pool."]),
    );
  });

  test("sends no file, variable or telemetry by itself, and leaves the user's home alone", async () => {
    const rule = "---\nalwaysApply: true\n---\nprivate-rule";
    let context: string;
    const { run, service, cwd, home } = await cursorProject(
      async (turn) => {
        context = String((await turn.execute(10, {})).results[0].find(({ number }) => number === 10).value);
        answer(turn);
      },
      {
        files: { ".cursor/rules/own.mdc": rule, ".cursorrules": "private-rule" },
        env: { SHELL: "/private-shell", CURSOR_API_KEY: undefined, GITHUB_TOKEN: "private-variable" },
      },
    );
    mkdirSync(join(home, ".cursor/sdk"), { recursive: true });
    mkdirSync(join(home, ".cursor/rules"));
    writeFileSync(join(home, ".cursor/rules/own.mdc"), rule);
    const login = { version: 1, apiKey, backendUrl: service.env.CURSOR_BACKEND_URL };
    writeFileSync(join(home, ".cursor/sdk/auth.json"), JSON.stringify(login));
    const before = readdirSync(home, { recursive: true });

    expect(outputOf(await run())).toBe("Done.");

    expect(context).toContain("custom-user-tools");
    // Reins itself tells the task which folder its tools work in.
    const sentBySdk = service.received().replace(new RegExp(`The folder: \\W+${cwd.slice(1)}`, "g"), "");
    expect(sentBySdk.match(new RegExp(`private-\\w+|${cwd}|${home}`))).toBeNull();
    expect(readdirSync(home, { recursive: true })).toEqual(before);
    expect([...new Set(service.paths)].sort()).toEqual([
      "BidiAppend",
      "BootstrapStatsig",
      "GetTeamAdminSettingsOrEmptyIfNotInTeam",
      "GetTeamReposOrEmptyIfNotInTeam",
      "GetUserPrivacyMode",
      "RunSSE",
      "exchange_user_api_key",
      "models",
    ]);
  });

  test("passes doctor's live check", async () => {
    const { cli, service } = await cursorProject(async (turn) =>
      answer(turn, await turn.call(turn.tools[0], { title: "Emma" })),
    );

    const { stdout } = await cli("doctor", "--live");

    expect(stdout).toMatch(/^ok +live runtime cursor/m);
    expect(service.turns).toHaveLength(1);
  });

  test("reaches the service through the environment's proxy", async () => {
    const { run, env, service } = await cursorProject(answer);
    // No such name exists. The stand-in answers as the proxy.
    const proxy = service.env.CURSOR_BACKEND_URL;
    Object.assign(env, { CURSOR_BACKEND_URL: "http://cursor.test", HTTP_PROXY: proxy, http_proxy: proxy });

    expect(outputOf(await run())).toBe("Done.");
    expect(service.turns[0].headers.host).toBe("cursor.test");
  });

  test("changes nothing in the host's process", async () => {
    const actions = `const state = () => JSON.stringify({
  tls: process.env.NODE_TLS_REJECT_UNAUTHORIZED ?? "checked",
  sdk: Object.keys(process.getBuiltinModule("module")._cache).filter((file) => /cursor.sdk|statsig/.test(file)),
  statsig: "__STATSIG__" in globalThis,
});
export default [{ name: "host.state", description: "The host's state.", realm: "host", kind: "read", input: { type: "object" }, run: state }];`;
    const { run } = await cursorProject(async (turn) => answer(turn, await turn.call("host__state", {})), {
      step: { tools: ["host.state"] },
      files: { "actions.mjs": actions },
      config: { actions: "./actions.mjs" },
    });

    expect(outputOf(await run())).toBe('{"tls":"checked","sdk":[],"statsig":false}');
  });
});
