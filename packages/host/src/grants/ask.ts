import type { Approval } from "@reins/core";
import type { Host } from "../api/host.ts";
import type { AttemptOptions } from "../api/run.ts";
import type { Parts } from "../setup/parts.ts";

type Ask = AttemptOptions["ask"];

/** Lets an attempt's `ask` answer with `always`, and spares it the approvals that a grant has come to cover. */
export function askWithGrants(parts: Parts, approve: Host["approve"], ask: Ask): Ask {
  if (!ask) return undefined;
  const answeredCalls = new Set<string>();

  /** A call can be judged just before a grant is given, and be put up for approval just after. */
  async function lateAnswer(approval: Approval): ReturnType<NonNullable<Ask>> {
    // A worker on another machine does not have the grant, and asks again. Then the person must answer.
    const call = JSON.stringify([approval.runId, approval.tool, approval.input]);
    if (!approval.grantable || answeredCalls.has(call)) return undefined;

    const { answerFromGrants } = await import("./give.ts");
    // If the grants cannot be read, the approval's reason says so.
    const answer = await answerFromGrants(parts, approval).catch(() => undefined);
    if (answer) answeredCalls.add(call);
    return answer;
  }

  return async (approval, signal) => {
    const late = await lateAnswer(approval);
    if (late || signal.aborted) return late;

    const answer = await ask(approval, signal);
    if (answer?.approved === true && (answer.always || answer.prefix !== undefined)) {
      await approve(approval.id, { ...answer, wake: false });
    }
    return answer;
  };
}
