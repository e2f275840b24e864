import { resolve } from "node:path";
import { serveAcp } from "@reins/acp";
import { budgetFromFlags } from "../flag-values.ts";
import { catchInterruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { openProject } from "../open-project.ts";
import { readVersion } from "../version.ts";

export default async function acp({ args: [expert], flags }: Invocation): Promise<void> {
  const { runtime, model, worktree } = flags;
  // An editor may start the command anywhere. A session's folder chooses the project, but not what a flag's path means.
  const absolute = (path: string | undefined): string | undefined => path && resolve(path);
  const files = { config: absolute(flags.config), policy: absolute(flags.policy), experts: absolute(flags.experts) };
  await serveAcp({
    expert,
    version: readVersion(),
    runOptions: { runtime, model, worktree, budget: budgetFromFlags(flags) },
    openHost: (session) => openProject(flags, { ...files, ...session, wholeRepository: true }),
    signal: catchInterruption(),
  });
}
