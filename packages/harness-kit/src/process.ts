import { spawn } from "node:child_process";
import { type JsonObject, ReinsError } from "@reins/core";
import { parseObject } from "@reins/core/internal";
import type { Scratch } from "./scratch.ts";

const maxLineLength = 64 * 1024 * 1024;
const maxErrorTextLength = 16 * 1024;
/** A long line of standard error is cut to its start, which says what kind of line it is. */
const longErrorLine = /^(.{8192}).+/gm;
/** Lines that stay out of an error's message: stack frames, and debug logs, which may quote a response's headers. */
const noiseLine = /^\s+at |^\S*\d{4}-\d\d-\d\dT\S+ +\S*DEBUG|"level":"DEBUG"/;

/** A running harness, which reads and writes one JSON object a line. */
export interface HarnessProcess {
  send(message: object): void;
  /** Writes `text`, and closes the harness's input. */
  end(text?: string): void;
  /** Its standard output, for a command that prints and exits. Rejects if it fails. */
  output(): Promise<string>;
  /** Each line of its output that is a JSON object, until it exits. */
  messages(): AsyncIterable<JsonObject>;
  /** The end of its standard error, once it has exited. */
  diagnostics(): Promise<string>;
  /** The error for an exit that came before the answer. */
  failure(): Promise<ReinsError>;
  /** Kills the harness and every process that it started. */
  stop(): Promise<void>;
}

export interface Launch {
  title: string;
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

export function startProcess({ title, command, args, cwd, env }: Launch, scratch: Scratch): HarnessProcess {
  const child = spawn(command, args, { cwd, env, detached: true });
  const { pid } = child;
  if (pid !== undefined) scratch.adopt(pid);

  let errorText = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    errorText = (errorText + text).replace(longErrorLine, "$1");
    if (errorText.length > maxErrorTextLength) errorText = errorText.slice(-maxErrorTextLength).replace(/^.*\n/, "");
  });
  // A harness that exits early closes its input; `failure` reports that.
  child.stdin.on("error", () => {});
  // Reading starts now, since Node discards unread output when a child exits.
  child.stdout.setEncoding("utf8").on("readable", () => {});

  let groupEnded = pid === undefined;
  function killGroup(): void {
    if (groupEnded || pid === undefined) return;
    groupEnded = true;
    try {
      process.kill(-pid, "SIGKILL");
    } catch {
      // The group is already empty.
    }
    scratch.release(pid);
  }

  const exited = new Promise<{ ok: boolean; how: string }>((resolve) => {
    child.on("error", (error) => resolve({ ok: false, how: `could not be started (${error.message})` }));
    child.on("exit", (code, signal) => {
      // Processes that the harness left behind would hold its output open.
      killGroup();
      resolve({ ok: code === 0, how: signal ? `was ended by ${signal}` : `exited with code ${code}` });
    });
  });
  const errorsRead = new Promise((resolve) => child.stderr.on("close", resolve));

  async function failure(): Promise<ReinsError> {
    const [{ how }] = await Promise.all([exited, errorsRead]);
    const errorLines = errorText.split("\n").filter((line) => line.trim() && !noiseLine.test(line));
    return new ReinsError("HARNESS_FAILED", `${title} ${how} before it answered. ${errorLines.slice(-4).join(" ")}`, {
      hint: "Run `reins doctor`, and check that the program works by itself.",
      // A signal came from outside, as when memory runs out, so another try may work.
      retry: child.signalCode ? {} : undefined,
    });
  }

  async function* lines(): AsyncGenerator<string> {
    let rest = "";
    for await (const chunk of child.stdout) {
      const [first, ...others] = String(chunk).split("\n");
      rest += first;
      for (const next of others) {
        yield rest;
        rest = next;
      }
      if (rest.length > maxLineLength) {
        throw new ReinsError("HARNESS_FAILED", `${title} printed a line of more than 64 MB.`, {
          hint: "Check that the runtime's `command` names the right program.",
        });
      }
    }
    if (rest) yield rest;
  }

  return {
    send(message) {
      child.stdin.write(`${JSON.stringify(message)}\n`);
    },
    end(text = "") {
      child.stdin.end(text);
    },
    failure,
    diagnostics: () => errorsRead.then(() => errorText),
    async output() {
      child.stdin.end();
      const printed: string[] = [];
      for await (const line of lines()) printed.push(line);
      if (!(await exited).ok) throw await failure();
      return printed.join("\n");
    },
    async *messages() {
      for await (const line of lines()) {
        const message = parseObject(line);
        if (message) yield message;
      }
    },
    async stop() {
      killGroup();
      await exited;
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    },
  };
}
