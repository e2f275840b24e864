import type { ProposedCall } from "@reins/core";

/** A proposed call, with all that is needed to judge it. */
export type Call = Omit<ProposedCall, "runId">;
