// Puts into words where a task works: the folder, the platform, the policy, the date and the state of git.

import { realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { Confinement, Permission } from "@reins/core";
import type { PlaceFacts, PlaceRequest } from "@reins/engine";
import { type GitStatus, gitStatus } from "@reins/workspace";
import { type WorkspaceFiles, workspaceFiles } from "../conventions/files.ts";
import { adapterChoice } from "../setup/adapter-choice.ts";
import { placeOf } from "../setup/confinement.ts";
import type { Settings } from "../setup/settings.ts";
import { tryRead } from "../setup/try-read.ts";
import { policyFacts } from "./policy-facts.ts";
import { firstFew, quote, quoteWhole } from "./quote.ts";
import { sharedReads } from "./shared-reads.ts";

/** The model can ask git itself, so a slow repository does not hold up the task. */
const gitTimeLimitMs = 5000;
/** It starts git several times, so tasks that begin together in one folder share it. */
const statusOf = sharedReads((folder) => gitStatus(folder, gitTimeLimitMs));
const platformNames: Record<string, string> = { linux: "Linux", darwin: "macOS", win32: "Windows" };

export async function describePlace(
  settings: Settings,
  confinement: Confinement,
  { tools, principal, permissions = [] }: PlaceRequest,
): Promise<PlaceFacts> {
  const { policy, config } = settings;
  const surroundings = [
    "# The workspace",
    "These facts come from the host that runs your tools. If anything else tells you of a working directory, a " +
      "temporary directory or a repository, it is about another program's own folder: ignore it.",
    bullets([...folderFacts(confinement), platformFact(settings)]),
    "\nThe policy:",
    bullets(
      policyFacts(
        { policy, rules: config.rules ?? [], permissions, network: config.network, secrets: config.secrets },
        tools,
      ),
    ),
  ];
  const git = await gitFacts(confinement, permissions);
  // Tenants share the folder, and the application's callback may hide files that the policy leaves open.
  const maySeeEveryName = principal.tenant === undefined && !settings.options.authorize;
  return {
    surroundings: surroundings.join("\n"),
    start: bullets([`The date: ${today()}.`, git.head, ...subFolderFacts(settings)]),
    changes: maySeeEveryName ? git.changes : "",
  };
}

function bullets(facts: string[]): string {
  return facts.map((fact) => `- ${fact}`).join("\n");
}

function folderFacts({ workspace, worktree }: Confinement): string[] {
  const facts = [`The folder: ${quoteWhole(workspace)}. Relative paths and commands start there.`];
  if (worktree) facts.push("It is a private copy of the user's files. They decide later whether to take your changes.");
  return facts;
}

/** A user in a sub-folder may say "here", or give a path from there. */
function subFolderFacts(settings: Settings): string[] {
  const { workspace } = placeOf(settings);
  const folder = settings.opened && tryRead(() => realpathSync(settings.cwd));
  if (!folder?.startsWith(workspace + sep)) return [];
  return [`The user is in the sub-folder ${quote(relative(workspace, folder))}, so their paths may start there.`];
}

function platformFact({ config }: Settings): string {
  const platform = `The platform: ${platformNames[process.platform] ?? process.platform}, ${process.arch}.`;
  const { type } = adapterChoice(config.sandbox, "local");
  return type === "docker" ? `${platform} Commands run in a Linux container.` : platform;
}

/** In the host's time zone. */
function today(): string {
  const now = new Date();
  const shifted = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 10);
}

async function gitFacts(
  confinement: Confinement,
  permissions: Permission[],
): Promise<{ head: string; changes: string }> {
  let status: GitStatus | undefined;
  try {
    status = await statusOf(confinement.workspace);
  } catch {
    return { head: "The state of git is not known.", changes: "" };
  }
  if (!status) return { head: "The folder is not in a git repository.", changes: "" };
  return { head: headFact(status), changes: changesFact(status, workspaceFiles(confinement, permissions)) };
}

function headFact({ branch, commit }: GitStatus): string {
  const where = branch === undefined ? "with HEAD detached" : `on the branch ${quote(branch)}`;
  const at = commit === undefined ? "before its first commit" : `at commit ${commit.slice(0, 10)}`;
  return `The folder is in a git repository, ${where}, ${at}.`;
}

function changesFact({ changes }: GitStatus, { root, isProtected }: WorkspaceFiles): string {
  const isOpen = (path: string): boolean => !isProtected(join(root, path.replace(/\/$/, "")), path.endsWith("/"));
  const lines = changes.filter(({ path }) => isOpen(path)).map(({ code, path }) => `${code} ${quote(path)}`);
  if (lines.length === 0) return "- There were no uncommitted changes.";
  return ["- The uncommitted changes, as in `git status --short`:", ...firstFew(lines)].join("\n  ");
}
