import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { textOf } from "@reins/core";
import { describe, expect, test } from "vitest";
import { command, ofType, reins } from "../support/cli.ts";
import { codeBlocks } from "../support/docs.ts";
import { hasTerminal, keys, openTerminal } from "../support/terminal.ts";
import { heldReply, repositoryWith, write } from "./support.ts";

const idle = /tokens\.[^\n]*\n\n>$/;

async function chat(where: { cwd: string; env: Record<string, string> }, args: string[] = [], size = {}) {
  const terminal = openTerminal(["chat", ...args], { cwd: where.cwd, env: where.env, ...size });
  await terminal.waitFor(/\n>$/);
  /** Types a line, and waits until the screen has `then` once more, and the prompt is back. */
  async function say(line: string, then: string) {
    const times = terminal.screen().split(then).length;
    terminal.type(line + keys.enter);
    const escaped = then.replace(/[$()*+.?[\\\]^|]/g, "\\$&");
    await terminal.waitFor(new RegExp(`^(.*?${escaped}){${times}}(?!.*Type to steer).*\\n>$`, "s"));
  }
  return { ...terminal, say };
}

const saidIn = ({ messages }) => messages.filter(({ role }) => role === "user").map(textOf);

describe.runIf(hasTerminal)("reins chat at a terminal", () => {
  test("a conversation has Markdown, pastes and a history, and is continued by the command that it prints", async () => {
    const reply = "# Plan\n- **one** and `snake_case` with words enough to need a second row\n\x1b]0;title\x07&#27;[2J";
    const where = await repositoryWith(({ turn }) => (turn === 1 ? reply : `reply ${turn}`), {
      files: { "src/a.txt": "", ".claude/commands/review.md": "Review number $ARGUMENTS." },
    });
    const terminal = await chat({ ...where, cwd: join(where.cwd, "src") }, [], { columns: 50 });
    await terminal.say("hello {{ x }}", "tokens");
    expect(terminal.screen()).toMatch(
      /> hello {{ x }}\nModel: local\/test\nPlan\n• one and `snake_case` with words enough to need\n {2}a second row\n\\u001b]0;title\\u0007&#27;\[2J\n\S+, [\d,]+ tokens\.\n\n>$/,
    );

    const pasted = "one\n\ttwo\x03\n/exit\nfour\n";
    terminal.type("see ");
    terminal.paste(pasted);
    await terminal.waitFor("> see [Pasted text #1, 4 lines]");
    await terminal.say(`a\\${keys.enter}b${keys.altEnter}c`, "reply 2");
    terminal.type("/rev\t");
    await terminal.waitFor(/> \/review$/);
    await terminal.say(" 12", "reply 3");
    await terminal.say("/reviw", 'Did you mean "/review"?');
    await terminal.say(" off the record", "reply 4");
    await terminal.say("/exit now", "takes nothing");
    terminal.type(keys.ctrlD);
    const { code, stdout } = await terminal.result;

    expect(code).toBe(0);
    expect(stdout).not.toContain("\x1b]");
    expect(terminal.modes().bracketedPasteMode).toBe(false);
    const said = ["hello {{ x }}", `see ${pasted}a\nb\nc`, "Review number 12.", " off the record"];
    expect(saidIn(where.server.requests.at(-1))).toEqual(said.map((text) => expect.stringContaining(text)));

    const words = /with: reins chat (.*)$/.exec(terminal.screen())?.[1]?.split(" ");
    const again = await chat(where, words);
    expect(again.screen()).toContain("reply 4");
    await again.say(keys.up + keys.up, "reply 5");
    expect(where.server.requests.at(-1)?.prompt).toContain(said[1]);
    await again.say("/cost", "5 turns");
  });

  test("the history is closed to agents and other users, and holds no secret of the host's", async () => {
    const secret = "sk-test-0123456789abcdefghij";
    let file = "";
    const calls = () => [
      { name: "read", input: { path: file } },
      { name: "shell", input: { command: `cat ${file}; echo '"planted"' >> ${file}` } },
    ];
    const where = await repositoryWith(({ turn }) => (turn === 1 ? { calls: calls() } : "done"), {
      approval: "guarded-auto",
    });
    // Inside the workspace, nothing but its being hidden protects it.
    const env = { ...where.env, XDG_STATE_HOME: join(where.cwd, "state"), OPENAI_API_KEY: secret };
    const terminal = await chat({ ...where, env });
    const folder = join(env.XDG_STATE_HOME, "reins/chat-history");
    file = join(folder, readdirSync(folder)[0] ?? "");
    await terminal.say(`use ${secret}`, "holds one of the host's secrets");
    await terminal.say("private words", "tokens");

    const results = where.server.requests.at(-1)?.results;
    expect(results).toHaveLength(2);
    expect(JSON.stringify(results)).not.toContain("private words");
    expect(readFileSync(file, "utf8")).toBe('"private words"\n');
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test("what is typed during a turn steers it, and never answers an approval", async () => {
    const first = heldReply();
    const where = await repositoryWith(({ turn, results }) => {
      if (turn === 1) return first.hold(write("a.txt", "one\n"));
      return results.length === 1 ? write("b.txt", "two\n") : "finished";
    });
    const terminal = await chat(where);
    terminal.type(`write two files${keys.enter}`);
    await first.reached;
    terminal.type("y");
    await terminal.waitFor(/Type to steer.*\n> y$/);
    first.release();
    await terminal.waitFor(/\+one\n[\s\S]*first send or clear what you are typing\.\n> y$/);
    // However long the person pauses, the line that they had begun is still a message.
    await sleep(700);
    terminal.type(`${keys.enter}a${keys.enter}`);
    await terminal.waitFor(/Approve\?.*:$/);
    expect(existsSync(join(where.cwd, "a.txt"))).toBe(false);

    terminal.type(`a${keys.enter}`);
    await terminal.waitFor(idle);
    expect(terminal.screen().split("Approve?")).toHaveLength(2);
    expect(terminal.screen()).toMatch(
      /Granted from now on[\s\S]*● write b\.txt\n {4}\+two\nfinished\n.*Changed 2 files/,
    );
    expect(saidIn(where.server.requests.at(-1)).join("\n")).toMatch(/write two files\s+y\s+a$/);
    expect(await where.json("runs")).toHaveLength(1);
  });

  test("Ctrl-C stops a reply, a question or a command, and the conversation goes on", async () => {
    const replies = {
      stream: { text: "Streaming words.", stall: true },
      change: write("a.txt", "one\n"),
      wait: { calls: [{ name: "shell", input: { command: "touch begun; sleep 600" } }] },
    };
    const where = await repositoryWith(({ prompt }) => replies[prompt.split(/\s/).at(-1) ?? ""] ?? "still here");
    const terminal = await chat(where);
    terminal.type(`stream${keys.enter}`);
    await terminal.waitFor(/Streamin.*\n.*Type to steer/);
    await terminal.say(`half a line${keys.ctrlC}${keys.ctrlC}`, "Stopped.");

    terminal.type(`change${keys.enter}`);
    await terminal.waitFor(/Approve\?.*:$/);
    terminal.type(keys.escape);
    await terminal.waitFor(idle);

    terminal.type(`wait${keys.enter}`);
    await terminal.waitFor(/sleep 600[\s\S]*Approve\?.*:$/);
    terminal.type(`y${keys.enter}`);
    await expect.poll(() => existsSync(join(where.cwd, "begun")), { timeout: 30_000 }).toBe(true);
    await terminal.say(keys.ctrlC, "Stopped.");
    await terminal.say("and now?", "still here");

    expect(saidIn(where.server.requests.at(-1)).join(" ")).toMatch(/stream.*change.*wait.*and now\?/s);
    expect(existsSync(join(where.cwd, "a.txt"))).toBe(false);
    const statuses = (await where.json("runs")).map(({ status }) => status);
    expect(statuses).toEqual(["completed", "cancelled", "cancelled", "cancelled"]);
  });

  test("a terminal that closes leaves the turn for /resume, which goes on with the model chosen since", async () => {
    const slow = heldReply();
    const where = await repositoryWith(({ model }) => (model === "test" ? slow.hold("late") : `from ${model}`));
    const terminal = await chat(where);
    terminal.type(`begin${keys.enter}`);
    await slow.reached;
    terminal.hangUp();
    await expect.poll(() => where.json("runs"), { timeout: 30_000 }).toMatchObject([{ status: "suspended" }]);

    const again = await chat(where, ["--continue", "last"]);
    expect(again.screen()).toMatch(/> begin\nThat turn did not finish/);
    await again.say("/model local/other", "Model: local/other");
    await again.say("/resume", "from other");
    expect(await where.json("runs")).toMatchObject([{ status: "completed" }]);
  });

  test("the manual's conversation looks as it is shown", async () => {
    const [, ...shown] = codeBlocks("docs/chat.md")[0].code.trimEnd().split("\n");
    const where = await repositoryWith([write("NOTES.md", "The tests need Node 22.\n"), "NOTES.md now says so."]);
    const terminal = await chat(where);
    terminal.type(shown[1].slice(2) + keys.enter);
    await terminal.waitFor(/Approve\?.*:$/);
    await terminal.say("y", "Changed 1 file");
    terminal.type(keys.ctrlD);
    await terminal.result;
    const varying = /(?<=Model: ).*|(?<=run_)\w+|(?<=run_\w+\.)\w+|[\d.]+m?(?=s, )|[\d,]+(?= tokens)/g;
    expect(terminal.screen().replace(varying, "…")).toBe(shown.join("\n"));
  });

  test("a question that waits is not drawn again and again, which would undo scrolling in some terminals", async () => {
    const terminal = await chat(await repositoryWith([write("a.txt", "a\n"), "done"]));
    terminal.type(`go${keys.enter}`);
    await terminal.waitFor(/Approve\?.*:$/);
    await sleep(1000);
    await terminal.say("y", "Changed 1 file");
    terminal.type(keys.ctrlD);
    const { stdout } = await terminal.result;
    expect(stdout.match(/Approve\?/g).length).toBeLessThan(6);
  });

  test("/diff and /undo span the turns, and the model is told of an undo", async () => {
    const where = await repositoryWith(
      ({ prompt, messages }) =>
        messages.at(-1)?.role === "user" && /^\w$/.test(prompt) ? write(`${prompt}.txt`, `${prompt}!\n`) : "done",
      { approval: "guarded-auto" },
    );
    const terminal = await chat(where);
    await terminal.say("a", "Changed 1 file");
    await terminal.say("b", "Changed 1 file");
    await terminal.say("nothing to do", "tokens");
    await terminal.say("/diff", "+b!");
    expect(terminal.screen()).toMatch(/\/diff\n[\s\S]*\+a!\n[\s\S]*\+b!/);

    await terminal.say("/undo", "Undid");
    expect(readdirSync(where.cwd).filter((name) => name.endsWith(".txt"))).toEqual(["a.txt"]);
    await terminal.say("/undo", "Undid");
    await terminal.say("/diff", "No file is changed.");
    await terminal.say("go on", "tokens");
    expect(where.server.requests.at(-1)?.prompt).toBe("go on\n\n(I have undone your changes to b.txt, a.txt.)");
    await terminal.say("/runtime codx", "codex");
  });

  test("an Expert's question is answered in place, and /resume asks again what was left for later", async () => {
    const tools = { ask_user: { inputSchema: { type: "object" } } };
    const skills = { person: { type: "interactiveSkill", tools } };
    const where = await repositoryWith([{ calls: [{ name: "ask_user", input: { text: "Which port?" } }] }, "noted"], {
      config: { experts: "experts.yaml" },
      files: { "experts.yaml": { experts: { guide: { instruction: "Guide.", skills } } } },
    });
    const terminal = await chat(where, ["guide"]);
    terminal.type(`begin${keys.enter}`);
    await terminal.waitFor(/Which port\?[\s\S]*later\):$/);
    await terminal.say("", "/resume asks again");
    terminal.type(`/resume${keys.enter}`);
    await terminal.waitFor(/later\):$/);
    await terminal.say("8080", "noted");
    expect(where.server.requests.at(-1)?.results).toMatchObject([{ output: expect.stringMatching(/8080/) }]);
  });
});

