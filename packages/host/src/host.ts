import { resolve } from "node:path";
import {
  type AgentPrincipal,
  hasCode,
  type PrincipalInput,
  type Problem,
  principalSchema,
  ReinsError,
  refuseErrors,
  type StoredRun,
  storeErrors,
} from "@reins/core";
import {
  type Attempt,
  answerApproval,
  approvalsOf,
  cancelRun,
  isReady,
  readHistory,
  runIdOf,
  startRun,
  worksOn,
} from "@reins/engine";
import { parseValue, resolveOwnPackagesFrom } from "@reins/formats";
import type { AnswerOptions, Host, OpenOptions, ResumeOptions, Run, RunOptions } from "./api.ts";
import { expertCatalog } from "./definitions/experts.ts";
import { graphOf, plan } from "./definitions/plan.ts";
import { problemOf } from "./definitions/preflight.ts";
import { type Prepared, prepareExpert, prepareManifest } from "./definitions/prepare.ts";
import { validate } from "./definitions/validate.ts";
import { doctor } from "./doctor.ts";
import { checkPolicy, compilePolicy, runtimeNamed, sdkOf } from "./operator.ts";
import type { HostOptions } from "./options.ts";
import { isSpokenFor, startDetached, startElsewhere, wake } from "./runs/jobs.ts";
import { openRun } from "./runs/open.ts";
import { proceed } from "./runs/proceed.ts";
import { resumeAttempt, underPolicyOf } from "./runs/resume.ts";
import { traceOf } from "./runs/trace.ts";
import { exportRun, importRun } from "./runs/transfer.ts";
import { artifactOf, conversationOf, detailOf, followEvents, resultOf, summaryOf } from "./runs/views.ts";
import { serveQueue, work } from "./runs/work.ts";
import { isInline } from "./setup/compute.ts";
import { assemble, type Parts } from "./setup/parts.ts";
import { openSettings, settingsFrom } from "./setup/settings.ts";
import { withOtlp } from "./setup/telemetry.ts";

/** A host from a configuration given in code. Relative paths start at the working folder. */
export async function createHost(options: HostOptions = {}): Promise<Host> {
  return hostOver(await assemble(await settingsFrom(options)), new Map());
}

/** A host from a configuration file, as the `reins` command finds it. */
export async function openHost(options: OpenOptions = {}): Promise<Host> {
  resolveOwnPackagesFrom(import.meta.url);
  return hostOver(await assemble(await withOtlp(await openSettings(options))), new Map());
}

