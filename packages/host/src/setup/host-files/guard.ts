import { relative } from "node:path";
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
import { type HostFiles, hostFileLister } from "./list.ts";
import { inDoubt, type SetAside, type Swept, sweep } from "./quarantine.ts";
import { watchLinks } from "./replaced-links.ts";
import { surveyor } from "./scan.ts";
import { gitNotes, gitStateOf, statesToCheck } from "./stale-in-git.ts";

const gitTimeoutMs = 30_000;
const gitOutputBytes = 8192;
const mostNamed = 10;

/** Keeps agents from the host files as they are at each call, since other runs and people change them. */
export interface Guard {
  /** For judging a file tool's write. */
  confinement(): Promise<Confinement>;
  exec(sandbox: Sandbox, request: ExecRequest): Promise<ExecResult>;
  /** For a server, which outlives any one command. */
  forServer(confinement: Confinement): Promise<Confinement>;
}

export function createGuard(settings: Settings, store: Store, base: Confinement): Guard {
  const { workspace } = base;
  const survey = surveyor(workspace, base.hiddenPaths);
  const listHostFiles = hostFileLister(settings, store, base, survey);
  const unswept = new Set<string>();

  async function finish(command: CommandRecord, request: ExecRequest, replacedLinks: SetAside[]): Promise<Swept> {
    try {
      const swept = await sweep(workspace, command, survey);
      swept.renamed.push(...replacedLinks);
      if (swept.renamed.length > 0) warn(request, renamedWarning(swept.renamed, workspace));
      if (swept.failure) throw swept.failure;
      removeCommandRecord(workspace, command);
      return swept;
    } catch (error) {
      unswept.add(command.file);
      throw error;
    }
  }

  /** A person may have worked here for days since that command, so nothing is renamed on its account. */
  async function settle(earlier: CommandRecord): Promise<void> {
    const doubtful = await inDoubt(workspace, earlier, survey);
    if (doubtful.length === 0) return removeCommandRecord(workspace, earlier);
    const names = printable(doubtful.map((path) => relative(workspace, path)).join(", "));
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

  function begin(files: HostFiles): CommandRecord {
    try {
      return writeCommandRecord(workspace, files);
    } catch (cause) {
      throw new ReinsError("SANDBOX_UNAVAILABLE", `The host's files could not be protected: ${messageOf(cause)}.`, {
        hint: "Make the workspace writable for this user, or set runtime.filesystem to read-only.",
        cause,
      });
    }
  }

  async function exec(sandbox: Sandbox, request: ExecRequest): Promise<ExecResult> {
    if (!request.confinement.writable) {
      const { stores } = await survey("without packages");
      const hiddenPaths = [...request.confinement.hiddenPaths, ...stores];
      return sandbox.exec({ ...request, confinement: { ...request.confinement, hiddenPaths } });
    }
    // First, or what a dead host's command left would be listed as the operator's.
    for (const earlier of commandRecordsIn(workspace)) {
      if (isOrphaned(earlier) || unswept.has(earlier.file)) await settle(earlier);
    }

    const files = await listHostFiles();
    const confinement = withHostFiles(request.confinement, files.present, files.stores);
    const repositories = files.allDotGits.map(gitStateOf);
    const replacedLinks = watchLinks(confinement);
    const command = begin(files);
    let result: ExecResult;
    let swept: Swept;
    try {
      result = await sandbox.exec({ ...request, confinement });
    } finally {
      swept = await finish(command, request, replacedLinks());
    }

    const askGit = async (argv: string[]): Promise<string> => {
      const answer = await sandbox.exec({
        ...request,
        argv,
        confinement: { ...confinement, writable: false, network: false },
        // A command that was cut short may have committed first.
        signal: new AbortController().signal,
        timeoutMs: gitTimeoutMs,
        maxOutputBytes: gitOutputBytes,
      });
      return answer.stdout;
    };
    const notes = [...(result.notes ?? []), ...describeRenamed(swept.renamed, workspace), ...busyNotes(result)];
    const hostFiles = [...confinement.readOnlyPaths, ...files.absent, ...files.absentModules];
    for (const before of statesToCheck(repositories, swept)) {
      const told = await gitNotes(before, hostFiles, workspace, askGit);
      notes.push(...told.notes);
      for (const warning of told.warnings) warn(request, warning);
    }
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
      return withHostFiles(confinement, present, stores);
    },
  };
}

function withHostFiles(confinement: Confinement, readOnly: string[], hidden: string[]): Confinement {
  return {
    ...confinement,
    readOnlyPaths: [...new Set([...confinement.readOnlyPaths, ...readOnly])],
    hiddenPaths: [...new Set([...confinement.hiddenPaths, ...hidden])],
  };
}

/** A call that was cancelled is over, and its run may take no more notices. */
function warn(request: ExecRequest, message: string): void {
  if (request.warn && !request.signal.aborted) request.warn(message);
  else console.warn(`warning: ${message}`);
}

function renamedWarning(renamed: SetAside[], workspace: string): string {
  const named = renamed.map(({ path, name }) => `${relative(workspace, path)} to ${name}`);
  return (
    `The host renamed what appeared during an agent's command and would later be run or obeyed: ` +
    `${printable(named.join(", "))}. Rename back what you made or trust. Until then git takes a tracked one for deleted.`
  );
}

function describeRenamed(renamed: SetAside[], workspace: string): string[] {
  if (renamed.length === 0) return [];
  const named = renamed.slice(0, mostNamed).map(({ path, name }) => `${relative(workspace, path)} to ${name}`);
  const more = renamed.length > mostNamed ? `, and ${renamed.length - mostNamed} more` : "";
  return [
    `No agent creates what the host or git would later run or obey, so the host renamed ${printable(named.join(", "))}` +
      `${more}. Tell the person, who can rename it back.`,
  ];
}
