import { type ChildProcess, execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Figures } from "./figures.ts";
import { withDatabase } from "./postgres.ts";
import type { Subject, Workload } from "./workloads.ts";

export interface MeasureOptions {
  /** The run is stopped once it has taken this long. */
  capMs?: number;
  /** A folder for V8's CPU profile of the run. */
  profileTo?: string;
}

interface Ending {
  child: ChildProcess;
  stdout: string;
  failure?: string;
}

/** A process gets this on top of its cap, for the imports and set-up that are not on its clock. */
const startUpMs = 3000;

/** In the checkout, since the system's temporary folder may be in memory, where a sync costs nothing. */
function createScratch(): string {
  const parent = join(import.meta.dirname, ".reins");
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, "bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Holds each run's folder, and what runs share. */
let scratch: string | undefined;

function bytesIn(folder: string): number {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, entry) => sum + statSync(join(entry.parentPath, entry.name)).size, 0);
}

function runChild(args: string[], subject: Subject, { capMs, profileTo }: MeasureOptions): Promise<Ending> {
  const nodeFlags = profileTo ? ["--cpu-prof", `--cpu-prof-dir=${profileTo}`] : [];
  const options = {
    cwd: import.meta.dirname,
    timeout: capMs && capMs + startUpMs,
    killSignal: "SIGKILL" as const,
    maxBuffer: Infinity,
    // No keys, tracing or compile cache from the shell.
    env: { PATH: process.env.PATH, MASTRA_TELEMETRY_DISABLED: "1", ...subject.env },
  };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [...nodeFlags, "child.js", ...args], options, (error, stdout, stderr) => {
      resolve({
        child,
        stdout,
        failure: error ? stderr.slice(-1000) || String(error.signal ?? error.code) : undefined,
      });
    });
    const stop = (): boolean => child.kill("SIGKILL");
    // Before the scratch folder is removed.
    process.prependListener("exit", stop);
    child.on("close", () => process.off("exit", stop));
  });
}

async function measureOn(
  workload: Workload,
  subject: Subject,
  options: MeasureOptions,
  database = "",
): Promise<Figures> {
  scratch ??= createScratch();
  const folder = mkdtempSync(join(scratch, "run-"));
  const argsOf = (task: string): string[] => [
    subject.module,
    task,
    String(workload.size),
    join(folder, "store.db"),
    database,
  ];
  try {
    if (subject.after) {
      const { child, failure } = await runChild(argsOf(subject.after), subject, {});
      if (child.signalCode !== "SIGKILL") throw new Error(`It was not killed on the way. ${failure ?? ""}`);
    }
    const started = performance.now();
    const { child, stdout, failure } = await runChild(argsOf(subject.task), subject, options);
    const elapsed = performance.now() - started;
    if (child.killed) return { ms: options.capMs, capped: true };
    if (failure) throw new Error(`It failed: ${failure}`);
    const { output, ...figures } = JSON.parse(stdout.trim().split("\n").at(-1) ?? "");
    if (output !== workload.expected) throw new Error(`Its output is wrong: ${String(output).slice(0, 300)}`);
    return { ...figures, ...(workload.wholeProcess && { ms: elapsed }), stored: bytesIn(folder) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** One run in a fresh process, on a fresh store. Throws unless its output is right. */
export function measure(workload: Workload, subject: Subject, options: MeasureOptions = {}): Promise<Figures> {
  if (!workload.onPostgres) return measureOn(workload, subject, options);
  return withDatabase((database) => measureOn(workload, subject, options, database));
}
