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
import { closeCommand, hasLostItsHost, type OpenCommand, openCommand, openCommandsIn } from "../open-commands.ts";
import type { Settings } from "../settings.ts";
import { gitNotes, gitStateOf } from "./git-notes.ts";
import { type HostFiles, hostFileLister } from "./list.ts";
import { surveyor } from "./survey.ts";
import { type SetAside, sweep } from "./sweep.ts";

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

  async function finish(command: OpenCommand): Promise<SetAside[]> {
    try {
      const renamed = await sweep(workspace, command, survey);
      closeCommand(workspace, command);
      return renamed;
    } catch (error) {
      unswept.add(command.file);
      throw error;
    }
  }

  function begin(files: HostFiles): OpenCommand {
    try {
      return openCommand(workspace, files);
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
    const renamed: SetAside[] = [];
    for (const earlier of openCommandsIn(workspace)) {
      if (hasLostItsHost(earlier) || unswept.has(earlier.file)) renamed.push(...(await finish(earlier)));
    }

    const files = await listHostFiles();
    const confinement = withHostFiles(request.confinement, files.present, files.stores);
    const repositories = files.dotGits.map(gitStateOf);
    const command = begin(files);
    let result: ExecResult;
    try {
      result = await sandbox.exec({ ...request, confinement });
    } finally {
      renamed.push(...(await finish(command)));
    }

    const askGit = async (argv: string[]): Promise<string> => {
      const answer = await sandbox.exec({
        ...request,
        argv,
        confinement: { ...confinement, writable: false, network: false },
        timeoutMs: gitTimeoutMs,
        maxOutputBytes: gitOutputBytes,
      });
      return answer.stdout;
    };
    const notes = [...(result.notes ?? []), ...describeRenamed(renamed, workspace)];
    const hostFiles = [...confinement.readOnlyPaths, ...files.absent];
    for (const before of repositories) notes.push(...(await gitNotes(before, hostFiles, workspace, askGit)));
    return notes.length === 0 ? result : { ...result, notes };
  }

  return {
    exec,
    async confinement() {
      const { present, absent, stores } = await listHostFiles();
      return withHostFiles(base, [...present, ...absent], stores);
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

function describeRenamed(renamed: SetAside[], workspace: string): string[] {
  if (renamed.length === 0) return [];
  const named = renamed.slice(0, mostNamed).map(({ path, name }) => `${relative(workspace, path)} to ${name}`);
  const more = renamed.length > mostNamed ? `, and ${renamed.length - mostNamed} more` : "";
  return [
    `No agent creates what the host or git would later run or obey, so the host renamed ${printable(named.join(", "))}` +
      `${more}. Tell the person, who can rename it back.`,
  ];
}
