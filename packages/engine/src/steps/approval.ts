import { type ApprovalStep, type Json, ReinsError } from "@reins/core";
import { noteLiteralMarks } from "../call/redaction.ts";
import { awaitAnswer, describeRefusal, notePlanned } from "../context/approval.ts";
import type { Frame } from "../context/frame.ts";
import { Halt } from "../context/halt.ts";
import { keys } from "../journal/keys.ts";
import { fill, fillValue } from "../language/template.ts";
import { parseDuration } from "../language/time.ts";
import type { Variables } from "../language/variables.ts";

export async function runApproval(frame: Frame, step: ApprovalStep, variables: Variables): Promise<Json> {
  const reason = fill(step.prompt, variables);
  const timeoutMs = step.timeout === undefined ? undefined : parseDuration(fillValue(step.timeout, variables));
  frame.run.oracle?.input(frame.scope.child(keys.question), { prompt: reason, timeoutMs });
  if (frame.run.definition.dryRun) {
    notePlanned(frame, "approvals", { reason });
    return { approved: true, dryRun: true };
  }
  const answer = await awaitAnswer(frame, { kind: "step", reason, timeoutMs });
  const { approved, respondedAt, timedOut, note, response = note } = answer;
  if (approved) {
    noteLiteralMarks(frame.run, response);
    return { approved, respondedAt, ...(response !== undefined && { response }) };
  }
  if (step.onDeny === "continue") return { approved, note: note ?? null, ...(timedOut && { timedOut }) };
  const error = new ReinsError("APPROVAL_DENIED", `The step "${step.id}" was denied. ${describeRefusal(answer)}`);
  throw new Halt({ type: "fatal", error });
}
