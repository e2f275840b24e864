import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { defaultPolicy } from "@reins/core";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import createRuntime from "../src/index.ts";

let folder: string;
const env = { CURSOR_API_KEY: "key-of-the-test" };
const check = (options = {}) => createRuntime({ projectDir: folder, ...options }).check(defaultPolicy);

function write(path: string, content: object): void {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), JSON.stringify(content));
}

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "reins-cursor-"));
  vi.stubEnv("HOME", folder).stubEnv("CURSOR_API_KEY", undefined).stubEnv("CURSOR_BACKEND_URL", undefined);
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

test("a login pays, unless it has expired or came from another service", async () => {
  const login = { version: 1, apiKey: "fake-login", backendUrl: "https://api2.cursor.sh" };
  const loggedOut = { problems: [{ severity: "error", message: "Cursor is not logged in." }] };
  expect(await check()).toMatchObject(loggedOut);

  write(".cursor/sdk/auth.json", login);
  expect(await check()).toEqual({ version: "1.5.3", payer: "login", problems: [] });
  expect(await check({ env })).toMatchObject({ payer: "key" });
  expect(await check({ env: { CURSOR_BACKEND_URL: "http://127.0.0.1:1" } })).toMatchObject(loggedOut);

  write(".cursor/sdk/auth.json", { ...login, apiKeyExpiresAtMs: 1 });
  expect(await check()).toMatchObject(loggedOut);
});

test.each([
  [{ provider: { type: "openai" } }, "cannot honour provider"],
  [{ command: "cursor-agent" }, "cannot honour command"],
  [{ env: { ...env, NODE_OPTIONS: "--allow-child-process" } }, "cannot honour env.NODE_OPTIONS"],
  [{ options: { sandbox: false } }, "cannot honour options.sandbox"],
  [{ env: { ...env, CURSOR_BACKEND_URL: "cursor.example" } }, "not an HTTP or HTTPS address"],
])("%j is refused", async (options, message) => {
  const { problems } = await check({ env, ...options });

  expect(problems).toMatchObject([{ severity: "error", message: expect.stringContaining(message) }]);
});

test("an untested SDK in the project is refused, until that very version is accepted", async () => {
  write("node_modules/@cursor/sdk/package.json", { version: "1.6.0", main: "index.js" });
  const accepting = (version) => check({ env, options: { untestedSdk: version } });

  expect(await check({ env })).toMatchObject({
    version: "1.6.0",
    problems: [{ severity: "error", hint: expect.stringContaining("@cursor/sdk@1.5.3") }],
  });
  await expect(createRuntime({ projectDir: folder, env }).run({}, {})).rejects.toMatchObject({
    code: "RUNTIME_UNAVAILABLE",
  });
  expect(await accepting("1.5.9")).toMatchObject({ problems: [{ severity: "error" }] });
  expect(await accepting("1.6.0")).toMatchObject({ problems: [{ severity: "warning" }] });
});
