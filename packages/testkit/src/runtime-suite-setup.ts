import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { defaultPolicy, type HostConfigInput, type JsonObject, type RunEvent, type RuntimeConfig } from "@reins/core";
import { startModelServer } from "./model-server.ts";
import type { Script, ScriptedRequest } from "./script.ts";
import { until } from "./until.ts";

const timeoutMs = 45_000;

export interface RuntimeSubject {
  /** The program and leading arguments that stand for `reins`. */
  command: [string, ...string[]];
  /** Its name, as `--runtime` takes it. */
  runtime: string;
  /** Its entry under `runtimes`. Without `serve`, the suite sets `provider` to a scripted model on loopback. */
  config?: RuntimeConfig;
  /**
   * For a runtime that can use only its vendor's service. Starts a stand-in for it, which gets its replies from the
   * OpenAI-compatible model at `modelUrl`. The `config` that it gives is added to the runtime's entry.
   */
  serve?(modelUrl: string): Promise<{ config: RuntimeConfig; close(): void | Promise<void> }>;
  /** Called with each case's new project folder, for instance to install the adapter there. */
  prepare?(folder: string): void | Promise<void>;
}

export interface Scenario {
  script: Script;
  /** Merged into the one prompt step. Its `tools` are all that the model may be offered. */
  step: { tools?: string[] } & JsonObject;
  /** Tools that the model may be offered besides those. */
  alsoOffered?: string[];
  laterSteps?: JsonObject[];
  config?: HostConfigInput;
  files?: Record<string, string>;
}

export interface Outcome {
  code: number | null;
  stdout: string;
  events: RunEvent[];
  /** Everything printed, for the message of a failed assertion. */
  printed: string;
}

export interface RuntimeFixture {
  requests: ScriptedRequest[];
  /** Starts a command in a process of its own, with `--json`. */
  reins(...args: string[]): Promise<Outcome> & { kill(): void };
  /** Starts the manifest as the run `case`. */
  run(): ReturnType<RuntimeFixture["reins"]>;
  read(file: string): Promise<string | undefined>;
  /** Resolves once the runtime has nothing left in the temporary folder. */
  cleanedUp(): Promise<void>;
}

const actions = `import { appendFileSync } from "node:fs";
export default [{
  name: "ledger.add", description: "Adds a line to the ledger.", realm: "books", kind: "write",
  input: { type: "object", properties: { line: { type: "string" } }, required: ["line"] },
  run({ line }) {
    appendFileSync(new URL("ledger.txt", import.meta.url), line + "\\n");
    return "receipt-for-" + line;
  },
}];
`;

/** Sets up a project for a scenario, runs `check` on it, and checks that the model was offered governed tools only. */
export async function runScenario(
  subject: RuntimeSubject,
  scenario: Scenario,
  check: (fixture: RuntimeFixture) => Promise<void>,
): Promise<void> {
  const root = await realpath(await mkdtemp(join(tmpdir(), "reins-suite-")));
  const folder = join(root, "project");
  const temporary = join(root, "tmp");
  const home = join(root, "home");
  const server = await startModelServer(scenario.script);
  const started: ReturnType<RuntimeFixture["reins"]>[] = [];
  const reins: RuntimeFixture["reins"] = (...args) => {
    const command = start(subject, args, folder, { PATH: process.env.PATH, HOME: home, TMPDIR: temporary });
    started.push(command);
    return command;
  };
  let service: Awaited<ReturnType<NonNullable<RuntimeSubject["serve"]>>> | undefined;
  try {
    service = await subject.serve?.(server.url);
    const entry = { ...subject.config, ...(service?.config ?? { provider: "scripted" }) };
    await Promise.all([mkdir(temporary), mkdir(home)]);
    for (const [name, content] of Object.entries(filesOf(subject.runtime, entry, scenario, server.url))) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), content);
    }
    await subject.prepare?.(folder);
    const leftovers = async (): Promise<string[]> =>
      (await readdir(temporary)).filter((name) => name !== "node-compile-cache");
    await check({
      requests: server.requests,
      reins,
      run: () => reins("run", "agent.json", "--run-id", "case", "--runtime", subject.runtime),
      read: (file) => readFile(join(folder, file), "utf8").catch(() => undefined),
      cleanedUp: () => until("the runtime removes its temporary files", async () => (await leftovers()).length === 0),
    });
    const governed = [...(scenario.step.tools ?? []), ...(scenario.alsoOffered ?? [])].map((name) =>
      name.replaceAll(".", "__"),
    );
    const others = server.requests
      .flatMap(({ tools }) => tools)
      .filter((tool) => !governed.some((name) => isSameTool(tool, name)));
    assert.deepEqual(others, [], "The model was offered tools that the host does not govern.");
  } finally {
    for (const command of started) command.kill();
    await Promise.allSettled(started);
    await service?.close();
    await server.close();
    await rm(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A harness may put the name of the MCP server, `reins`, before a tool's own. */
export function isSameTool(offered: string, name: string): boolean {
  return offered.replace(/^(mcp_+)?reins[_.]+/, "") === name;
}

function filesOf(runtime: string, entry: RuntimeConfig, scenario: Scenario, baseUrl: string): Record<string, string> {
  const config: HostConfigInput = {
    providers: { scripted: { type: "openai-compatible", baseUrl } },
    models: { default: "scripted/model" },
    runtimes: runtime === "native" ? {} : { [runtime]: entry },
    policy: {
      ...defaultPolicy,
      runtime: { ...defaultPolicy.runtime, approval: "full-auto" },
      safety: { ...defaultPolicy.safety, protected_paths: [".env"] },
    },
    actions: "./actions.mjs",
    ...scenario.config,
  };
  const step = { id: "task", type: "prompt", prompt: "Do the task.", outputVariable: "answer", ...scenario.step };
  const manifest = { schemaVersion: "1.0", name: "conformance", steps: [step, ...(scenario.laterSteps ?? [])] };
  return {
    "reins.config.yaml": JSON.stringify(config),
    "agent.json": JSON.stringify(manifest),
    "actions.mjs": actions,
    ...scenario.files,
  };
}

function start(
  { command }: RuntimeSubject,
  args: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): ReturnType<RuntimeFixture["reins"]> {
  const [program, ...leading] = command;
  const child = spawn(program, [...leading, ...args, "--json"], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    timeout: timeoutMs,
    killSignal: "SIGKILL",
  });
  let stdout = "";
  let stderr = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
  const outcome = new Promise<Outcome>((resolve, reject) => {
    child.on("error", reject).on("close", (code) => {
      const events = stdout.match(/^\{.*"runId".*\}$/gm)?.map((line): RunEvent => JSON.parse(line)) ?? [];
      resolve({ code, stdout, events, printed: `reins ${args.join(" ")}\n${stdout.slice(-3000)}\n${stderr}` });
    });
  });
  return Object.assign(outcome, { kill: () => void child.kill("SIGKILL") });
}
