// The host's methods for approvals, and for the grants that answer them.
import { ReinsError } from "@reins/core";
import { answerApproval, approvalsOf, runIdOf } from "@reins/engine";
import type { Host } from "../api/host.ts";
import type { AnswerOptions, Approved } from "../api/run.ts";
import { refuseIgnoredRestrictions, refuseUnknownOptions } from "../method-options.ts";
import { dispatchIfDue } from "../runs/due-jobs.ts";
import { runsWithApprovals } from "../runs/find.ts";
import type { HostView } from "./view.ts";

type Methods = Pick<Host, "approvals" | "approve" | "deny" | "grants" | "revokeGrant">;

export function approvalMethods(view: HostView): Methods {
  const { parts, live, tenant, find, lookUp } = view;
  const { services, settings } = parts;
  const { store } = services;

  async function answer(approvalId: string, approved: boolean, options: AnswerOptions = {}): Promise<Approved> {
    const { by, note, response, always, prefix, wake = true } = options;
    const run = await lookUp(runIdOf(approvalId));
    refuseIgnoredRestrictions(approved ? "approve" : "deny", options, ["by", "note", "response", "wake"], run);
    if (always && !approved) throw new ReinsError("INVALID_INPUT", "Only an approval can be given for always.");
    if (prefix !== undefined && !always) throw new ReinsError("INVALID_INPUT", "A prefix needs `always`.");

    let approval: Approved;
    if (always === true) {
      const { approveAlways } = await import("../grants/give.ts");
      // The answer may let the run end, and its program close the host, before the grant's work is done.
      approval = await parts.beforeClosing(approveAlways(parts, run, approvalId, options));
    } else {
      approval = await answerApproval(services, run, approvalId, { approved, by, note, response });
    }

    const answered = [approval, ...(approval.covered ?? [])];
    for (const runId of new Set(answered.map((each) => each.runId))) {
      live.nudge(runId);
      if (wake || runId !== approval.runId) await dispatchIfDue(parts, runId);
    }
    return approval;
  }

  return {
    async approvals(runId, options?: unknown) {
      // `ids.map(host.approvals)` passes an index as the second argument, which must not be refused.
      if (typeof options === "object") refuseUnknownOptions("approvals", options, []);
      const runs = runId === undefined ? await runsWithApprovals(store, tenant) : [await find(runId)];
      const byRun = await Promise.all(runs.map((run) => approvalsOf(store, run, services.clock.now())));
      const unanswered = byRun.flatMap(({ open }) => open);
      return unanswered.sort((a, b) => Date.parse(a.requestedAt) - Date.parse(b.requestedAt));
    },

    approve: (approvalId, options) => answer(approvalId, true, options),

    deny: (approvalId, options) => answer(approvalId, false, options),

    async grants(options?: unknown) {
      refuseUnknownOptions("grants", options, []);
      const { listGrants } = await import("../grants/manage.ts");
      return listGrants(settings, tenant);
    },

    async revokeGrant(grantId) {
      const { revokeGrant } = await import("../grants/manage.ts");
      return revokeGrant(settings, tenant, grantId);
    },
  };
}