/** `live` holds this process's attempts, and is shared with every tenant's view of the host. */
function hostOver(parts: Parts, live: Map<Attempt, Promise<unknown>>, tenant?: string): Host {
  const { services, settings } = parts;
  const { store } = services;

  async function lookUp(runId: string): Promise<StoredRun | undefined> {
    const run = await store.get(runId);
    return tenant === undefined || run?.tenant === tenant ? run : undefined;
  }
  async function find(runId: string): Promise<StoredRun> {
    const run = await lookUp(runId);
    if (!run) throw storeErrors.runNotFound(runId);
    return run;
  }
  function principalOf(given: PrincipalInput = { id: "local" }): AgentPrincipal {
    const { value, problems } = parseValue(principalSchema, {
      ...given,
      ...(tenant !== undefined && { tenant: given.tenant ?? tenant }),
    });
    refuseErrors(problems.map((problem) => ({ ...problem, path: ["principal", ...(problem.path ?? [])] })));
    if (tenant !== undefined && value?.tenant !== tenant)
      throw new ReinsError("INVALID_INPUT", "The principal belongs to another tenant.");
    return value as AgentPrincipal;
  }

  function handleOf(attempt: Attempt, warnings: Problem[] = []): Run {
    const { id, events, interrupt } = attempt;
    const result = attempt.ending.then((ending) => resultOf(store, ending));
    live.set(
      attempt,
      result.catch(() => {}).finally(() => live.delete(attempt)),
    );
    return { id, warnings, events, interrupt, result: () => result, cancel: () => host.cancel(id) };
  }
  const nudge = (runId: string): void => {
    for (const attempt of live.keys()) if (attempt.id === runId) attempt.nudge();
  };

  async function start(prepared: Prepared, { ask, detach }: RunOptions, own = parts): Promise<Run> {
    const { id, definition, warnings } = prepared;
    if (detach) return { ...(await startDetached(own, prepared)), cancel: () => host.cancel(id) };
    if (!isInline(settings)) return handleOf(await startElsewhere(own, prepared, { ask }), warnings);
    return handleOf(await startRun(own.services, id, definition, { ask }), warnings);
  }
  const resume = async (run: StoredRun, options: ResumeOptions): Promise<Run> =>
    handleOf(await resumeAttempt(parts, run, options));
  async function answer(
    id: string,
    approved: boolean,
    { by, note, response, wake: wakes = true }: AnswerOptions = {},
  ): ReturnType<Host["approve"]> {
    const approval = await answerApproval(services, await lookUp(runIdOf(id)), id, { approved, by, note, response });
    nudge(approval.runId);
    if (wakes) await wake(parts, approval.runId);
    return approval;
  }
  const unfinished = (): Promise<StoredRun[]> => store.list({ status: ["running", "suspended"], tenant });
  /** For a batch over runs that other workers may be taking or removing at the same time. */
  const unlessTaken = (error: unknown): [] => {
    if (hasCode(error, "RUN_BUSY", "RUN_NOT_FOUND")) return [];
    throw error;
  };

  const host: Host = {
    warnings: parts.warnings,
    async run(manifest, options = {}) {
      return start(
        await prepareManifest(parts, manifest, { ...options, principal: principalOf(options.principal) }),
        options,
      );
    },
    async runExpert(expert, query, { continue: earlier, ...options } = {}) {
      const history = earlier === undefined ? undefined : await conversationOf(store, await find(earlier));
      return start(
        await prepareExpert(parts, expert, query, { ...options, principal: principalOf(options.principal) }, history),
        options,
      );
    },
    openRun: async (options = {}) =>
      openRun(parts, { lookUp, handleOf }, { ...options, principal: principalOf(options.principal) }),
    resume: async (runId, options = {}) => resume(await find(runId), options),
    proceed: async (runId, { signal, ...options } = {}) =>
      proceed(store, (await find(runId)).id, (run) => resume(run, options), signal),
    async recover(options = {}) {
      const runs: Run[] = [];
      for (const run of (await unfinished()).reverse()) {
        if (await isSpokenFor(parts, run)) continue;
        const reason = run.state.suspension?.reason;
        const answered =
          (reason === "in-doubt" && options.inDoubt) ||
          (reason === "budget" && Object.values(options.budget ?? {}).some(Boolean));
        if (!answered && !(await isReady(store, run))) continue;
        try {
          runs.push(await resume(run, options));
        } catch (error) {
          // One run that cannot be taken up must not keep the others waiting.
          if (hasCode(error, "INVALID_INPUT", "STORE_DAMAGED", "STORE_TOO_NEW"))
            options.onSkipped?.(problemOf(error, "warning"));
          else unlessTaken(error);
        }
      }
      return runs;
    },
    cancel: async (runId, options) => cancelRun(services, await find(runId), options?.by, () => nudge(runId)),

    async replay(source, options = {}) {
      return (await import("./runs/replay.ts")).replay(parts, { tenant, find }, source, options);
    },
    async fork(runId, options) {
      const principal = options.principal && principalOf(options.principal);
      const { prepareFork } = await import("./runs/fork.ts");
      const { id } = await find(runId);
      const own = await underPolicyOf(parts, id);
      return start(await prepareFork(own, id, { ...options, principal }), options, own);
    },
    async work(job, options = {}) {
      if (tenant !== undefined) await find(job.runId);
      return parts.beforeClosing(work(parts, job, options, handleOf));
    },
    async worker(options) {
      if (tenant !== undefined)
        throw new ReinsError("INVALID_INPUT", "A worker serves every tenant, so start it on the host itself.");
      await parts.beforeClosing(serveQueue(parts, host, options));
    },

    get: async (runId) => detailOf(store, await find(runId)),
    runs: async (filter) => (await store.list({ status: filter?.status, limit: filter?.limit, tenant })).map(summaryOf),
    async *events(runId, options = {}) {
      const { id } = await find(runId);
      const liveAttempt = (): Attempt | undefined => [...live.keys()].findLast((attempt) => attempt.id === id);
      yield* followEvents(store, id, options, options.deltas ? liveAttempt : undefined);
    },
    graph: async (runId) => graphOf(parts, (await find(runId)).id),
    trace: (runId) => traceOf(runId, host.events(runId)),
    artifacts: async (runId) => (await readHistory(store, (await find(runId)).id)).ledger.artifacts,
    artifact: async (runId, reference) => artifactOf(store, (await find(runId)).id, reference),

    async approvals(runId) {
      const runs = runId === undefined ? (await unfinished()).reverse() : [await find(runId)];
      const open = (await Promise.all(runs.map((run) => approvalsOf(store, run)))).flatMap(
        (approvals) => approvals.open,
      );
      return open.sort((a, b) => Date.parse(a.requestedAt) - Date.parse(b.requestedAt));
    },
    approve: (id, options) => answer(id, true, options),
    deny: (id, options) => answer(id, false, options),

    async *export(runId) {
      yield* exportRun(store, await find(runId));
    },
    import: async (file) => summaryOf(await find(await importRun(store, resolve(settings.cwd, file), tenant))),
    async prune({ olderThanMs }) {
      const updatedBefore = Date.now() - olderThanMs + 1;
      const removed: string[] = [];
      for (const { id } of await store.list({ status: ["completed", "failed", "cancelled"], tenant, updatedBefore })) {
        removed.push(...(await store.remove(id).then(() => [id], unlessTaken)));
      }
      return removed;
    },

    validate: (file) => validate(parts, file),
    plan: (manifest) => plan(parts, manifest),
    async experts({ runtime } = {}) {
      const wanted = runtime === undefined ? undefined : runtimeNamed(runtime);
      const { experts, problems } = await expertCatalog(settings);
      return {
        experts: experts.filter((expert) => wanted === undefined || worksOn(expert, wanted)),
        warnings: problems,
      };
    },
    checkPolicy: async (tool, input, principal) => checkPolicy(parts, tool, input, principalOf(principal)),
    compilePolicy: (target, options) => compilePolicy(parts, target, options),
    sdk: async (principal) => sdkOf(parts, principalOf(principal)),
    doctor: (options) => doctor(parts, options),

    forTenant(id) {
      if (typeof id !== "string" || id === "" || (tenant !== undefined && id !== tenant)) {
        throw new ReinsError(
          "INVALID_INPUT",
          "forTenant needs a tenant's id, and cannot leave the tenant that it is called on.",
        );
      }
      return hostOver(parts, live, id);
    },
    async close() {
      // A tenant's view shares the host, which only its owner closes.
      if (tenant !== undefined) return;
      parts.beginClosing();
      for (const attempt of live.keys()) attempt.interrupt();
      await Promise.all(live.values());
      await parts.close();
    },
  };
  return host;
}
