import type { ExecResult, JsonObject, Tool } from "@reins/core";
import { z } from "zod";
import { defineBuiltIn, pathSchema, type ToolsetSetup } from "./define.ts";
import { notUtf8, notUtf8Note, tooLargeForValue } from "./exact.ts";
import { authorizedFolder, folderFacts, requireFolder } from "./shell-folder.ts";
import { joinLines, oneLine, remark, textFor, withoutFinalNewline } from "./text.ts";

const inheritedVariables = ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ"];
const defaultTimeoutMs = 120_000;
const maxTimeoutMs = 86_400_000;
/** Added to the engine's timeout, so that the sandbox times out first: only it can return the output so far. */
const graceMs = 10_000;
const maxStreamBytes = 32 * 1024 * 1024;
/** The policy parses commands as Bash, so Bash runs them wherever the sandbox has it. */
const launcher = 'if command -v bash >/dev/null 2>&1; then exec bash -c -- "$1"; else exec sh -c -- "$1"; fi';
/** The sandbox starts in the workspace, whose path may differ inside it, so the folder is given from there. */
const launcherInFolder = `cd -P -- "./$2" || exit; ${launcher}`;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one.
const colourCodes = /\x1b\[[\d;:]*[mK]/g;
const offlineNote = "The network is off. If the command failed for that reason, it will fail again.";

/** The environment of a child process: a short allow-list and the `extra` names, so no provider's key. */
export function commandEnvironment(extra: string[]): Record<string, string> {
  const environment: Record<string, string> = {};
  for (const name of [...inheritedVariables, ...extra]) {
    const value = process.env[name];
    if (typeof value === "string") environment[name] = value;
  }
  return environment;
}

export function shellTool({ confinement, sandbox, environment }: ToolsetSetup): Tool {
  return defineBuiltIn({
    name: "shell",
    description:
      "Run a Bash command in the workspace. Each call starts a fresh shell with no input or terminal, and all that it " +
      "starts ends with it: start a server and use it in one command. A sandbox lets it write only the workspace and " +
      "a /tmp that lasts for the one call. Long output is cut, and can be paged. Prefer read, edit, glob and grep for " +
      "files.",
    realm: "shell",
    kind: "write",
    input: z.strictObject({
      command: z
        .string()
        .min(1)
        .refine((command) => !command.includes("\0"), "A command cannot hold a NUL character."),
      cwd: pathSchema.optional().describe("The folder of the workspace to run it in. Use this in place of cd."),
      timeoutMs: z.int().min(1).max(maxTimeoutMs).optional().describe(`${defaultTimeoutMs} by default.`),
    }),
    timeoutMs: ({ timeoutMs = defaultTimeoutMs }) => timeoutMs + graceMs,
    inspect: async ({ command, cwd }) => ({ command, ...(await folderFacts(confinement, cwd)) }),
    async preview({ command, cwd }, context) {
      const folder = await authorizedFolder(confinement, cwd, context);
      return folder === undefined ? command : `# In the folder ${oneLine(folder)}\n${command}`;
    },
    toText: resultText,
    async run({ command, cwd, timeoutMs: requestedMs = defaultTimeoutMs }, context) {
      const { constraints, signal, exact, warn } = context;
      const folder = await authorizedFolder(confinement, cwd, context);
      if (folder !== undefined) await requireFolder(confinement, folder);
      const network = confinement.network && constraints.sandbox?.network !== false;
      const timeoutMs = Math.min(requestedMs, constraints.timeoutMs ?? Infinity);
      const maxOutputBytes = Math.min(maxStreamBytes, constraints.maxOutputBytes ?? Infinity);
      const runner = await sandbox();
      const result = await runner.exec({
        argv: argvOf(command, folder),
        env: commandEnvironment(environment),
        confinement: {
          ...confinement,
          writable: confinement.writable && !constraints.sandbox?.readOnly,
          network,
        },
        timeoutMs,
        maxOutputBytes,
        warn,
        recordConnection: context.recordConnection,
        signal,
      });
      if (exact) refuseInexact(result, maxOutputBytes);
      // With `sandbox: none`, nothing turns the network off.
      const failedOffline = result.exitCode !== 0 && !network && runner.name !== "none";
      const notes = failedOffline && !exact ? [...(result.notes ?? []), offlineNote] : result.notes;
      const kept = exact ? result : withoutColours(result);
      return { output: toOutput({ ...kept, notes }, timeoutMs, maxOutputBytes) };
    },
  });
}

/** Some programs colour even a pipe. This comes before redaction, which would miss a secret that a code splits. */
function withoutColours(result: ExecResult): ExecResult {
  return { ...result, stdout: result.stdout.replace(colourCodes, ""), stderr: result.stderr.replace(colourCodes, "") };
}

function argvOf(command: string, folder: string | undefined): string[] {
  if (folder === undefined) return ["/bin/sh", "-c", launcher, "sh", command];
  return ["/bin/sh", "-c", launcherInFolder, "sh", command, folder];
}

const resultText = textFor(
  z.object({ exitCode: z.number(), note: z.string().optional(), stdout: z.string(), stderr: z.string() }),
  ({ exitCode, note, stdout, stderr }) =>
    joinLines(
      `Exit code ${exitCode}`,
      remark(note),
      withoutFinalNewline(stdout),
      stderr && `[stderr]\n${withoutFinalNewline(stderr)}`,
      !stdout && !stderr && "[No output.]",
    ),
);

function refuseInexact(result: ExecResult, maxOutputBytes: number): void {
  const ran = `The command ran and exited with ${result.exitCode}, but`;
  if (result.truncated) {
    throw tooLargeForValue(
      `${ran} printed more than can be kept, which is at most ${maxOutputBytes} bytes.`,
      "Send its output to a file, or filter it.",
    );
  }
  if (result.notUtf8) throw notUtf8(`${ran} its output`);
}

function toOutput(result: ExecResult, timeoutMs: number, maxOutputBytes: number): JsonObject {
  const { exitCode, stdout, stderr, stopped, truncated, notes = [] } = result;
  const causes = {
    timeout: `The command timed out after ${timeoutMs} ms and was ended.`,
    aborted: "The command was ended because the call was cancelled or ran out of time.",
    memory: "The command was ended for using too much memory.",
  };
  const sentences = [
    stopped && causes[stopped],
    truncated && `Each stream was cut to ${maxOutputBytes} bytes.`,
    result.notUtf8 && `The output ${notUtf8Note}`,
    gitNote(stderr),
    ...notes,
  ];
  const note = sentences.filter(Boolean).join(" ");

  // The note comes before the streams, so that a model still sees it when a long result is cut.
  return {
    exitCode,
    ...(stopped && { stopped }),
    ...(truncated && { truncated }),
    ...(note && { note }),
    stdout,
    stderr,
  };
}

/** Git reports a tracked file that the sandbox has masked as if it were damaged. A model would try to repair it. */
function gitNote(stderr: string): string | undefined {
  if (!/^error: .*: (unsupported file type|can only add regular files)/m.test(stderr.slice(-2000))) return undefined;
  return (
    "Git cannot read a protected file, and shows it as modified though it is not. Leave it as it is, and name the " +
    "files that you mean, as in `git diff -- FILE` and `git add FILE`."
  );
}
