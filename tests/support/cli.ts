import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { EventOf, RunEvent } from "@reins/core";
import { onTestFinished } from "vitest";

export const repository = join(import.meta.dirname, "../..");

/** The program and arguments that stand for `reins`: the built command, or its source with `REINS_FROM_SOURCE=1`. */
export const command: [string, ...string[]] =
  process.env.REINS_FROM_SOURCE === "1"
    ? [process.execPath, "--conditions=@reins/source", join(repository, "apps/cli/src/main.ts")]
    : [process.execPath, join(repository, "bin/reins.js")];

export interface Options {
  cwd?: string;
  /** Added to this process's environment, from which provider settings are removed. `undefined` unsets. */
  env?: Record<string, string | undefined>;
  /** All of standard input. `start` leaves it open unless this is given. */
  input?: string;
  /** Another way to start it, in place of `command`. */
  command?: [string, ...string[]];
}

export interface Result {
  /** Null if a signal ended the process. */
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** The events on standard output; pass `--json` to get any. */
  events: RunEvent[];
}

export interface Started {
  child: ChildProcessWithoutNullStreams;
  /** The first such event, past or future. Rejects if the process ends without it. */
  waitForEvent<Type extends RunEvent["type"]>(
    type: Type,
    matches?: (event: EventOf<Type>) => boolean,
  ): Promise<EventOf<Type>>;
  /** Resolves once the output so far satisfies `found`. Rejects if the process ends first. */
  waitFor(found: (output: Pick<Result, "stdout" | "stderr" | "events">) => unknown): Promise<void>;
  result: Promise<Result>;
}

/** A temporary folder with these files, removed when the test ends. An object is written as JSON, which is YAML too. */
export function project(files: Record<string, string | Uint8Array | object> = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "reins-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(path, isRaw ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}

/** Runs `reins` to its end. */
export function reins(args: string[], options: Options = {}): Promise<Result> {
  return start(args, { ...options, input: options.input ?? "" }).result;
}

/** Starts `reins`. If it is still running when the test ends, it is killed. */
export function start(args: string[], options: Options = {}): Started {
  const [program, ...leading] = options.command ?? command;
  const child = spawn(program, [...leading, ...args], { cwd: options.cwd, env: environment(options.env) });
  const output = { stdout: "", stderr: "", events: [] as RunEvent[] };
  const watchers = new Set<() => void>();
  let unfinishedLine = "";

  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    output.stdout += text;
    const lines = text.split("\n");
    lines[0] = unfinishedLine + lines[0];
    unfinishedLine = lines.pop() ?? "";
    output.events.push(...lines.flatMap(parseEvent));
    for (const watcher of watchers) watcher();
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    output.stderr += text;
    for (const watcher of watchers) watcher();
  });
  // The command may exit without reading its input.
  child.stdin.on("error", () => {});
  if (options.input !== undefined) child.stdin.end(options.input);

  const result = new Promise<Result>((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...output }));
  });
  onTestFinished(() => void child.kill("SIGKILL"));

  const waitFor: Started["waitFor"] = (found) =>
    new Promise((resolve, reject) => {
      const watcher = (): void => {
        if (!found(output)) return;
        watchers.delete(watcher);
        resolve();
      };
      watchers.add(watcher);
      watcher();
      result.then(({ code, stdout, stderr }) => {
        reject(new Error(`reins ended first, with code ${code}.\n${stdout.slice(-2000)}\n${stderr.slice(-2000)}`));
      }, reject);
    });

  const waitForEvent: Started["waitForEvent"] = async (type, matches = () => true) => {
    const find = () => ofType(output.events, type).find(matches);
    await waitFor(find);
    return find() as EventOf<typeof type>;
  };
  return { child, waitFor, waitForEvent, result };
}

export function ofType<Type extends RunEvent["type"]>(events: RunEvent[], type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}

function environment(extra: Options["env"]): NodeJS.ProcessEnv {
  const withheld = /^(ANTHROPIC|OPENAI|GOOGLE|GEMINI|CURSOR|CODEX|CLAUDE|OTEL)_|_API_KEY$|^FORCE_COLOR$/;
  return { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !withheld.test(name))), ...extra };
}

function parseEvent(line: string): RunEvent[] {
  try {
    const value = JSON.parse(line);
    return typeof value?.type === "string" && typeof value.runId === "string" ? [value] : [];
  } catch {
    return [];
  }
}
