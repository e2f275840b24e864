import { type CodeStep, type ExecResult, type Json, ReinsError } from "@reins/core";
import { takeVariables } from "../call/program-variables.ts";
import { refuseRedacted } from "../call/redaction.ts";
import type { Frame } from "../context/frame.ts";
import { needsNewRun } from "../context/hints.ts";
import { keys } from "../journal/keys.ts";
import { bash, codeLanguages, codeReads } from "../language/interpreters.ts";
import type { Variables } from "../language/variables.ts";
import { holdInputLabels, inputFiles, saveFiles } from "./code-files.ts";

const mebibyte = 1024 * 1024;
const maxOutputBytes = mebibyte;
const defaultTimeoutMs = 60_000;
/** Only the sandbox knows where the step's folder is. */
const launcher = `mkdir -p input
export AGENT_VARIABLES_FILE="$PWD/variables.json" AGENT_INPUT_DIRECTORY="$PWD/input" AGENT_OUTPUT_DIRECTORY="$PWD/output"
exec "$@"`;
const networkFailure =
  /Network is unreachable|Connection refused|name resolution|not resolve|ENETUNREACH|ECONNREFUSED|EAI_AGAIN|ENOTFOUND/i;

/** The code can reach only its own folder, so after a crash it is simply run again. */
export function runCode(frame: Frame, step: CodeStep, variables: Variables): Promise<Json> {
  const { run, scope, signal } = frame;
  const { services } = run;
  const { code, environment } = step;
  run.oracle?.input(scope.child(keys.exec), { language: step.language, code, environment, variables: variables.all() });
  const { variables: readsVariables, files: readsFiles } = codeReads(step);
  const values = takeVariables(frame, variables, readsVariables ? undefined : []);
  if (readsFiles) holdInputLabels(frame);
  run.oracle?.restoreArtifacts(scope);
  return scope.child(keys.exec).value(async () => {
    run.budget.check();
    if (readsVariables) {
      for (const [name, value] of Object.entries(values)) {
        refuseRedacted(frame, value, `The code of "${step.id}" did not run: the variable "${name}" holds`);
      }
    }
    const { language, file, program } = codeLanguages[step.language] ?? bash;
    const files = [
      { name: file, content: Buffer.from(step.code) },
      { name: "variables.json", content: Buffer.from(JSON.stringify(values)) },
      // Otherwise each pass of a loop would fetch the files of all before it.
      ...(readsFiles ? await inputFiles(frame, step) : []),
    ];
    const { maxFiles, maxBytes } = services.code.artifactLimits;
    await scope.flush();
    const result = await services.code.exec({
      argv: ["sh", "-c", launcher, "sh", program, file],
      env: Object.fromEntries(
        Object.entries(step.environment ?? {}).filter(([name]) => services.code.allowsEnvironment(name)),
      ),
      scratch: { files, maxFiles, maxBytes },
      timeoutMs: step.timeoutMs ?? defaultTimeoutMs,
      language,
      signal,
      maxOutputBytes,
      memoryBytes: services.limits.codeMemoryBytes,
    });
    signal.throwIfAborted();
    refuseFailure(frame, step, result);
    saveFiles(frame, step, result.files ?? []);
    return result.stdout;
  });
}

function refuseFailure({ run }: Frame, step: CodeStep, result: ExecResult): void {
  const { stopped, exitCode, stdout, stderr, truncated } = result;
  const { secrets, limits } = run.services;
  const fail = (code: string, what: string, hint?: string): never => {
    // Redacted before it is cut, since half a secret would not be recognised.
    const said = secrets.redact(stderr).trim().slice(-2000).toWellFormed();
    throw new ReinsError(code, `The code of "${step.id}" ${what}.${said && `\n${said}`}`, { hint });
  };
  if (stopped === "timeout") {
    fail(
      "STEP_TIMEOUT",
      `was still running after ${step.timeoutMs ?? defaultTimeoutMs} ms`,
      needsNewRun("Raise its `timeoutMs`."),
    );
  }
  if (stopped === "memory") {
    const limit = `${Math.round(limits.codeMemoryBytes / mebibyte)} MiB`;
    fail(
      "CODE_FAILED",
      "ran out of memory",
      `Use less, or raise the host's \`limits.codeMemoryBytes\` (${limit}) and any \`sandbox.memoryMiB\`.`,
    );
  }
  if (exitCode !== 0) fail("CODE_FAILED", `exited with ${exitCode}`, hintFor(result));
  if (truncated && Buffer.byteLength(stdout) > maxOutputBytes) {
    fail("LIMIT_EXCEEDED", "printed more than 1 MiB", "Write large results to $AGENT_OUTPUT_DIRECTORY.");
  }
  if (result.notUtf8) {
    fail("NOT_UTF8", "printed text that is not UTF-8", "Print UTF-8, or write the bytes to $AGENT_OUTPUT_DIRECTORY.");
  }
}

function hintFor({ exitCode, stderr }: ExecResult): string | undefined {
  if (exitCode === 127) return "Install the program that is missing, on this machine or in the sandbox's image.";
  if (networkFailure.test(stderr)) {
    return "Code steps have no network. Fetch in an earlier step, and pass on a variable.";
  }
  return undefined;
}
