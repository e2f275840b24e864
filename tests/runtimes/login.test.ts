import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { defaultPolicy } from "@reins/core";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { project } from "../support/cli.ts";
import { deadEnd, engine, harnessNames, hasHarnesses, lookup, modelServer, runtimeOf, task } from "./support.ts";

const keys = { "claude-code": "ANTHROPIC_API_KEY", codex: "OPENAI_API_KEY", gemini: "GEMINI_API_KEY" };

/** Makes a temporary folder the user's home, and hides every real credential. */
function userHome(files = {}) {
  const home = project(files);
  for (const name of Object.keys(process.env)) {
    if (/^(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE)_/.test(name)) vi.stubEnv(name, undefined);
  }
  vi.stubEnv("HOME", home);
  return home;
}

function token(claims: object) {
  const parts = [{ alg: "none" }, claims, "signature"];
  return parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
}

afterEach(() => vi.unstubAllEnvs());

describe.runIf(hasHarnesses)("logins", () => {
  test.each(harnessNames)("%s says how to log in, and falls back on a key in the environment", async (name) => {
    userHome();
    expect((await runtimeOf(name).check(defaultPolicy)).problems).toEqual([
      {
        severity: "error",
        message: expect.stringContaining("not logged in"),
        hint: expect.stringContaining(keys[name]),
      },
    ]);

    vi.stubEnv(keys[name], "a-key");
    expect(await runtimeOf(name).check(defaultPolicy)).toEqual({
      version: expect.any(String),
      payer: "key",
      problems: [],
    });
  });

  test("Claude Code uses the user's login, and neither reads nor changes their settings", async () => {
    const claudeAiOauth = {
      accessToken: "fake-login",
      refreshToken: "r",
      expiresAt: Date.now() + 864e5,
      scopes: ["user:inference"],
    };
    const home = userHome({
      ".claude/.credentials.json": { claudeAiOauth },
      ".claude/CLAUDE.md": "Speak like a pirate.",
    });
    vi.stubEnv("ANTHROPIC_API_KEY", "a-key-for-something-else");
    const before = readdirSync(home, { recursive: true });
    const [server, proxy] = await Promise.all([modelServer(["Hello."]), deadEnd()]);
    const runtime = runtimeOf("claude-code", { env: { ...proxy.env, ANTHROPIC_BASE_URL: server.origin } });
    const { context, seen } = engine();

    await runtime.run(task({ model: "openai/gpt-5.5" }), context);

    expect(await runtime.check(defaultPolicy)).toMatchObject({ payer: "login", problems: [] });
    expect(server.requests[0].headers.authorization).toBe("Bearer fake-login");
    expect(JSON.stringify(server.requests[0])).not.toMatch(/pirate|something-else/);
    expect(readdirSync(home, { recursive: true })).toEqual(before);
    expect(seen.notices).toEqual(["Claude Code cannot run openai/gpt-5.5, so it uses sonnet."]);
  });

  test("Codex uses the user's login, and a token that it refreshes reaches the user's own file", async () => {
    const fresh = token({ exp: (Date.now() / 1000 + 86_400) | 0 });
    const id_token = token({
      "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "me", chatgpt_user_id: "me" },
    });
    const tokens = { id_token, access_token: token({ exp: 1 }), refresh_token: "old", account_id: "me" };
    const home = userHome({
      ".codex/auth.json": { auth_mode: "chatgpt", tokens, last_refresh: "2020-01-01T00:00:00Z" },
      ".codex/AGENTS.md": "Speak like a pirate.",
    });
    const issuer = createServer((_request, response) => {
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ id_token, access_token: fresh, refresh_token: "rotated" }));
    });
    await once(issuer.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void issuer.close());
    const [server, proxy] = await Promise.all([modelServer(["Hello."]), deadEnd()]);
    const CODEX_REFRESH_TOKEN_URL_OVERRIDE = `http://127.0.0.1:${issuer.address().port}`;
    const runtime = runtimeOf("codex", {
      env: { ...proxy.env, OPENAI_BASE_URL: server.url, CODEX_REFRESH_TOKEN_URL_OVERRIDE },
    });

    await runtime.run(task(), engine().context);

    expect(await runtime.check(defaultPolicy)).toMatchObject({ payer: "login", problems: [] });
    expect(server.requests[0].headers.authorization).toBe(`Bearer ${fresh}`);
    expect(server.requests[0].tools).toEqual(["lookup"]);
    expect(JSON.stringify(server.requests[0].body)).not.toContain("pirate");
    expect(JSON.parse(readFileSync(join(home, ".codex/auth.json"), "utf8")).tokens.refresh_token).toBe("rotated");
    expect(readdirSync(join(home, ".codex")).filter((file) => !file.startsWith("auth.json"))).toEqual(["AGENTS.md"]);
  });

  // The real program checks a login with Google before anything else, so a stand-in reports what it would find.
  test("Gemini CLI's private home has the user's login, and nothing else of theirs", async () => {
    const home = userHome({
      ".gemini/oauth_creds.json": { refresh_token: "fake-login" },
      ".gemini/GEMINI.md": "Speak like a pirate.",
      "stand-in": '#!/bin/sh\ncd "$GEMINI_CLI_HOME/.gemini" && { ls; cat *; } > "$REPORT"',
    });
    chmodSync(join(home, "stand-in"), 0o755);
    const runtime = runtimeOf("gemini", { command: join(home, "stand-in"), env: { REPORT: join(home, "report") } });

    expect((await runtime.check(defaultPolicy)).payer).toBe("login");
    await expect(runtime.run(task(), engine().context)).rejects.toMatchObject({ code: "HARNESS_FAILED" });

    expect(readFileSync(join(home, "report"), "utf8")).toMatch(
      /^oauth_creds.json\nsettings.json\n.*fake-login.*oauth-personal/s,
    );
  });

  test("a machine-wide setting that gives Gemini CLI tools back is refused before a run", async () => {
    const folder = project({ "system.json": { tools: { core: ["run_shell_command"] } } });
    const env = { GEMINI_API_KEY: "a-key", GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(folder, "system.json") };

    const { problems } = await runtimeOf("gemini", { env }).check(defaultPolicy);

    expect(problems).toMatchObject([
      { severity: "error", message: expect.stringMatching(/cannot be enforced.*system\.json/) },
    ]);
  });
});

