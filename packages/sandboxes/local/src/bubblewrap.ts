import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { type Confinement, messageOf, ReinsError } from "@reins/core";
import {
  closingDescriptors,
  contains,
  type Hold,
  hold,
  type Layout,
  namedAsText,
  onDisk,
  type ProtectedMatch,
  planLayout,
  protectedFinder,
  runProcess,
  tether,
} from "@reins/sandbox-kit";
import { type Confiner, launch, type Place } from "./launch.ts";
import { mountOptions } from "./mounts.ts";
import { failedToStart, lastResort } from "./start-failure.ts";

const isolation = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];
/** When process 1 ends, the kernel ends everything else in the sandbox. It waits for the command and no longer. */
const firstProcess = ["--as-pid-1", "--", "/bin/sh", "-c", '"$@"; exit', "sh"];

export function bubblewrap(): Confiner {
  const findProtected = protectedFinder();

  async function prepare(
    confinement: Confinement,
    place: Place,
    matches: ProtectedMatch[],
  ): Promise<{ options: string[]; held: Hold } & Pick<Layout, "gitExclude">> {
    const { workspace } = confinement;
    const layout = planLayout(place.temporary ? { ...confinement, writable: false } : confinement, matches);
    const network = confinement.network && !place.temporary ? ["--share-net"] : [];
    const options = [...isolation, ...network, ...mountOptions(confinement, layout, place)];
    return { options, gitExclude: layout.gitExclude, held: await hold(workspace, layout.placeholders) };
  }

  return {
    async probe() {
      const options = [...isolation, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", ...firstProcess, ":"];
      const program = locate();
      await promisify(execFile)(program, options, { env: {} }).catch((error: { stderr?: string }) => {
        throw failedToStart(error.stderr || messageOf(error), realpathSync(program));
      });
    },

    exec: (request) =>
      launch(request, async (ready, place) => {
        const program = locate(ready.confinement.workspace);
        // bwrap runs outside the sandbox, so it gets no variables: neither keys to show in /proc nor an LD_PRELOAD.
        const variables = Object.entries({ ...ready.env, TMPDIR: "/tmp" }).flatMap((pair) => ["--setenv", ...pair]);
        if (variables.some((text) => text.includes("\0"))) {
          throw new ReinsError("INVALID_INPUT", "An environment variable holds a NUL character.", {
            hint: "Remove it.",
          });
        }
        const matches = await findProtected(ready.confinement, place.temporary ? [ready.confinement.workspace] : []);
        const { options, gitExclude, held } = await prepare(ready.confinement, place, matches);
        options.push("--chdir", place.cwd, ...(gitExclude ? ["--ro-bind-data", "5", gitExclude.path] : []));
        const wellFormed = variables.map((text) => text.toWellFormed());
        const inputs = [`${[...options, ...wellFormed].join("\0")}\0`, ...(gitExclude ? [gitExclude.content] : [])];
        try {
          const { started, result } = await runProcess({
            ...ready,
            argv: [program, "--args", "4", ...firstProcess, ...tether(ready.argv, "kill -KILL $$")],
            privateInputs: inputs.map(onDisk),
            env: {},
            cwd: "/",
          });
          if (!started && !result.stopped) throw failedToStart(result.stderr, realpathSync(program));
          return result;
        } finally {
          await held.release();
        }
      }),

    async wrap(argv, confinement) {
      const program = locate(confinement.workspace);
      const matches = namedAsText(await findProtected(confinement), confinement.workspace);
      const { options, held } = await prepare(confinement, { cwd: confinement.workspace }, matches);
      // With no --chdir, the program stays in the folder that its caller starts it in.
      const confined = [program, ...options, "--setenv", "TMPDIR", "/tmp", "--", ...argv];
      return { argv: closingDescriptors(confined, 2), dispose: held.release };
    },
  };
}

/** Skips the folders on PATH in which an agent could have left a program of that name. */
function locate(workspace?: string): string {
  const program = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("/node_modules/"))
    .filter((folder) => workspace === undefined || !contains(workspace, folder))
    .map((folder) => join(folder, "bwrap"))
    .find((path) => existsSync(path));
  if (program) return program;
  throw new ReinsError(
    "SANDBOX_UNAVAILABLE",
    "The local sandbox needs bwrap, which is not on PATH outside the workspace.",
    {
      hint: `Install the bubblewrap package, or ${lastResort}`,
    },
  );
}
