// Host files are the files that the host or git would later run or obey: configurations, policies, Actions, git hooks
// and the code that those load. An agent that could write one would escape its policy. docs/policy.md has the list.
import { dirname, join, relative } from "node:path";
import {
  type Confinement,
  type ExecRequest,
  type ExecResult,
  messageOf,
  ReinsError,
  type Sandbox,
  type Store,
} from "@reins/core";
import { printable } from "@reins/sandbox-kit";
import {
  type CommandRecord,
  commandRecordsIn,
  isOrphaned,
  removeCommandRecord,
  writeCommandRecord,
} from "../command-records.ts";
import type { Settings } from "../settings.ts";
import { tryStat } from "../try-read.ts";
import { busyNotes } from "./busy-notes.ts";
import { createBorrowedStoreFinder } from "./host-files-in-copy.ts";
import { createHostFileLister, type HostFiles } from "./list.ts";
import { checkOutsideFiles, createRepositoryFinder, type RunReadOnly } from "./outer-repository.ts";
import { listSuspects, type QuarantineResult, quarantine, type Renamed } from "./quarantine.ts";
import { watchLinks } from "./replaced-links.ts";
import { createScanner } from "./scan.ts";
import { checkStaleHostFiles, gitStateOf, type StaleFileReport, statesToCheck } from "./stale-in-git.ts";

const gitTimeoutMs = 30_000;
const gitOutputBytes = 8192;
const maxNamesInNote = 10;

/**
 * Keeps agents from changing host files. They are listed anew at each call, since people and other runs change them.
 */
export interface Guard {
  /** The confinement by which a file tool's write is decided. */
  confinement(): Promise<Confinement>;
  /** Runs a command with the host files read-only, and afterwards renames any that the command created. */
  exec(sandbox: Sandbox, request: ExecRequest): Promise<ExecResult>;
  /** The confinement for an MCP server. It outlives any one command, so only existing host files are covered. */
  forServer(confinement: Confinement): Promise<Confinement>;
}

export function createGuard(settings: Settings, store: Store, base: Confinement): Guard {
  const { workspace, worktree } = base;
  // A record in the copy would be a file that the command seems to have made.
  const recordsOwner = worktree ? dirname(worktree.root) : workspace;
  const scan = createScanner(workspace, base.hiddenPaths);
  const listHostFiles = createHostFileLister(settings, store, base, scan);
  const findBorrowedStores = createBorrowedStoreFinder(worktree);
  const findRepository = createRepositoryFinder(base);
  /** The record files of this host's commands whose quarantine failed. */
  const uncheckedRecords = new Set<string>();

  async function quarantineAfter(
    command: CommandRecord,
    request: ExecRequest,
    replacedLinks: Renamed[],
  ): Promise<QuarantineResult> {
    try {
      const quarantined = await quarantine(workspace, command, scan);
      quarantined.renamed.push(...replacedLinks);
      if (quarantined.renamed.length > 0) warn(request, renamedWarning(quarantined.renamed, workspace));
      if (quarantined.failure) throw quarantined.failure;
      removeCommandRecord(recordsOwner, command);
      return quarantined;
    } catch (error) {
      uncheckedRecords.add(command.file);
      throw error;
    }
  }

  /**
   * Throws if a command that was never checked may have planted something. Nothing is renamed, because a person may
   * have worked here for days since that command.
   */
  async function checkOldRecord(earlier: CommandRecord): Promise<void> {
    const suspects = await listSuspects(workspace, earlier, scan);
    if (suspects.length === 0) return removeCommandRecord(recordsOwner, earlier);

    const names = printable(suspects.map((path) => relative(workspace, path)).join(", "));
    throw new ReinsError(
      "SANDBOX_UNAVAILABLE",
      `An earlier command ended unchecked, and the host cannot tell whether it or a person made these: ${names}.`,
      {
        hint:
          "No command runs here until a person has looked. Remove those that are not yours. " +
          `To keep the rest, remove ${earlier.file}, the record of that command.`,
      },
    );
  }

  function recordCommand(files: HostFiles): CommandRecord {
    try {
      return writeCommandRecord(recordsOwner, files);
    } catch (cause) {
      throw new ReinsError("SANDBOX_UNAVAILABLE", `The host's files could not be protected: ${messageOf(cause)}.`, {
        hint: "Make the workspace writable for this user, or set runtime.filesystem to read-only.",
        cause,
      });
    }
  }

  async function checkEarlierCommands(request: ExecRequest): Promise<void> {
    for (const earlier of commandRecordsIn(recordsOwner)) {
      if (!isOrphaned(earlier) && !uncheckedRecords.has(earlier.file)) continue;
      // No person works in a worktree, so whatever has appeared there is the command's.
      if (worktree) await quarantineAfter(earlier, request, []);
      else await checkOldRecord(earlier);
    }
  }

  async function withStoresHidden(confinement: Confinement): Promise<Confinement> {
    const { stores } = await scan("without packages");
    return withHostFiles(confinement, [], [...stores, ...(await findBorrowedStores())]);
  }

  async function exec(sandbox: Sandbox, request: ExecRequest): Promise<ExecResult> {
    // Otherwise the command's record would make the folder again, and the command would run on no files.
    if (!tryStat(workspace)?.isDirectory()) {
      throw new ReinsError("SANDBOX_UNAVAILABLE", `The workspace ${workspace} is no longer there.`, {
        hint: "Put the folder back, and resume.",
      });
    }

    const askAboutRepository: RunReadOnly = async (argv, repository) =>
      runReadOnly(sandbox, request, { ...(await withStoresHidden(request.confinement)), repository }, argv);
    const repository = sandbox.confinesWorktrees ? await findRepository(askAboutRepository) : undefined;
    const requested = repository ? { ...request.confinement, repository } : request.confinement;
    if (!requested.writable) return sandbox.exec({ ...request, confinement: await withStoresHidden(requested) });

    // This must come before the listing, which would take what a dead host's command left for the operator's files.
    await checkEarlierCommands(request);

    const files = await listHostFiles(repository);
    const confinement = withHostFiles(requested, files.present, [...files.stores, ...(await findBorrowedStores())]);
    const repositories = files.allDotGits.map(gitStateOf);
    const enclosing = repository && repository.root !== workspace && gitStateOf(join(repository.root, ".git"));
    if (enclosing) repositories.push(enclosing);
    const listReplacedLinks = watchLinks(confinement);
    const command = recordCommand(files);

    let result: ExecResult;
    let quarantined: QuarantineResult;
    try {
      result = await sandbox.exec({ ...request, confinement });
    } finally {
      quarantined = await quarantineAfter(command, request, listReplacedLinks());
    }

    const run = (argv: string[]): Promise<ExecResult> => runReadOnly(sandbox, request, confinement, argv);
    const outputOf = async (argv: string[]): Promise<string> => (await run(argv)).stdout;
    const hostFiles = [...confinement.readOnlyPaths, ...files.absent, ...files.absentModules];
    const reports: StaleFileReport[] = [];
    for (const before of statesToCheck(repositories, quarantined)) {
      reports.push(await checkStaleHostFiles(before, hostFiles, workspace, outputOf));
    }
    if (enclosing) reports.push(await checkOutsideFiles(confinement, repository, enclosing, result, run));
    for (const warning of reports.flatMap(({ warnings }) => warnings)) warn(request, warning);

    const notes = [
      ...(result.notes ?? []),
      ...renamedNotes(quarantined.renamed, workspace),
      ...busyNotes(result, worktree),
      ...reports.flatMap((report) => report.notes),
    ];
    return notes.length === 0 ? result : { ...result, notes };
  }

  return {
    exec,
    async confinement() {
      const { present, absent, absentModules, stores } = await listHostFiles();
      const modules = absentModules.filter((path) => !tryStat(path)?.isDirectory());
      return withHostFiles(base, [...present, ...absent, ...modules], stores);
    },
    async forServer(confinement) {
      const { present, stores } = await listHostFiles();
      return withHostFiles(confinement, present, [...stores, ...(await findBorrowedStores())]);
    },
  };
}