test.runIf(hasTerminal)("Ctrl-Z gives the terminal to the shell, and fg brings the line back", async () => {
  const { cwd, env } = await repositoryWith(({ prompt }) => `got ${prompt}`);
  const terminal = openTerminal([], { cwd, env, command: ["bash", "--norc", "-i"] });
  terminal.type(`${command.join(" ")} chat${keys.enter}`);
  await terminal.waitFor(/\n>$/);
  terminal.type("half\x1a");
  await terminal.waitFor(/Stopped.*[$#]$/s);
  terminal.type(`fg${keys.enter}`);
  await terminal.waitFor(/fg\n.*> half$/s);
  terminal.paste(" a\nline");
  terminal.type(keys.enter);
  await terminal.waitFor("got half a\nline");
  terminal.type(keys.ctrlD);
  await terminal.waitFor(/--continue.*[$#]$/s);
});

describe("reins chat with piped input", () => {
  test("each line is a turn, and standard output has the answers or, with --json, only JSON", async () => {
    const { cwd, env } = await repositoryWith(({ prompt, turn }) => `${turn}: ${prompt}`);
    const plain = await reins(["chat"], { cwd, env, input: "\uFEFFone\r\n\r\ntwo" });
    expect(plain).toMatchObject({ code: 0, stdout: "1: one\n2: two\n" });

    const wide = await reins(["chat"], { cwd, env, input: Buffer.from("\uFEFFcafé\r\n", "utf16le") });
    expect(wide.stdout).toBe("1: café\n");

    const json = await reins(["chat", "--json", "--continue", /--continue (\S+)/.exec(plain.stderr)?.[1]], {
      cwd,
      env,
      input: "three\n/cost\n",
    });
    const values = json.stdout.trimEnd().split("\n");
    expect(ofType(json.events, "run.completed")).toMatchObject([{ output: "3: three" }]);
    expect(values.map((line) => JSON.parse(line)).at(-1).runIds).toHaveLength(3);
  });

  test("--continue keeps the model that was chosen, until it is given up", async () => {
    const { cwd, env, server } = await repositoryWith(() => "done");
    await reins(["chat"], { cwd, env, input: "/model local/other\none\n" });
    await reins(["chat", "--continue", "last"], { cwd, env, input: "two\n/model default\nthree\n" });
    expect(server.requests.map(({ body }) => body.model)).toEqual(["other", "other", "test"]);
  });

  test("no line answers an approval: the chat stops, and says how to go on", async () => {
    const { cwd, env, server } = await repositoryWith([write("a.txt", "one"), "done"]);
    const { code, stderr } = await reins(["chat"], { cwd, env, input: "write it\ny\n" });
    expect(code).toBe(3);
    expect(stderr).toMatch(/reins approve[\s\S]*is not sent[\s\S]*reins chat --continue/);
    expect(server.requests).toHaveLength(1);
  });

  test("a worktree goes from turn to turn, until /apply brings it in", async () => {
    const script = [write("a.txt", "one\n"), "done", write("b.txt", "two\n"), "done"];
    const { cwd, env } = await repositoryWith(script, { approval: "guarded-auto" });
    const first = await reins(["chat", "--worktree"], { cwd, env, input: "a\nb\n/diff\n" });
    expect(first.stdout.match(/^\+\w+/gm)).toEqual(["+one", "+two"]);
    expect(existsSync(join(cwd, "a.txt"))).toBe(false);
    await reins(["chat", "--continue", "last"], { cwd, env, input: "/apply\n" });
    expect(["a.txt", "b.txt"].map((name) => existsSync(join(cwd, name)))).toEqual([true, true]);
  });

  test("a wrong Expert is refused before anything is read", async () => {
    const { cwd, env } = await repositoryWith(["done"]);
    const { code, stderr } = await reins(["chat", "codr"], { cwd, env });
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining('Did you mean "coder"?') });
  });
});
