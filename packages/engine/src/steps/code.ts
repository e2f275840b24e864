import { extname } from "node:path";
import { type CodeStep, type ExecResult, type Json, ReinsError } from "@reins/core";
import type { Variables } from "../language/variables.ts";
import { readArtifact, saveArtifact } from "../run/artifacts.ts";
import type { Frame } from "../run/frame.ts";

const node = { file: "main.js", program: "node" };
const bash = { file: "main.sh", program: "bash" };
export const codeLanguages: Record<string, { file: string; program: string }> = {
  ...{ python: { file: "main.py", program: "python3" }, node, javascript: node, bash, sh: bash },
};

const mebibyte = 1024 * 1024;
const limits = { maxFiles: 100, maxBytes: 64 * mebibyte, maxOutputBytes: mebibyte, memoryBytes: 1024 * mebibyte };

const mediaTypes: Record<string, string> = {
  ...{ ".csv": "text/csv", ".txt": "text/plain", ".md": "text/markdown", ".html": "text/html" },
  ...{ ".json": "application/json", ".pdf": "application/pdf", ".svg": "image/svg+xml", ".png": "image/png" },
  ...{ ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp" },
};

/** The code can reach only its own folder, so after a crash it is simply run again. */
export function runCode(frame: Frame, step: CodeStep, variables: Variables): Promise<Json> {
  const { run, scope, signal } = frame;
  return scope.child("@exec").value(async () => {
    run.budget.check();
    const { file, program } = codeLanguages[step.language] ?? bash;
    const files = [
      { name: file, content: Buffer.from(step.code) as Uint8Array },
      { name: "variables.json", content: Buffer.from(JSON.stringify(variables.all())) },
    ];
    // Tool results that were too long to show are artifacts too, but they are no step's input.
    const names = run.journal.ledger.artifacts.map(({ name }) => name).filter((name) => !name.startsWith("@"));
    for (const name of new Set(names)) {
      const artifact = await readArtifact(frame, name);
      if (artifact) files.push({ name: `input/${name}`, content: artifact.content });
    }
    const folders =
      'AGENT_VARIABLES_FILE="$PWD/variables.json" AGENT_OUTPUT_DIRECTORY="$PWD/output" AGENT_INPUT_DIRECTORY="$PWD/input"';
    const timeoutMs = step.timeoutMs ?? 60_000;
    await scope.flush();
    const result = await run.services.exec({
      argv: ["sh", "-c", `export ${folders}; exec "$@"`, "sh", program, file],
      env: Object.fromEntries(
        Object.entries(step.environment ?? {}).filter(([name]) => run.services.allowsEnvironment(name)),
      ),
      scratch: { files, maxFiles: limits.maxFiles, maxBytes: limits.maxBytes },
      ...{ timeoutMs, signal, maxOutputBytes: limits.maxOutputBytes, memoryBytes: limits.memoryBytes },
    });
    signal.throwIfAborted();
    refuseFailure(step, result, timeoutMs);
    for (const { name, content } of result.files ?? []) {
      saveArtifact(frame, name, mediaTypes[extname(name).toLowerCase()] ?? "application/octet-stream", content);
    }
    return result.stdout;
  });
}

function refuseFailure(
  { id }: CodeStep,
  { stopped, exitCode, stdout, stderr, truncated }: ExecResult,
  timeoutMs: number,
): void {
  const said = stderr.trim() ? `\n${stderr.trim().slice(-2000)}` : "";
  if (stopped === "timeout") {
    throw new ReinsError("STEP_TIMEOUT", `The code of "${id}" was still running after ${timeoutMs} ms.${said}`, {
      hint: "Raise its `timeoutMs`.",
    });
  }
  if (stopped === "memory")
    throw new ReinsError("CODE_FAILED", `The code of "${id}" ran out of its 1 GiB of memory.${said}`);
  if (exitCode !== 0) throw new ReinsError("CODE_FAILED", `The code of "${id}" exited with ${exitCode}.${said}`);
  if (truncated && Buffer.byteLength(stdout) > limits.maxOutputBytes * 0.99) {
    throw new ReinsError("LIMIT_EXCEEDED", `The code of "${id}" printed more than 1 MiB.`, {
      hint: "Write large results to $AGENT_OUTPUT_DIRECTORY.",
    });
  }
}