/** Runs a program in the sandbox of `request`, with no way to write or to reach the network. */
function runReadOnly(
  sandbox: Sandbox,
  request: ExecRequest,
  confinement: Confinement,
  argv: string[],
): Promise<ExecResult> {
  return sandbox.exec({
    ...request,
    argv,
    confinement: { ...confinement, writable: false, network: false },
    // Not the command's own signal: a command that was cancelled may have committed first.
    signal: new AbortController().signal,
    timeoutMs: gitTimeoutMs,
    maxOutputBytes: gitOutputBytes,
  });
}

function withHostFiles(confinement: Confinement, readOnly: string[], hidden: string[]): Confinement {
  return {
    ...confinement,
    readOnlyPaths: [...new Set([...confinement.readOnlyPaths, ...readOnly])],
    hiddenPaths: [...new Set([...confinement.hiddenPaths, ...hidden])],
  };
}

/** Warns in the run or, after a cancellation, on the console, since the run may then record no more notices. */
function warn(request: ExecRequest, message: string): void {
  if (request.warn && !request.signal.aborted) request.warn(message);
  else console.warn(`warning: ${message}`);
}

function renamedWarning(renamed: Renamed[], workspace: string): string {
  const named = renamed.map(({ path, name }) => `${relative(workspace, path)} to ${name}`);
  return (
    `The host renamed what appeared during an agent's command and would later be run or obeyed: ` +
    `${printable(named.join(", "))}. Rename back what you made or trust. Until then git takes a tracked one for deleted.`
  );
}

function renamedNotes(renamed: Renamed[], workspace: string): string[] {
  if (renamed.length === 0) return [];
  const named = renamed.slice(0, maxNamesInNote).map(({ path, name }) => `${relative(workspace, path)} to ${name}`);
  const more = renamed.length > maxNamesInNote ? `, and ${renamed.length - maxNamesInNote} more` : "";
  return [
    `No agent creates what the host or git would later run or obey, so the host renamed ${printable(named.join(", "))}` +
      `${more}. Tell the person, who can rename it back.`,
  ];
}
