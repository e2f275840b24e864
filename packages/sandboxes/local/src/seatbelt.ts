import { execFile } from "node:child_process";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Confinement, messageOf, ReinsError } from "@reins/core";
import {
  closingDescriptors,
  endingWithHost,
  planLayout,
  protectedFinder,
  runProcess,
  widenToUtf8Paths,
} from "@reins/sandbox-kit";
import { launch, type PlatformSandbox, type WorkFolders } from "./launch.ts";
import { seatbeltProfile } from "./seatbelt-profile.ts";

const program = "/usr/bin/sandbox-exec";

/** The local sandbox on macOS, whose sandboxing is called Seatbelt. */
export function seatbelt(): PlatformSandbox {
  const findProtected = protectedFinder();
  let probeSucceeded = false;

  /** The start of a command line. It ends with a call of `env`, so more variables and then the command can follow. */
  async function prepare(
    confinement: Confinement,
    folders: WorkFolders,
  ): Promise<{ argv: string[]; dispose(): Promise<void> }> {
    const scratch = folders.temporary !== undefined;
    const found = await findProtected(confinement, scratch ? [confinement.workspace] : []);
    const matches = widenToUtf8Paths(found, confinement.workspace);
    const layout = planLayout({ ...confinement, writable: confinement.writable && !scratch }, matches);
    const systemTemporary = await realpath(tmpdir());
    const temporary = folders.temporary ?? (await mkdtemp(join(systemTemporary, "reins-tmp-")));
    const own = scratch ? [temporary, folders.cwd] : [temporary];
    const profile = seatbeltProfile(confinement, layout, { own, shared: ["/private/tmp", systemTemporary], scratch });
    return {
      argv: [program, "-p", profile, "/usr/bin/env", `TMPDIR=${temporary}`],
      async dispose() {
        // `withScratch` removes its own temporary folder.
        if (!scratch) await rm(temporary, { recursive: true, force: true });
      },
    };
  }

  async function probe(): Promise<void> {
    if (probeSucceeded) return;
    const confinement = {
      workspace: "/var/empty",
      home: "/var/empty",
      writable: false,
      network: true,
      protectedPaths: [],
      readOnlyPaths: [],
      hiddenPaths: [],
    };
    const layout = {
      writable: false,
      masked: [{ path: "/var/empty", isFolder: true }],
      locked: [],
      pinned: [],
      placeholders: [],
    };
    const profile = seatbeltProfile(confinement, layout, { own: [], shared: [], scratch: false });
    await promisify(execFile)(program, ["-p", profile, "/usr/bin/true"]).catch((error: { stderr?: string }) => {
      throw new ReinsError("SANDBOX_UNAVAILABLE", `sandbox-exec could not start: ${error.stderr || messageOf(error)}`, {
        hint: "It cannot run inside another sandbox. Set `sandbox: docker`, or `sandbox: none` to run commands unconfined.",
      });
    });
    probeSucceeded = true;
  }

  return {
    probe,
    exec: (request) =>
      launch(request, async (prepared, folders) => {
        await probe();
        const { argv, dispose } = await prepare(prepared.confinement, folders);
        // The watcher's shell runs outside the sandbox, so the variables are set only inside.
        const { TMPDIR: _, ...env } = prepared.env;
        const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
        const command = endingWithHost([...argv, ...variables, ...prepared.argv]);
        try {
          const { result } = await runProcess({ ...prepared, argv: command, env: {}, cwd: folders.cwd });
          return result;
        } finally {
          await dispose();
        }
      }),
    async wrap(argv, confinement) {
      await probe();
      const prepared = await prepare(confinement, { cwd: confinement.workspace });
      return { argv: closingDescriptors([...prepared.argv, ...argv], 2), dispose: prepared.dispose };
    },
  };
}
