import { execFile } from "node:child_process";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Confinement, messageOf, ReinsError } from "@reins/core";
import { closingDescriptors, namedAsText, planLayout, protectedFinder, runProcess, tether } from "@reins/sandbox-kit";
import { type Confiner, launch, type Place } from "./launch.ts";
import { seatbeltProfile } from "./seatbelt-profile.ts";

const program = "/usr/bin/sandbox-exec";

export function seatbelt(): Confiner {
  const findProtected = protectedFinder();
  let proven = false;

  /** A command line that ends inside `env`, so that more variables and then the command can follow. */
  async function prepare(
    confinement: Confinement,
    place: Place,
  ): Promise<{ argv: string[]; dispose(): Promise<void> }> {
    const scratch = place.temporary !== undefined;
    const found = await findProtected(confinement, scratch ? [confinement.workspace] : []);
    const matches = namedAsText(found, confinement.workspace);
    const layout = planLayout({ ...confinement, writable: confinement.writable && !scratch }, matches);
    const root = await realpath(tmpdir());
    const temporary = place.temporary ?? (await mkdtemp(join(root, "reins-tmp-")));
    const own = scratch ? [temporary, place.cwd] : [temporary];
    const profile = seatbeltProfile(confinement, layout, { own, shared: ["/private/tmp", root], scratch });
    return {
      argv: [program, "-p", profile, "/usr/bin/env", `TMPDIR=${temporary}`],
      dispose: async () => (scratch ? undefined : rm(temporary, { recursive: true, force: true })),
    };
  }

  async function probe(): Promise<void> {
    if (proven) return;
    const nothing = { protectedPaths: [], readOnlyPaths: [], hiddenPaths: [] };
    const confinement = { workspace: "/var/empty", home: "/var/empty", writable: false, network: true, ...nothing };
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
    proven = true;
  }

  return {
    probe,
    exec: (request) =>
      launch(request, async (ready, place) => {
        await probe();
        const { argv, dispose } = await prepare(ready.confinement, place);
        // The tether's shell runs outside the sandbox, so the variables are set only inside.
        const { TMPDIR: _, ...env } = ready.env;
        const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
        const command = tether([...argv, ...variables, ...ready.argv]);
        try {
          return (await runProcess({ ...ready, argv: command, env: {}, cwd: place.cwd })).result;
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
