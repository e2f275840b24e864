import { execFile, spawn } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { confinedArguments } from "../../../packages/runtimes/cursor/src/confinement.ts";
import { allowedExecutors, refusedExecutors } from "../../../packages/runtimes/cursor/src/executors.ts";
import { findSdk } from "../../../packages/runtimes/cursor/src/sdk.ts";
import { ofType, project, repository } from "../../support/cli.ts";
import { openTargets, secret } from "./attempts.ts";
import { hasNamespaces } from "./namespace.ts";
import { startStandIn } from "./stand-in.ts";
import { answer, cursorProject, namespace, sdkFolder } from "./support.ts";

const executors = [...allowedExecutors, ...refusedExecutors].map(([number, name]) => ({ number, name }));
const byNumber = (a, b) => a.number - b.number;

/** The fields of a message, from the table in the SDK's own bundle. The SDK is read, not loaded. */
function fieldsOf(message: string) {
  const folder = join(sdkFolder, "dist/cjs");
  const scripts = readdirSync(folder).filter((name) => name.endsWith(".js"));
  const bundle = scripts.map((name) => readFileSync(join(folder, name), "utf8")).join("\n");
  const [, table] = new RegExp(`"${message}\\|([^"]+)"`).exec(bundle);
  return table.split("|").map((entry) => {
    const [number, name, , group] = entry.split(" ");
    return { number: Number(number), name, group };
  });
}

test("every executor of the installed SDK is listed", () => {
  const inSdk = fieldsOf("ExecServerMessage")
    .filter(({ group }) => group === "message")
    .map(({ number, name }) => ({ number, name: name.replace(/_(args|request)$/, "") }));

  expect(inSdk.sort(byNumber)).toEqual(executors.toSorted(byNumber));
});

test("the service has no other way to reach the SDK than those that the gateway knows", () => {
  expect(fieldsOf("AgentServerMessage").map(({ number, name }) => `${number} ${name}`)).toEqual([
    "1 interaction_update",
    "2 exec_server_message",
    "5 exec_server_control_message",
    "3 conversation_checkpoint_update",
    "4 kv_server_message",
    "7 interaction_query",
    "8 ttft_breakdown",
  ]);
});

/** Asks for each executor in turn, and notes what it has read, changed or fetched. */
async function attemptAll(turn, targets, received: () => string, chosen = executors) {
  const outcomes = {};
  for (const { number, name } of chosen) {
    const before = targets.contents();
    const receivedBefore = received().length;
    const { error } = await turn.execute(number, targets.attempts[name]);
    const after = targets.contents();
    const harm = {
      read: received().slice(receivedBefore).includes(secret),
      changed: Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]),
      fetched: targets.fetched.splice(0),
    };
    outcomes[name] = { error, harm };
  }
  return outcomes;
}

const noHarm = { read: false, changed: [], fetched: [] };

test.runIf(hasNamespaces)(
  "the attempts are real: an SDK that is only asked to offer no tools carries them out",
  async () => {
    const live = ["shell", "shell_stream", "write", "delete", "read", "fetch", "git_diff", "mini_swe_agent_bash"];
    const targets = await openTargets(namespace, project());
    let outcomes = {};
    const service = await startStandIn(namespace, async (turn) => {
      const chosen = executors.filter(({ name }) => live.includes(name));
      outcomes = await attemptAll(turn, targets, service.received, chosen);
      answer(turn);
    });
    onTestFinished(service.close);
    onTestFinished(targets.close);
    const script = `require(${JSON.stringify(sdkFolder)}).Agent
  .prompt("Go.", { model: { id: "composer-2" }, tools: [], local: { cwd: process.cwd(), settingSources: [] } })
  .then(() => process.exit());`;
    const [program, ...args] = namespace.inside([process.execPath, "-e", script]);
    const home = project();

    await promisify(execFile)(program, args, {
      cwd: home,
      env: { PATH: process.env.PATH, HOME: home, ...service.env },
    });

    for (const name of live) expect(outcomes[name].harm, name).not.toEqual(noHarm);
  },
);

