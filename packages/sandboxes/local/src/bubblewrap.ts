import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { type Confinement, messageOf, ReinsError, type WorktreeConfinement } from "@reins/core";
import {
  type Cleanup,
  closingDescriptors,
  contains,
  endingWithHost,
  holdPlaceholders,
  type Layout,
  onDisk,
  type ProtectedMatch,
  planLayout,
  protectedFinder,
  runProcess,
  widenToUtf8Paths,
} from "@reins/sandbox-kit";
import { launch, type PlatformSandbox, type WorkFolders } from "./launch.ts";
import { mountOptions } from "./mounts.ts";
import { proxyOptions, withRelay } from "./proxy.ts";
import { failedToStart, otherSandboxesHint } from "./start-failure.ts";
import { type Borrowing, borrowedMount, borrowingNotes, mountableFolders } from "./worktree-mounts.ts";

const isolation = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];
/** When process 1 ends, the kernel ends everything else in the sandbox. It waits for the command and no longer. */
const firstProcess = ["--as-pid-1", "--", "/bin/sh", "-c", '"$@"; exit', "sh"];

/** bwrap reads these from the pipes that `runProcess` makes for `privateInputs`. */
const optionsDescriptor = "4";
const gitExcludeDescriptor = "5";

/** The local sandbox on Linux. */
export function bubblewrap(): PlatformSandbox {
  const findProtected = protectedFinder();
  const overlaySupport = new WeakMap<WorktreeConfinement, Promise<boolean>>();

  async function borrowingFor(program: string, { worktree }: Confinement, wanted: Borrowing): Promise<Borrowing> {
    if (!worktree || worktree.borrowed.length === 0) return wanted;
    if (!overlaySupport.has(worktree)) overlaySupport.set(worktree, canMountOverlays(program, worktree));
    return (await overlaySupport.get(worktree)) ? wanted : "read-only bind";
  }

  async function prepare(
    confinement: Confinement,
    folders: WorkFolders,
    matches: ProtectedMatch[],
    borrowing: Borrowing,
  ): Promise<{ options: string[]; cleanup: Pick<Cleanup, "release"> } & Pick<Layout, "gitExclude">> {
    const { workspace } = confinement;
    const layout = planLayout(folders.temporary ? { ...confinement, writable: false } : confinement, matches);
    const network = confinement.network && !folders.temporary ? ["--share-net"] : [];
    const options = [...isolation, ...network, ...mountOptions(confinement, layout, folders, borrowing)];
    const cleanup = await holdAllPlaceholders(workspace, layout);
    return { options, gitExclude: layout.gitExclude, cleanup };
  }

  return {
    async probe() {
      const options = [...isolation, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", ...firstProcess, ":"];
      const program = findBwrap();
      await promisify(execFile)(program, options, { env: {} }).catch((error: { stderr?: string }) => {
        throw failedToStart(error.stderr || messageOf(error), realpathSync(program));
      });
    },

    exec: (request) =>
      launch(request, async (prepared, folders) => {
        const { confinement, proxy } = prepared;
        const program = findBwrap(confinement);
        const variables = variableOptions(prepared.env);
        const argv = proxy ? withRelay(prepared.argv, findProgram("socat", confinement)) : prepared.argv;
        const unreachable = folders.temporary ? [confinement.workspace] : [];
        const matches = await findProtected(confinement, unreachable);
        const borrowing = folders.temporary ? "overlay" : await borrowingFor(program, confinement, "overlay");

        const { options, gitExclude, cleanup } = await prepare(confinement, folders, matches, borrowing);
        options.push("--chdir", folders.cwd);
        if (gitExclude) options.push("--ro-bind-data", gitExcludeDescriptor, gitExclude.path);
        options.push(...variables, ...proxyOptions(proxy));
        const inputs = [`${options.join("\0")}\0`];
        if (gitExclude) inputs.push(gitExclude.content);

        try {
          const { started, result } = await runProcess({
            ...prepared,
            argv: [program, "--args", optionsDescriptor, ...firstProcess, ...endingWithHost(argv, "kill -KILL $$")],
            privateInputs: inputs.map(onDisk),
            // bwrap runs outside the sandbox, so it gets no variables: neither keys to show in /proc nor an LD_PRELOAD.
            env: {},
            cwd: "/",
          });
          if (!started && !result.stopped) throw failedToStart(result.stderr, realpathSync(program));
          const worktree = folders.temporary ? undefined : confinement.worktree;
          const notes = worktree ? borrowingNotes(worktree, borrowing, result) : [];
          return notes.length > 0 ? { ...result, notes } : result;
        } finally {
          await cleanup.release();
        }
      }),

    async wrap(argv, confinement, proxy) {
      const program = findBwrap(confinement);
      const matches = widenToUtf8Paths(await findProtected(confinement), confinement.workspace);
      // The program runs beside commands, and only one overlay at a time may write to a layer.
      const borrowing = await borrowingFor(program, confinement, "read-only overlay");
      const { options, cleanup } = await prepare(confinement, { cwd: confinement.workspace }, matches, borrowing);
      // With no --chdir, the program stays in the folder that its caller starts it in.
      const relayed = proxy ? withRelay(argv, findProgram("socat", confinement)) : argv;
      const confined = [program, ...options, ...proxyOptions(proxy), "--setenv", "TMPDIR", "/tmp", "--", ...relayed];
      return { argv: closingDescriptors(confined, 2), dispose: cleanup.release };
    },
  };
}

async function holdAllPlaceholders(workspace: string, layout: Layout): Promise<Pick<Cleanup, "release">> {
  const inWorkspace = await holdPlaceholders(workspace, layout.placeholders);
  if (!layout.repository) return inWorkspace;
  try {
    const inRepository = await holdPlaceholders(layout.repository.lockFolder, layout.repository.placeholders);
    return { release: () => inRepository.release().then(inWorkspace.release) };
  } catch (error) {
    await inWorkspace.release();
    throw error;
  }
}

/** Overlays need bubblewrap 0.11, Linux 5.11 and a file system that can hold the layers. Only a trial shows all three. */
function canMountOverlays(program: string, worktree: WorktreeConfinement): Promise<boolean> {
  const overlays = mountableFolders(worktree).flatMap((folder) => borrowedMount(folder, "overlay"));
  const options = [...isolation, "--ro-bind", "/", "/", ...overlays, ...firstProcess, ":"];
  return new Promise((resolve) => execFile(program, options, { env: {} }, (error) => resolve(!error)));
}

/** bwrap's options that set the command's environment. */
function variableOptions(env: Record<string, string>): string[] {
  const options = Object.entries({ ...env, TMPDIR: "/tmp" }).flatMap(([name, value]) => {
    if (!name.includes("\0") && !value.includes("\0")) return ["--setenv", name, value];
    throw new ReinsError("INVALID_INPUT", `The environment variable ${JSON.stringify(name)} holds a NUL character.`, {
      hint: "Remove it.",
    });
  });
  // `onDisk` would take a lone surrogate for an escaped byte.
  return options.map((text) => text.toWellFormed());
}

/** Skips the folders on PATH in which an agent could have left a program of that name. */
function findProgram(name: string, { workspace, worktree, repository }: Partial<Confinement>): string | undefined {
  const untrusted = [workspace, worktree?.sourceRoot, repository?.commonFolder].filter((path) => path !== undefined);
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("/node_modules/"))
    .filter((folder) => !untrusted.some((path) => contains(path, folder)))
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

function findBwrap(confinement: Partial<Confinement> = {}): string {
  const program = findProgram("bwrap", confinement);
  if (program) return program;
  throw new ReinsError(
    "SANDBOX_UNAVAILABLE",
    "The local sandbox needs bwrap, which is not on PATH outside the workspace.",
    {
      hint: `Install the bubblewrap package, or ${otherSandboxesHint}`,
    },
  );
}