describe.runIf(hasHarnesses)("a login that is refused", () => {
  const id_token = token({ "https://api.openai.com/auth": { chatgpt_account_id: "me" } });
  const access_token = token({ exp: Math.floor(Date.now() / 1000 + 86_400) });
  const tokens = { id_token, access_token, refresh_token: "old", account_id: "me" };
  const logins = {
    ".claude/.credentials.json": {
      claudeAiOauth: { accessToken: "revoked", expiresAt: Date.now() + 864e5, scopes: ["user:inference"] },
    },
    ".codex/auth.json": { auth_mode: "chatgpt", tokens, last_refresh: new Date().toISOString() },
    ".gemini/oauth_creds.json": { refresh_token: "revoked" },
  };
  const hasKey = ({ headers }) => JSON.stringify(headers).includes("the-working-key");
  const refusal = { status: 401, text: "The token has been revoked." };

  async function loggedIn(name, script = (request) => (hasKey(request) ? "Hello." : refusal), more = {}) {
    userHome(logins);
    const [server, proxy] = await Promise.all([modelServer(script), deadEnd()]);
    const issuer = createServer((_request, response) => {
      response.writeHead(401, { "content-type": "application/json" });
      response.end(JSON.stringify({ error: { code: "refresh_token_invalidated", message: "Revoked." } }));
    });
    await once(issuer.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void issuer.close().closeAllConnections());
    const addresses = {
      ANTHROPIC_BASE_URL: server.origin,
      OPENAI_BASE_URL: server.url,
      GOOGLE_GEMINI_BASE_URL: server.origin,
      CODEX_REFRESH_TOKEN_URL_OVERRIDE: `http://127.0.0.1:${issuer.address().port}`,
    };
    return { runtime: runtimeOf(name, { env: { ...proxy.env, ...addresses, ...more } }), requests: server.requests };
  }

  test.each(harnessNames)("on %s fails as such, and with a key falls back to that, saying so", async (name) => {
    const { runtime } = await loggedIn(name);
    await expect(runtime.run(task(), engine().context)).rejects.toMatchObject({ code: "MODEL_AUTH", retry: undefined });
    vi.stubEnv(keys[name], "the-working-key");
    const { context, seen } = engine();

    expect(await runtime.run(task(), context)).toMatchObject({ text: "Hello." });
    expect(seen.notices).toEqual([expect.stringContaining(`login was refused, so the key in ${keys[name]} pays`)]);
  });

  test("because Google no longer serves it falls back too", async () => {
    const paths = [];
    const codeAssist = createServer((request, response) => {
      paths.push(request.url);
      const ineligibleTiers = [{ tierId: "free-tier", reasonCode: "UNKNOWN", reasonMessage: "No longer supported." }];
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ ineligibleTiers }));
    });
    await once(codeAssist.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void codeAssist.close().closeAllConnections());
    const { runtime } = await loggedIn("gemini", undefined, {
      CODE_ASSIST_ENDPOINT: `http://127.0.0.1:${codeAssist.address().port}`,
      // With these, the real program takes the login as valid without asking Google.
      GOOGLE_GENAI_USE_GCA: "true",
      GOOGLE_CLOUD_ACCESS_TOKEN: "fake-login",
    });
    vi.stubEnv("GEMINI_API_KEY", "the-working-key");

    expect(await runtime.run(task(), engine().context)).toMatchObject({ text: "Hello." });
    expect(paths).toContain("/v1internal:loadCodeAssist");
  });

  test("in the middle of a task is left to the engine to continue, and is not tried again", async () => {
    const { runtime, requests } = await loggedIn("claude-code", (request) => {
      if (hasKey(request)) return "Hello.";
      return request.turn === 1 ? { calls: [lookup(request, "a")] } : refusal;
    });
    vi.stubEnv("ANTHROPIC_API_KEY", "the-working-key");

    await expect(runtime.run(task(), engine().context)).rejects.toMatchObject({ code: "MODEL_AUTH", retry: {} });
    const before = requests.length;
    await runtime.run(task(), engine().context);

    expect(requests.slice(before).map(hasKey)).toEqual([true]);
  });
});