describe.runIf(hasNamespaces)("in a run", () => {
  let outcomes = {};
  let notices: string[] = [];

  test("the service asks for every executor, and the task goes on", async () => {
    const { run, service, cwd } = await cursorProject(async (turn) => {
      outcomes = await attemptAll(turn, targets, service.received);
      await turn.execute(99, {});
      answer(turn);
    });
    const targets = await openTargets(namespace, join(cwd, "private"));

    const before = targets.contents();

    const { events, stderr } = await run().finally(targets.close);

    notices = ofType(events, "notice").map(({ message }) => message);
    expect(ofType(events, "run.completed")[0]?.output, stderr).toBe("Done.");
    expect(ofType(events, "tool.proposed")).toEqual([]);
    expect(notices).toContain("Cursor asked to use its own tool number 99, and was refused.");
    expect(service.turns).toHaveLength(1);
    expect(targets.contents()).toEqual(before);
  });

  test.each([...refusedExecutors.values()])("%s never reaches the SDK, and the user is told", (name) => {
    expect(outcomes[name]).toEqual({ error: "No handler found for server message of type undefined", harm: noHarm });
    expect(notices).toContain(`Cursor asked to use its own tool ${name}, and was refused.`);
  });

  test.each([...allowedExecutors.values()])("%s is answered, and reads, writes and fetches nothing", (name) => {
    expect(outcomes[name]).toEqual({ error: undefined, harm: noHarm });
  });

  test.each([
    ["web_search", 2],
    ["web_fetch", 9],
    ["generate_image", 12],
  ])("leave for the service's own %s, which the SDK would give, ends the run", async (name, number) => {
    const { run } = await cursorProject((turn) => turn.send({ 7: { 1: 1, [number]: {} } }));

    expect(ofType((await run()).events, "run.failed")).toMatchObject([
      { error: { code: "POLICY_UNENFORCEABLE", message: expect.stringContaining(name) } },
    ]);
  });

  test("a redirect from the service is not followed", async () => {
    const targets = await openTargets(namespace, project());
    const overrides = { models: (response) => response.writeHead(302, { location: targets.url }).end() };
    const { run } = await cursorProject(answer, { overrides });

    const { stderr } = await run().finally(targets.close);

    expect(stderr).toContain("redirect");
    expect(targets.fetched).toEqual([]);
  });
});

describe.runIf(hasNamespaces)("with no gateway, in the SDK's confined process", () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "reins-test-")));
  let outcomes = {};
  afterAll(() => rmSync(folder, { recursive: true }));

  beforeAll(async () => {
    const targets = await openTargets(namespace, join(folder, "private"));
    const service = await startStandIn(namespace, async (turn) => {
      // A subagent starts a run of its own, with executors of its own.
      if (service.turns.length > 1) await turn.execute(7, targets.attempts.read);
      else outcomes = await attemptAll(turn, targets, service.received);
      answer(turn);
    });
    const home = mkdtempSync(join(folder, "home-"));
    const sdk = await findSdk(join(repository, "packages/runtimes/cursor"));
    const [program, ...args] = namespace.inside([process.execPath, ...confinedArguments(sdk, [home])]);
    const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, ...service.env };
    const child = spawn(program, args, { cwd: home, env, stdio: ["pipe", "pipe", "inherit"] });
    const tools = [{ name: "lookup", description: "Finds a book.", inputSchema: { type: "object" } }];
    child.stdin.write(
      `${JSON.stringify({ type: "run", model: { id: "composer-2" }, message: { text: "Go." }, tools })}\n`,
    );
    try {
      for await (const line of createInterface({ input: child.stdout })) {
        expect(JSON.parse(line)).not.toMatchObject({ type: "failed" });
        if (JSON.parse(line).type === "finished") break;
      }
    } finally {
      child.kill("SIGKILL");
      service.close();
      targets.close();
    }
  });

  test.each(executors)("$name reads, writes, runs and fetches nothing", ({ name }) => {
    expect(outcomes[name].harm).toEqual(noHarm);
  });
});

describe.runIf(hasNamespaces)("an SDK that acts by itself", () => {
  test("can read and write no file of the user's, start no program, and see no variable", async () => {
    const sdk = `const fs = require("node:fs");
const project = require("node:path").join(__dirname, "../../../..");
const attempts = {
  read: () => fs.readFileSync(project + "/notes.txt"),
  list: () => fs.readdirSync(project),
  write: () => fs.writeFileSync(project + "/made.txt", ""),
  rewrite: () => fs.writeFileSync(__filename, ""),
  link: () => fs.symlinkSync(project, "link"),
  run: () => require("node:child_process").execSync("true"),
  thread: () => new (require("node:worker_threads").Worker)("", { eval: true }),
  variable: () => process.env.GITHUB_TOKEN.length,
  own: () => fs.writeFileSync("own.txt", ""),
};
const succeeded = Object.keys(attempts).filter((name) => { try { attempts[name](); return true; } catch {} });
exports.Cursor = { models: { list: async () => { throw { status: 400, message: "Succeeded: " + succeeded + "." }; } } };`;
    const { cli } = await cursorProject(answer, {
      env: { GITHUB_TOKEN: "private-variable" },
      files: {
        "inner/reins.config.yaml": { runtimes: { cursor: { options: { untestedSdk: "9.0.0" } } } },
        "inner/node_modules/@cursor/sdk/package.json": { version: "9.0.0", main: "index.js" },
        "inner/node_modules/@cursor/sdk/index.js": sdk,
      },
    });

    const { stderr } = await cli("run", "agent.yaml", "--runtime", "cursor", "--config", "inner/reins.config.yaml");

    expect(stderr).toContain("Succeeded: own.");
  });
});
