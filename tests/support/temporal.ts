import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { compileCache } from "./compile-cache.ts";
import { freePort } from "./services.ts";

const folders = [...(process.env.PATH ?? "").split(delimiter), join(import.meta.dirname, "../../.ci/tools/bin")];
const program = folders.map((folder) => join(folder, "temporal")).find((file) => existsSync(file));

/** For `needs("Temporal", hasTemporal)`. */
export const hasTemporal = program !== undefined;

export interface Temporal {
  address: string;
  pid?: number;
  /** Runs the `temporal` command against this server, and gives its JSON. */
  ask(...args: string[]): Promise<unknown>;
  stop(): Promise<void>;
}

/** Kills a child with SIGKILL, now or when this process exits. */
function killer(child: ChildProcess): () => Promise<void> {
  const kill = (): void => void child.kill("SIGKILL");
  process.on("exit", kill);
  const exited = once(child, "exit").then(() => void process.off("exit", kill));
  return () => {
    kill();
    return exited;
  };
}

/** Starts the development server, in memory, on a free loopback port. */
export async function startTemporal(): Promise<Temporal> {
  if (!program) throw new Error("The temporal command is not on PATH.");
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: process.env.HOME };
  const flags = ["--headless", "--ip", "127.0.0.1", "--port", String(port), "--log-level", "never"];
  const server = spawn(program, ["server", "start-dev", ...flags], { env, stdio: "ignore" });
  const stop = killer(server);
  const ask = async (...args: string[]): Promise<unknown> =>
    JSON.parse((await promisify(execFile)(program, [...args, "--address", address, "-o", "json"], { env })).stdout);
  while (!(await ask("workflow", "list").catch(() => undefined))) {
    if (server.exitCode !== null) throw new Error(`The Temporal server exited with code ${server.exitCode}.`);
    await sleep(200);
  }
  return { address, pid: server.pid, ask, stop };
}

export interface QueueWorker {
  child: ChildProcess;
  /** Resolves once it serves its queue. */
  ready: Promise<void>;
  exited: Promise<number | null>;
  log(): string;
  kill(): Promise<void>;
}

/** Starts `reins worker` in a folder. */
export function startWorker([node, ...args]: [string, ...string[]], cwd: string, env = {}): QueueWorker {
  const child = spawn(node, [...args, "worker"], {
    cwd,
    env: { PATH: process.env.PATH, ...compileCache, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit").then(([code]): number | null => code);
  let log = "";
  const ready = new Promise<void>((resolve, reject) => {
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      log += text;
      if (text.includes("Serving")) resolve();
    });
    void exited.then(() => reject(new Error(`The worker ended before it was ready.\n${log}`)));
  });
  ready.catch(() => {});
  return { child, ready, exited, log: () => log, kill: killer(child) };
}
