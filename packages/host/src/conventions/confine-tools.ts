// Makes the `deny` rules on paths hold where no call names the path: in a search, and in a command.
import type { Confinement, Permission, Sandbox } from "@reins/core";
import { contains, protectedFinder } from "@reins/sandbox-kit";

const findProtected = protectedFinder();
/** A rule such as `Read(dist/**)` would otherwise take files from installed packages, and break every command. */
const installedFolders = ["node_modules", ".venv"];

interface ToolSetup {
  confinement: Confinement;
  sandbox(): Promise<Sandbox>;
}

/** What the file tools and the shell are each built with. */
export function confineTools(base: ToolSetup, permissions: Permission[]): { files: ToolSetup; shell: ToolSetup } {
  const deniedTo = (tool: string): string[] =>
    permissions.flatMap(({ decision, tools, paths = [] }) =>
      decision === "deny" && tools.includes(tool) ? paths : [],
    );
  const unreadable = deniedTo("read");
  const unwritable = deniedTo("write").filter((pattern) => !unreadable.includes(pattern));

  async function closeFor(confinement: Confinement): Promise<Confinement> {
    const hidden = await existingMatches(confinement, unreadable);
    const locked = confinement.writable ? await existingMatches(confinement, unwritable) : [];
    return {
      ...confinement,
      hiddenPaths: [...confinement.hiddenPaths, ...hidden],
      readOnlyPaths: [...confinement.readOnlyPaths, ...locked.filter((path) => contains(confinement.workspace, path))],
    };
  }

  async function sandbox(): Promise<Sandbox> {
    const inner = await base.sandbox();
    return {
      name: inner.name,
      confinesWorktrees: inner.confinesWorktrees,
      check: () => inner.check(),
      exec: async (request) => inner.exec({ ...request, confinement: await closeFor(request.confinement) }),
    };
  }

  // They come last, so that no `!` pattern of the policy opens one again.
  const protectedPaths = [...base.confinement.protectedPaths, ...unreadable];
  return { files: { ...base, confinement: { ...base.confinement, protectedPaths } }, shell: { ...base, sandbox } };
}

async function existingMatches(confinement: Confinement, patterns: string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  const namingInstalled = patterns.filter((pattern) => installedFolders.some((folder) => pattern.includes(folder)));
  const protectedPaths = [...patterns, ...installedFolders.map((folder) => `!**/${folder}/**`), ...namingInstalled];
  const matches = await findProtected({ ...confinement, protectedPaths, hiddenPaths: [] });
  return matches.map(({ path }) => path);
}
