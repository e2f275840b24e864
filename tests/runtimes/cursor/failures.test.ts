import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ofType } from "../../support/cli.ts";
import { hasNamespaces } from "./namespace.ts";
import { sendJson } from "./stand-in.ts";
import { answer, cursorProject } from "./support.ts";
import { connectError } from "./turn.ts";

const errorOf = ({ events }) => ofType(events, "run.failed")[0]?.error;
const triesOf = ({ events }) => ofType(events, "model.started").length;
const exhausted = "resource_exhausted";

describe.runIf(hasNamespaces)("when Cursor's service", () => {
  test.each([
    ["MODEL_AUTH", 1, { code: "unauthenticated", reason: 2, title: "You are logged out." }],
    ["MODEL_CREDIT", 1, { code: exhausted, reason: 10, title: "No requests are left this month." }],
    ["MODEL_CREDIT", 1, { code: exhausted, reason: 51, title: "You've hit your usage limit" }],
    ["MODEL_NOT_FOUND", 1, { code: "not_found", reason: 5, title: "Model name is not valid." }],
    ["MODEL_REJECTED", 1, { code: exhausted, reason: 58, title: "Your team has blocked this model." }],
    ["CONTEXT_OVERFLOW", 1, { code: "invalid_argument", reason: 43, title: "Start a new conversation." }],
    ["RATE_LIMITED", 2, { code: exhausted, reason: 50, title: "Slow down.", isRetryable: true }],
    ["RATE_LIMITED", 2, { code: exhausted, title: "No capacity." }],
    ["MODEL_UNAVAILABLE", 2, { code: exhausted, reason: 57, title: "The provider is down.", isRetryable: true }],
    ["MODEL_UNAVAILABLE", 2, { code: "internal", title: "Something broke." }],
  ])("refuses a run, it fails with %s after %i tries: %j", async (code, tries, refusal) => {
    const { run } = await cursorProject((turn) => turn.refuse(refusal));

    const result = await run();

    expect(errorOf(result)).toMatchObject({ code, message: expect.stringContaining(refusal.title) });
    expect(triesOf(result)).toBe(tries);
  });

  test("refuses the key, it fails at once and does not show it", async () => {
    const { run } = await cursorProject(answer, { env: { CURSOR_API_KEY: "a-revoked-key" } });

    const result = await run();

    expect(errorOf(result)).toMatchObject({ code: "MODEL_AUTH", message: expect.stringContaining("[redacted]") });
    expect(triesOf(result)).toBe(1);
  });

  test("refuses the login, the key in the environment pays instead, with a warning", async () => {
    const { run, home, service } = await cursorProject(answer);
    const login = { version: 1, apiKey: "a-revoked-login", backendUrl: service.env.CURSOR_BACKEND_URL };
    mkdirSync(join(home, ".cursor/sdk"), { recursive: true });
    writeFileSync(join(home, ".cursor/sdk/auth.json"), JSON.stringify(login));

    const { code, stdout } = await run();

    expect(code).toBe(0);
    expect(stdout).toContain("Cursor's login was refused, so the key in CURSOR_API_KEY pays instead.");
  });

  test("refuses only to exchange the key for a token, it fails at once", async () => {
    const overrides = { exchange_user_api_key: (response) => sendJson(response, 401, { message: "Key expired." }) };
    const { run } = await cursorProject(answer, { overrides });

    const result = await run();

    expect(errorOf(result)).toMatchObject({ code: "MODEL_AUTH" });
    expect(triesOf(result)).toBe(1);
  });

  test("lacks the configured model, it fails at once and names those that it has", async () => {
    const { run } = await cursorProject(answer, { config: { runtimes: { cursor: { model: "gpt-0" } } } });

    const result = await run();

    expect(errorOf(result)).toMatchObject({ code: "MODEL_NOT_FOUND", message: expect.stringContaining("composer-2") });
    expect(triesOf(result)).toBe(1);
  });

  test.each(["models", "RunSSE"])("asks for an hour's wait at %s, the run is suspended", async (method) => {
    const error = connectError({ code: exhausted, title: "Slow down." });
    const overrides = { [method]: (response) => sendJson(response, 429, error, { "retry-after": "3600" }) };
    const { run } = await cursorProject(answer, { overrides });

    const result = await run();

    expect(ofType(result.events, "run.suspended"), result.stderr).toMatchObject([{ reason: "rate-limit" }]);
    expect(triesOf(result)).toBe(1);
  });

  test("is behind a proxy that wants a password, it fails at once with the proxy's hint", async () => {
    const overrides = { models: (response) => response.writeHead(407).end() };
    const { run, env, service } = await cursorProject(answer, { overrides });
    const proxy = service.env.CURSOR_BACKEND_URL;
    Object.assign(env, { CURSOR_BACKEND_URL: "http://cursor.test", HTTP_PROXY: proxy, http_proxy: proxy });

    const result = await run();

    expect(errorOf(result)).toMatchObject({ code: "MODEL_UNAVAILABLE", hint: expect.stringContaining("password") });
    expect(triesOf(result)).toBe(1);
  });

  test("cannot be reached, the error says why", async () => {
    const { run, service } = await cursorProject(answer);
    service.close();

    expect(errorOf(await run())).toMatchObject({
      code: "MODEL_UNAVAILABLE",
      message: expect.stringContaining("ECONNREFUSED"),
    });
  });

  test.each([
    ["ends the stream before the turn", (turn) => turn.endEarly()],
    ["drops the connection", (turn) => turn.drop()],
    // The SDK takes these words for a fault of its own store, and calls the run finished.
    ["fails with a database error", (turn) => turn.refuse({ code: "internal", title: "unable to open database file" })],
  ])("%s, half an answer is not kept, and the next try gives the whole", async (_name, breakOff) => {
    const { run, service } = await cursorProject((turn) => {
      if (service.turns.length > 1) return answer(turn, "The ferry leaves at 07:40.");
      turn.say("The ferry lea");
      breakOff(turn);
    });

    const { events, stderr } = await run();

    expect(ofType(events, "run.completed")[0]?.output, stderr).toBe("The ferry leaves at 07:40.");
    expect(ofType(events, "model.retrying")).toMatchObject([{ error: { code: "MODEL_UNAVAILABLE" } }]);
    expect(service.turns[1].text).not.toContain("The ferry");
  });

  test.each([
    ["nothing", () => {}],
    ["an empty reply", (turn) => turn.replied({ input: 100, output: 10 })],
    ["only a notice", (turn) => turn.notice("Upgrade to go on.")],
    [
      "a call as its last word",
      async (turn) => {
        turn.say("Let me look.");
        await turn.call("read", { path: "notes.txt" });
        turn.replied({ input: 100, output: 10 });
      },
    ],
  ])("ends the turn with %s, it is asked three times, and fails with all their tokens counted", async (_name, play) => {
    const { run } = await cursorProject(async (turn) => {
      await play(turn);
      turn.finish({ input: 100, output: 10 });
    });

    const { code, events } = await run();

    expect(code).toBe(1);
    expect(ofType(events, "run.failed")).toMatchObject([
      { error: { code: "MODEL_NO_ANSWER" }, usage: { totalTokens: 330 } },
    ]);
  });

  test("ends the turn with an empty reply after the work is done, the run completes with a warning", async () => {
    const { run } = await cursorProject(async (turn) => {
      await turn.call("read", { path: "notes.txt" });
      turn.replied({ input: 100, output: 10 });
      answer(turn, "");
    });

    const { code, stdout } = await run();

    expect(code).toBe(0);
    expect(stdout).toContain("the answer is empty");
  });

  test("sends a message that cannot be checked, the run fails", async () => {
    const { run } = await cursorProject((turn) => {
      turn.sendBytes(Buffer.from("1205ff", "hex"));
      answer(turn);
    });

    expect(errorOf(await run())).toMatchObject({
      code: "HARNESS_FAILED",
      message: expect.stringContaining("cannot check"),
    });
  });
});
