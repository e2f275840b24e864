import type { Host, OpenOptions, RunOptions } from "@reins/host";

export interface AcpOptions {
  /** Opens the host of one session, in its folder and with the MCP servers that the editor offers. */
  openHost(session: Pick<OpenOptions, "cwd" | "offeredServers">): Promise<Host>;
  /** By key or by file. The default is the coder, or for a loaded conversation the Expert that it was held with. */
  expert?: string;
  /** For each turn's run. */
  runOptions?: Pick<RunOptions, "runtime" | "model" | "worktree" | "budget">;
  /** The version that the editor is told. */
  version?: string;
  /** Aborting stops serving, as the end of the input does. */
  signal?: AbortSignal;
}
