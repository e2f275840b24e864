// An answer of "always": it approves one call, saves a grant, and answers the other approvals that the grant covers.
import { describeScope, findGrant, widenToPrefix } from "@reins/authority";
import { type Approval, type Grant, hasCode, type Problem, type StoredRun } from "@reins/core";
import { answerApproval, approvalsOf, readDefinition } from "@reins/engine";
import type { AnswerOptions, Approved } from "../api/run.ts";
import { runsWithApprovals } from "../runs/find.ts";
import { isInline } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { readGrants, saveGrant } from "./files.ts";

export async function approveAlways(
  parts: Parts,
  run: StoredRun | undefined,
  approvalId: string,
  { by, note, response, prefix }: AnswerOptions,
): Promise<Approved> {
  const { services, settings } = parts;
  // A bad prefix is refused before the answer is stored, so that the person can try again.
  let scope = run?.state.pending.find(({ id }) => id === approvalId)?.grantable?.scope;
  if (scope && prefix !== undefined) scope = widenToPrefix(scope, prefix);
  const principal = run && (await readDefinition(services.store, run.id)).principal;

  const approval = await answerApproval(services, run, approvalId, { approved: true, by, note, response });
  if (!scope || !principal) return { ...approval, warnings: [nothingGranted(approval)] };

  const grant = saveGrant(settings, {
    scope,
    description: describeScope(scope),
    principal: { id: principal.id, tenant: principal.tenant, actsFor: principal.actsFor },
    by: by === undefined ? undefined : services.secrets.redact(by),
    grantedAt: new Date().toISOString(),
    approvalId,
  });
  const covered = await answerCovered(parts, grant);
  return { ...approval, grant, covered, warnings: await remoteWorkerWarnings(parts) };
}

function nothingGranted({ id }: Approval): Problem {
  return {
    severity: "warning",
    message: `${id} is approved this once. Nothing was granted, since no grant can answer it.`,
    hint: "Steps, questions, skills, irreversible Actions and repeated writes are asked about each time.",
  };
}

async function remoteWorkerWarnings(parts: Parts): Promise<Problem[]> {
  if (isInline(parts.settings)) return [];
  // A compute that cannot be opened is for the next run to report.
  const opened = await parts.compute().catch(() => undefined);
  if (opened?.compute.reach !== "network") return [];
  return [
    {
      severity: "warning",
      message: `The grant is kept on this machine, so a worker of ${opened.compute.name} on another will still ask.`,
      hint: "`reins policy suggest` prints rules for the workers' configuration.",
    },
  ];
}

async function answerCovered({ services }: Parts, grant: Grant): Promise<Approval[]> {
  const { store } = services;
  const covered: Approval[] = [];
  for (const run of await runsWithApprovals(store, grant.principal.tenant)) {
    const { open } = await approvalsOf(store, run);
    if (open.length === 0) continue;
    // A run whose journal cannot be read keeps its approvals, and its resume reports the cause.
    const definition = await readDefinition(store, run.id).catch(() => undefined);
    if (!definition) continue;

    for (const approval of open) {
      const { grantable } = approval;
      if (!grantable || !findGrant([grant], definition.principal, grantable.scope)) continue;
      try {
        await answerApproval(services, run, approval.id, answerBy(grant));
        covered.push(approval);
      } catch (error) {
        if (!hasCode(error, "APPROVAL_ANSWERED", "APPROVAL_EXPIRED", "RUN_NOT_FOUND")) throw error;
      }
    }
  }
  return covered;
}

interface GrantsAnswer {
  approved: true;
  by?: string;
  grant: string;
}

function answerBy({ id, by }: Grant): GrantsAnswer {
  return { approved: true, by, grant: id };
}

/** The answer of a grant that covers this approval, if there is one. */
export async function answerFromGrants(parts: Parts, approval: Approval): Promise<GrantsAnswer | undefined> {
  const grants = readGrants(parts.settings);
  if (!approval.grantable || grants.length === 0) return undefined;
  const { principal } = await readDefinition(parts.services.store, approval.runId);
  const grant = findGrant(grants, principal, approval.grantable.scope);
  return grant && answerBy(grant);
}
