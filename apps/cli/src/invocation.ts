import type { Host } from "@reins/host";
import type { Flags } from "./flags.ts";

/** What a command's handler is called with. */
export interface Invocation {
  /** The positional arguments. The parser has already checked how many there are. */
  args: string[];
  flags: Flags;
  /** Opens the host on the first call and reuses it afterwards. The host is closed when the command returns. */
  openHost(): Promise<Host>;
}
