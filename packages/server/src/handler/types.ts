import type { AgentPrincipal, Approval, ExpertInput, JsonObject, ManifestInput, PrincipalInput } from "@reins/core";
import type { RunSummary } from "@reins/host";

/** What is the operator's, unless `authenticate` allows it. Any other route is allowed by name, as `GET /api/quotas`. */
export type HandlerPermission =
  | "signals"
  | "inDoubt"
  | "budget"
  | "grants"
  | "workspace"
  | "model"
  | "runtime"
  | "runId"
  | `${"GET" | "POST"} /api/${string}`;

/** What a caller is not shown, unless `authenticate` reveals it. */
export type HandlerDetail = "instructions" | "rules" | "principals" | "errors" | "tools" | "costs";

/** What `authenticate` knows of whoever sent a request. */
export interface HandlerCaller {
  /** Their runs get this principal. They see the runs that have its `tenant`, `id` and `actsFor`. */
  principal: PrincipalInput;
  /** They see all the runs of the principal's tenant. */
  scope?: "tenant";
  allow?: HandlerPermission[];
  reveal?: HandlerDetail[];
}

export interface HandlerLimits {
  /** Of a request's body. 1 MiB. */
  bodyBytes?: number;
  /** Of the body of a chat's request or of a message, which may hold files. 16 MiB. */
  messageBytes?: number;
  /** For each caller, in each process. 600. */
  requestsPerMinute?: number;
  /** Of those, the requests that set a model to work. 60. */
  startsPerMinute?: number;
  /** Streams and waits for a result that one caller has open in one process. 20. */
  openStreams?: number;
  /** How long a chat's stream stays open while its turn waits for somebody else. 25 s. */
  waitMs?: number;
}

export interface HandlerOptions {
  /** All that a caller may start, by name. A string is an Expert's key or file. */
  agents: Record<string, ExpertInput | ManifestInput | string>;
  /** Giving nothing refuses the request with 401. `context` is the handler's second argument. */
  authenticate(
    request: Request,
    context: unknown,
  ): HandlerCaller | undefined | null | Promise<HandlerCaller | undefined | null>;
  /** Asked only about the runs that the caller can see. By default, nobody can approve or deny. */
  canApprove?(question: {
    caller: HandlerCaller;
    approval: Approval;
    run: RunSummary & { principal: AgentPrincipal; metadata?: JsonObject };
  }): boolean | Promise<boolean>;
  /** What comes before `/api` in the URL, such as `/agents`. */
  basePath?: string;
  /** The other origins whose pages may send a POST, such as `https://app.example.com`. */
  trustedOrigins?: string[];
  /** The Actions whose arguments and results callers do not see. `*` matches any text. */
  hideActions?: string[];
  limits?: HandlerLimits;
  /** Gets each error whose details a caller was not told. By default, it is written to standard error. */
  onError?(error: unknown): void;
}

export interface Handler {
  (request: Request, context?: unknown): Promise<Response>;
  /** Resumes no more runs, and ends the streams that are open. Call it before `host.close()`. */
  close(): Promise<void>;
}
