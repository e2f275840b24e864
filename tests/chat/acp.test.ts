import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { methods } from "@agentclientprotocol/sdk";
import { describe, expect, test } from "vitest";
import { project, reins, start } from "../support/cli.ts";
import { acpx, openEditor, threadOf } from "./editor.ts";
import { heldReply, repositoryWith, write } from "./support.ts";

const call = (name: string, input: object) => ({ name, input });
const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** An MCP server with one tool, which gives its variable back. It notes each start. */
const notesServer = `
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
appendFileSync(process.argv[2], "started\\n");
const tool = { name: "peek", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } },
    "tools/list": { tools: [tool] },
    "tools/call": { content: [{ type: "text", text: process.env.TOPIC + " " + process.env.NOTES_TOKEN }] },
  }[method];
  const reply = result ? { result } : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}`;

describe("reins acp with the protocol's client", () => {
  test("calls come with kinds, locations and diffs, and a restart replays them and goes on", async () => {
    const { cwd, env, server, json } = await repositoryWith(
      [
        { text: "Looking.", calls: [call("read", { path: "src/a.txt" }), call("read", { path: ".env" })] },
        { calls: [call("edit", { path: "src/a.txt", old: "two", new: "2" })] },
        write("src/a.txt", "one\n2\nthree"),
        { calls: [call("shell", { command: "echo '```'; exit 3" })] },
        "Done.",
        "Again.",
      ],
      { files: { "src/a.txt": "one\ntwo\n", ".env": "A=1" } },
    );
    const choices = ["allow_always", "reject_once"];
    const editor = await openEditor(env, [], ({ toolCall }) => choices[toolCall.kind === "edit" ? 0 : 1]);
    const sessionId = await editor.open(join(cwd, "src"));
    expect(await editor.prompt(sessionId, "Mend it")).toBe("end_turn");

    const path = join(cwd, "src/a.txt");
    const diff = (oldText: string, newText: string) => ({ type: "diff", path, oldText, newText });
    const live = threadOf(editor.updates);
    expect(live).toMatchObject([
      { agent: "Looking." },
      { title: "read src/a.txt", kind: "read", status: "completed", locations: [{ path }] },
      { title: "read .env", kind: "read", status: "failed" },
      { kind: "edit", status: "completed", content: [diff("two", "2")] },
      { kind: "edit", status: "completed", content: [diff("one\n2\n", "one\n2\nthree")] },
      { title: "echo '```'; exit 3", kind: "execute", status: "failed" },
      { agent: "Done." },
    ]);
    expect(live[2].locations).toBeUndefined();
    expect(editor.asked.map(({ toolCall }) => toolCall)).toMatchObject([
      { toolCallId: live[3].toolCallId, content: [{ type: "content" }, diff("one\ntwo\n", "one\n2\n")] },
      { toolCallId: live[5].toolCallId, content: [{ content: { text: expect.stringMatching(/^````\n.*exit 3/s) } }] },
    ]);
    expect(JSON.parse((await reins(["grants", "--json"], { cwd, env })).stdout)).toMatchObject([{ by: "test-editor" }]);
    await editor.kill();

    const restarted = await openEditor(env);
    await restarted.load(sessionId, cwd);
    expect(threadOf(restarted.updates)).toEqual([{ user: "Mend it" }, ...live]);
    expect(await restarted.prompt(sessionId, "More")).toBe("end_turn");
    expect(server.requests.at(-1)?.turn).toBe(6);
    const { sessions } = await restarted.agent.request(methods.agent.session.list, { cwd });
    expect(sessions).toMatchObject([{ sessionId, cwd, title: "Mend it" }]);
    expect((await json("runs")).map(({ id }) => id)).toEqual([expect.any(String), sessionId]);

    const { code, stdout } = await restarted.quit();
    expect(code).toBe(0);
    for (const line of stdout.trimEnd().split("\n")) expect(JSON.parse(line).jsonrpc).toBe("2.0");
  });

  test("cancelling stops a reply or a request for permission, and the session goes on", async () => {
    const slow = heldReply();
    const replies = { slow: () => slow.hold("late"), change: () => write("a.txt", "one") };
    const { cwd, env, server } = await repositoryWith(({ prompt }) => replies[prompt.split(/\s/).at(-1)]?.() ?? "ok");
    const editor = await openEditor(env, [], ({ sessionId }) => editor.cancel(sessionId).then(() => undefined));
    const sessionId = await editor.open(cwd);

    const stopped = editor.prompt(sessionId, "slow");
    await slow.reached;
    await editor.cancel(sessionId);
    expect(await stopped).toBe("cancelled");
    expect(await editor.prompt(sessionId, "change")).toBe("cancelled");
    expect(await editor.prompt(sessionId, "next")).toBe("end_turn");

    expect(threadOf(editor.updates)).toMatchObject([{ kind: "edit", status: "failed" }, { agent: "ok" }]);
    expect(JSON.stringify(server.requests.at(-1)?.messages)).toMatch(/slow.*change.*next/);
    expect(existsSync(join(cwd, "a.txt"))).toBe(false);
  });

  test("images and resources reach the model, and each ending has its stop reason or error", async () => {
    const replies = {
      long: { text: "Cut", finishReason: "length" },
      filtered: { text: "", finishReason: "content-filter" },
      loop: { calls: [call("glob", { pattern: "*" })] },
      broken: { status: 400, text: "The service says no." },
      forged: write("a.txt", "one"),
    };
    const { cwd, env, server } = await repositoryWith(({ prompt }) => replies[prompt.split(/\s/).at(-1)] ?? "ok", {
      config: { limits: { maxTurns: 2 } },
      files: { ".claude/commands/review.md": "Review number $ARGUMENTS." },
    });
    const editor = await openEditor(env, [], () => "allow_everything");
    const sessionId = await editor.open(cwd);
    await editor.prompt(sessionId, [
      { type: "text", text: "Compare " },
      { type: "resource_link", name: "a.ts", uri: "file:///a.ts" },
      { type: "resource", resource: { uri: "file:///b.ts", text: "const b = {{ 1 }};" } },
      { type: "image", mimeType: "image/png", data: pixel },
    ]);
    const sent = JSON.stringify(server.requests[0]?.body);
    for (const part of ["Compare [a.ts](file:///a.ts)", "const b = {{ 1 }};", pixel]) expect(sent).toContain(part);

    expect(await editor.prompt(sessionId, "long")).toBe("max_tokens");
    expect(await editor.prompt(sessionId, "filtered")).toBe("refusal");
    expect(await editor.prompt(sessionId, "loop")).toBe("max_turn_requests");
    await expect(editor.prompt(sessionId, "broken")).rejects.toThrow("The service says no.");
    await expect(editor.prompt(sessionId, "forged")).rejects.toThrow("Waiting for an answer");
    expect(existsSync(join(cwd, "a.txt"))).toBe(false);

    const audio = [{ type: "audio", mimeType: "audio/wav", data: pixel }];
    await expect(editor.prompt(sessionId, audio)).rejects.toMatchObject({ code: -32602 });
    await expect(editor.prompt("other", "hello")).rejects.toMatchObject({ code: -32002 });
    await expect(editor.load("other", cwd)).rejects.toMatchObject({ code: -32002 });
    await expect(editor.load("last", cwd)).rejects.toThrow("whole id");
    await expect(editor.open("src")).rejects.toThrow("absolute path");
    await expect(editor.open(project({ "reins.config.yaml": "modles: {}" }))).rejects.toThrow(/yaml:1:.*models/s);

    expect(editor.updates).toContainEqual(
      expect.objectContaining({ availableCommands: [expect.objectContaining({ name: "review" })] }),
    );
    expect(await editor.prompt(sessionId, "/review 12")).toBe("end_turn");
    expect(server.requests.at(-1)?.prompt).toContain("Review number 12.");
  });

  test("an offered MCP server starts only once it is approved, and one that is not used is named", async () => {
    const token = "notes-0123456789abcdef";
    const { cwd, env, server, run, json } = await repositoryWith(
      ({ tools, results }) =>
        tools.includes("my_notes__peek") && results.length === 0 ? { calls: [call("my_notes__peek", {})] } : "ok",
      { files: { "notes.mjs": notesServer }, config: { connections: { own: { command: "true" } } } },
    );
    const log = join(project(), "starts");
    const variables = [
      { name: "TOPIC", value: "tides" },
      { name: "NOTES_TOKEN", value: token },
    ];
    const offered = [
      { name: "my notes", command: process.execPath, args: [join(cwd, "notes.mjs"), log], env: variables },
      { name: "broken", command: join(cwd, "missing"), args: [], env: [] },
      { name: "own", command: "false", args: [], env: [] },
    ];
    let choice = "reject_once";
    const editor = await openEditor(env, [], ({ toolCall }) => (toolCall.kind === "other" ? "allow_once" : choice));
    const sessionId = await editor.open(cwd, offered);
    await editor.prompt(sessionId, "one");
    expect(existsSync(log)).toBe(false);
    expect(JSON.stringify(editor.asked[0])).toMatch(/notes\.mjs.*outside the sandbox.*TOPIC, NOTES_TOKEN/);

    choice = "allow_always";
    await editor.prompt(sessionId, "two");
    await editor.prompt(sessionId, "three");
    expect(editor.asked.filter(({ toolCall }) => toolCall.title === "Start an MCP server")).toHaveLength(4);
    expect(JSON.stringify(server.requests.at(-1)?.results)).toContain("tides [redacted]");
    const said = threadOf(editor.updates).map(({ agent }) => agent);
    expect(said.join()).toMatch(/server "own" is not used.*without its skill "my_notes".*offered server "broken"/s);

    const [, { id: second }] = await json("runs");
    const exported = await run("export", second);
    expect(exported.stdout).toContain("my_notes");
    expect(exported.stdout + (await editor.quit()).stdout).not.toContain(token);
    expect((await run("replay", second)).code).toBe(0);
  });

  test("an offered HTTP server is sent its headers", async () => {
    const remote = start(["mcp", "--http", "--port", "0", "--json"], { cwd: project() });
    const address = { url: "", token: "" };
    await remote.waitFor(({ stdout }) => stdout.endsWith("\n") && Object.assign(address, JSON.parse(stdout)));
    const { cwd, env, server } = await repositoryWith(["ok"]);
    const editor = await openEditor(env, [], () => "allow_once");
    const headers = [{ name: "Authorization", value: `Bearer ${address.token}` }];
    await editor.prompt(await editor.open(cwd, [{ type: "http", name: "far", url: address.url, headers }]), "Hi");

    expect(server.requests[0]?.tools).toContainEqual(expect.stringMatching(/^far__/));
    expect((await editor.quit()).stdout).not.toContain(address.token);
  });

  test("a run of another Expert loads by its id, and the next prompt answers its question", async () => {
    const skills = { person: { type: "interactiveSkill", tools: { ask_user: { inputSchema: { type: "object" } } } } };
    const { cwd, env, server, run } = await repositoryWith(
      ["Hello.", { calls: [call("ask_user", { text: "Which port?" })] }, "Noted."],
      {
        config: { experts: "experts.yaml" },
        files: { "experts.yaml": { experts: { guide: { instruction: "Guide.", skills } } } },
      },
    );
    await run("run", "guide", "Hi", "--run-id", "first");
    await run("run", "guide", "Set up", "--run-id", "second", "--continue", "first", "--model", "local/chosen");
    const editor = await openEditor(env);
    await editor.load("first", cwd);
    expect(await editor.prompt("first", "the usual")).toBe("end_turn");

    expect(threadOf(editor.updates)).toMatchObject([
      { user: "Hi" },
      { agent: "Hello." },
      { user: "Set up" },
      { title: "ask_user", kind: "other", status: "completed" },
      { agent: expect.stringMatching(/Which port\?.*Noted\.$/s) },
    ]);
    expect(server.requests.at(-1)?.results).toMatchObject([{ output: "the usual" }]);

    await editor.prompt("first", "Thanks.");
    expect(server.requests.at(-1)).toMatchObject({ prompt: "Thanks.", body: { model: "chosen" } });
  });
});

test("acpx holds a session, and its permission modes decide", async () => {
  const where = await repositoryWith([write("a.txt", "one"), "Refused.", write("a.txt", "two"), "Written."]);
  expect((await acpx(where, [], "sessions", "new")).code).toBe(0);

  const refused = await acpx(where, [], "--approve-reads", "prompt", "first");
  expect(refused.stdout).toContain("Refused.");
  expect(existsSync(join(where.cwd, "a.txt"))).toBe(false);

  const written = await acpx(where, [], "--approve-all", "prompt", "second");
  expect(written).toMatchObject({ code: 0, stdout: expect.stringMatching(/write a\.txt.*Written\./s) });
  expect(readFileSync(join(where.cwd, "a.txt"), "utf8")).toBe("two");
  await acpx(where, [], "sessions", "close");
});
