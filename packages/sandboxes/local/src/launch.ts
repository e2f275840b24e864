import { delimiter, dirname } from "node:path";
import type { ExecRequest, ExecResult, Sandbox } from "@reins/core";
import { withScratch } from "@reins/sandbox-kit";

const defaultPath = "/usr/local/bin:/usr/bin:/bin";
/** Room for what a program maps and never touches, such as its threads' stacks. */
const untouchedBytes = 1024 ** 3;
const allocationFailure = /MemoryError|out of memory|cannot allocate|allocation failed|bad_alloc/i;

/** One operating system's means of confinement. */
export interface Confiner extends Required<Pick<Sandbox, "exec" | "wrap">> {
  /** Throws `SANDBOX_UNAVAILABLE` unless a trivial command runs. */
  probe(): Promise<void>;
}

/** Where a command runs. */
export interface Place {
  cwd: string;
  /** Present in scratch mode: the private folder for temporary files. */
  temporary?: string;
}

/** What every local way of running a command shares: its folder, its environment and its memory limit. */
export async function launch(
  request: ExecRequest,
  run: (request: ExecRequest, place: Place) => Promise<ExecResult>,
): Promise<ExecResult> {
  const { scratch, confinement, memoryBytes } = request;
  const runIn = async (place: Place, signal: AbortSignal): Promise<ExecResult> => {
    const result = await run(
      { ...request, signal, argv: withMemoryLimit(request), env: environment(request, place) },
      place,
    );
    const failed = memoryBytes !== undefined && result.exitCode !== 0 && !result.stopped;
    return failed && allocationFailure.test(result.stderr) ? { ...result, stopped: "memory" } : result;
  };
  return scratch
    ? withScratch(scratch, (cwd, temporary, _held, overfull) =>
        runIn({ cwd, temporary }, AbortSignal.any([request.signal, overfull])),
      )
    : runIn({ cwd: confinement.workspace }, request.signal);
}

function environment({ env, confinement }: ExecRequest, { cwd, temporary }: Place): Record<string, string> {
  const node = dirname(process.execPath);
  const folders = env.PATH === undefined ? [node, defaultPath] : [...env.PATH.split(delimiter), node];
  return {
    HOME: temporary ? cwd : confinement.home,
    ...env,
    ...(temporary && { TMPDIR: temporary }),
    PATH: [...new Set(folders)].join(delimiter),
  };
}

/**
 * Memory in use is watched from outside. This is the kernel's backstop for a program that outruns the watcher. It
 * limits data and not address space, of which V8 reserves gigabytes.
 */
function withMemoryLimit({ argv, memoryBytes }: ExecRequest): string[] {
  if (memoryBytes === undefined) return argv;
  const kilobytes = Math.ceil((memoryBytes + untouchedBytes) / 1024);
  return ["/bin/sh", "-c", `ulimit -c 0; ulimit -d ${kilobytes} 2>/dev/null; exec "$@"`, "sh", ...argv];
}
