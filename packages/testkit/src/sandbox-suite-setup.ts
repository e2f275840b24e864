import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Confinement, ExecRequest, ExecResult, Sandbox } from "@reins/core";

export interface SandboxSubject {
  /** Called for each case. The suite closes it. */
  open(): Sandbox | Promise<Sandbox>;
  /** It runs commands in the host's workspace, and not only in scratch folders. */
  workspace?: boolean;
  /** It enforces a `Confinement`. */
  confines?: boolean;
  /** It enforces `memoryBytes`. */
  limitsMemory?: boolean;
  /** It has `wrap`. */
  wraps?: boolean;
}

type Changes = Partial<Omit<ExecRequest, "confinement">> & { confinement?: Partial<Confinement> };

export interface SandboxFixture {
  sandbox: Sandbox;
  confinement: Confinement;
  /** Runs a script in the workspace, or in a scratch folder if the subject has no workspace. */
  sh(script: string, changes?: Changes): Promise<ExecResult>;
  /** A path in the workspace. */
  at(name: string): string;
  write(files: Record<string, string>): void;
  read(name: string): string;
}

export type SandboxCases = Record<string, (fixture: SandboxFixture) => Promise<void>>;

export const emptyScratch = { files: [], maxFiles: 10, maxBytes: 10_000 };

export async function withFixture(subject: SandboxSubject, check: SandboxCases[string]): Promise<void> {
  const sandbox = await subject.open();
  const root = realpathSync(mkdtempSync(join(tmpdir(), "reins-sandbox-suite-")));
  const workspace = join(root, "workspace");
  const home = join(root, "home");
  const paths = { protectedPaths: [], readOnlyPaths: [], hiddenPaths: [] };
  const confinement = { workspace, home, writable: true, network: false, ...paths };
  const at = (name: string): string => join(workspace, name);
  try {
    for (const folder of [workspace, home]) mkdirSync(folder);
    await check({
      sandbox,
      confinement,
      at,
      read: (name) => readFileSync(at(name), "utf8"),
      write(files) {
        for (const [name, content] of Object.entries(files)) {
          mkdirSync(dirname(at(name)), { recursive: true });
          writeFileSync(at(name), content);
        }
      },
      sh: (script, changes) =>
        sandbox.exec({
          argv: ["sh", "-c", script],
          env: {},
          timeoutMs: 40_000,
          maxOutputBytes: 100_000,
          signal: new AbortController().signal,
          scratch: subject.workspace ? undefined : emptyScratch,
          ...changes,
          confinement: { ...confinement, ...changes?.confinement },
        }),
    });
  } finally {
    await sandbox.close?.();
    rmSync(root, { recursive: true, force: true });
  }
}
