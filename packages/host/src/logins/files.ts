// Stores sign-ins to MCP servers. They are outside the project, so that none can leave in a commit or an archive.

import { realpathSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { type AgentPrincipal, messageOf, ReinsError } from "@reins/core";
import { sha256 } from "@reins/engine";
import type { LoginStore } from "@reins/mcp";
import { withLock } from "../changes/lock.ts";
import { identityOf } from "../principal.ts";
import { replaceFile } from "../replace-file.ts";
import { loginsFolder } from "../setup/state-folder.ts";

function nameOf(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 32);
}

/** Holds all the sign-ins of one tenant in one project, and no others. */
export function tenantLoginsFolder(baseDir: string, tenant: string | undefined): string {
  return join(loginsFolder(), nameOf(realpathSync.native(baseDir)), nameOf(tenant));
}

/** Without an `owner`, the sign-in of a `shared` connection. */
export function loginStore(baseDir: string, connection: string, owner: AgentPrincipal | undefined): LoginStore {
  const folder = tenantLoginsFolder(baseDir, owner?.tenant);
  const name = nameOf(connection, owner && identityOf(owner));
  const file = join(folder, `${name}.json`);

  async function write(text: string | undefined): Promise<void> {
    if (text === undefined) return rm(file, { force: true });

    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      replaceFile(file, `${text}\n`, { mode: 0o600 });
    } catch (error) {
      throw new ReinsError("STORE_UNAVAILABLE", `The sign-in could not be saved: ${messageOf(error)}`, {
        hint: `Sign-ins are kept in ${loginsFolder()}. Make that writable, or move it with XDG_STATE_HOME.`,
      });
    }
  }

  return {
    write,
    // A user whose home folder is missing or closed has no sign-ins.
    read: () => readFile(file, "utf8").catch(() => undefined),
    exclusively: (work) =>
      withLock(join(folder, `${name}.lock`), work, `Another process is still renewing the sign-in to "${connection}".`),
  };
}
