import type { PrincipalInput } from "@reins/core";
import type { Host } from "@reins/host";
import type { Context } from "hono";
import type { AutoResumer } from "./auto-resumer.ts";

/** Who is calling, and what they can reach. It is worked out for each request, and routes use no other state. */
export interface Caller {
  host: Host;
  /** Must belong to `host`, and be the same for every request to that host. */
  resumer: AutoResumer;
  /** The project folder's real path. */
  root: string;
  /** The principal of the runs that the caller submits. */
  principal?: PrincipalInput;
  /** The name recorded with an answer or a cancellation, when the request gives none. */
  by?: string;
  /** Stands in for the token until this server stops. A browser stores this, since the token may outlive the server. */
  sessionKey: string;
}

export interface ApiEnv {
  Variables: { caller: Caller };
}

/** Hono's context for one request. `context.var.caller` is its caller. */
export type ApiContext = Context<ApiEnv>;
