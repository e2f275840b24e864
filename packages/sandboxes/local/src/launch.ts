import { delimiter, dirname } from "node:path";
import type { ExecRequest, ExecResult, Sandbox } from "@reins/core";
import { withScratch } from "@reins/sandbox-kit";

const defaultPath = "/usr/local/bin:/usr/bin:/bin";
/** Room for what a program maps and never touches, such as its threads' stacks. */
const untouchedBytes = 1024 ** 3;
const allocationFailure = /MemoryError|out of memory|cannot allocate|allocation failed|bad_alloc/i;

/** The local sandbox of one operating system. */
export interface PlatformSandbox extends Required<Pick<Sandbox, "exec" | "wrap">> {
  /** Throws `SANDBOX_UNAVAILABLE` unless a trivial command runs. */
  probe(): Promise<void>;
}

/** Where a command runs. */
export interface WorkFolders {
  cwd: string;
  /** A private folder for temporary files. Present only if the command runs in a scratch folder, as code steps do. */
  temporary?: string;
}

/** Prepares a command's folders, environment and memory limit, and has `run` run it. Every local sandbox uses this. */
export async function launch(
  request: ExecRequest,
  run: (request: ExecRequest, folders: WorkFolders) => Promise<ExecResult>,
): Promise<ExecResult> {
  const { scratch, confinement, memoryBytes } = request;

  async function runIn(folders: WorkFolders, signal: AbortSignal): Promise<ExecResult> {
    const prepared = { ...request, signal, argv: withMemoryLimit(request), env: environment(request, folders) };
    const result = await run(prepared, folders);
    const failed = result.exitCode !== 0 && !result.stopped;
    const ranOutOfMemory = memoryBytes !== undefined && failed && allocationFailure.test(result.stderr);
    return ranOutOfMemory ? { ...result, stopped: "memory" } : result;
  }

  if (!scratch) return runIn({ cwd: confinement.workspace }, request.signal);
  return withScratch(scratch, (cwd, temporary, _cleanup, overfull) =>
    runIn({ cwd, temporary }, AbortSignal.any([request.signal, overfull])),
  );
}

function environment({ env, confinement }: ExecRequest, { cwd, temporary }: WorkFolders): Record<string, string> {
  const nodeFolder = dirname(process.execPath);
  const folders = env.PATH === undefined ? [nodeFolder, defaultPath] : [...env.PATH.split(delimiter), nodeFolder];
  return {
    HOME: temporary ? cwd : confinement.home,
    ...env,
    ...(temporary && { TMPDIR: temporary }),
    PATH: [...new Set(folders)].join(delimiter),
  };
}

/**
 * `runProcess` polls the memory in use. This adds a kernel limit, for a program that allocates too fast for polling. It
 * limits data and not address space, because V8 reserves gigabytes of address space.
 */
function withMemoryLimit({ argv, memoryBytes }: ExecRequest): string[] {
  if (memoryBytes === undefined) return argv;
  const kilobytes = Math.ceil((memoryBytes + untouchedBytes) / 1024);
  return ["/bin/sh", "-c", `ulimit -c 0; ulimit -d ${kilobytes} 2>/dev/null; exec "$@"`, "sh", ...argv];
}
