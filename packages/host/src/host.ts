import { resolve } from "node:path";
import {
  type AgentPrincipal,
  hasCode,
  type PrincipalInput,
  type Problem,
  principalSchema,
  ReinsError,
  refuseErrors,
  type Store,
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
import type { Host } from "./api/host.ts";
import type { AnswerOptions, ResumeOptions, Run, RunOptions } from "./api/run.ts";
import { expertCatalog } from "./definitions/experts.ts";
import { graphOf, plan } from "./definitions/plan.ts";
import { type Prepared, prepareExpert, prepareManifest } from "./definitions/prepare.ts";
import { validate } from "./definitions/validate.ts";
import { doctor } from "./doctor.ts";
import { refuseIgnoredRestrictions, refuseUnknownOptions } from "./method-options.ts";
import { checkPolicy, compilePolicy, runtimeNamed, sdkOf } from "./operator.ts";
import type { HostOptions, OpenOptions } from "./options.ts";
import { problemOf } from "./problem.ts";
import { findToBuildOn, runFinder } from "./runs/find.ts";
import { isSpokenFor, startDetached, startElsewhere, wake } from "./runs/jobs.ts";
import { openRun } from "./runs/open.ts";
import { proceed } from "./runs/proceed.ts";
import { prune } from "./runs/prune.ts";
import { resumeAttempt, underPolicyOf } from "./runs/resume.ts";
import { ownReads } from "./runs/tenant-checked-store.ts";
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

  const finder = runFinder(store, tenant === undefined ? undefined : { tenant });
  const { lookUp, find } = finder;
  const streamed = (run: StoredRun): Store => (tenant === undefined ? store : ownReads(store, run));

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
  const buildOn = (reference: string, given?: PrincipalInput): ReturnType<typeof findToBuildOn> =>
    findToBuildOn(store, finder, reference, given && principalOf(given));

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
  async function answer(id: string, approved: boolean, options: AnswerOptions = {}): ReturnType<Host["approve"]> {
    const { by, note, response, wake: wakes = true } = options;
    const run = await lookUp(runIdOf(id));
    refuseIgnoredRestrictions(approved ? "approve" : "deny", options, ["by", "note", "response", "wake"], run);
    const approval = await answerApproval(services, run, id, { approved, by, note, response });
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
      const { run, principal } =
        earlier === undefined
          ? { run: undefined, principal: principalOf(options.principal) }
          : await buildOn(earlier, options.principal);
      const history = run && (await conversationOf(store, run));
      return start(await prepareExpert(parts, expert, query, { ...options, principal }, history), options);
    },
    openRun: async (options = {}) =>
      openRun(parts, { lookUp, handleOf }, { ...options, principal: principalOf(options.principal) }),
    async resume(runId, options = {}) {
      const run = await find(runId);
      refuseIgnoredRestrictions("resume", options, ["budget", "ask", "inDoubt"], run);
      return resume(run, options);
    },
    async proceed(runId, { signal, ...options } = {}) {
      const run = await find(runId);
      refuseIgnoredRestrictions("proceed", options, ["budget", "ask"], run);
      return proceed(store, run.id, (latest) => resume(latest, options), signal);
    },
    async recover(options = {}) {
      refuseUnknownOptions("recover", options, ["budget", "ask", "inDoubt", "onSkipped"]);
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
    async cancel(runId, options) {
      const run = await find(runId);
      refuseIgnoredRestrictions("cancel", options, ["by"], run);
      await cancelRun(services, run, options?.by, () => nudge(run.id));
    },

    async replay(source, options = {}) {
      return (await import("./runs/replay.ts")).replay(parts, { ...finder, tenant }, source, options);
    },
    async fork(runId, options) {
      const { prepareFork } = await import("./runs/fork.ts");
      const { run, principal } = await buildOn(runId, options.principal);
      const own = await underPolicyOf(parts, run.id);
      return start(await prepareFork(own, run.id, { ...options, principal }), options, own);
    },
    async work(job, options = {}) {
      if (tenant !== undefined && !(await lookUp(job.runId))) throw storeErrors.runNotFound(job.runId);
      return parts.beforeClosing(work(parts, job, options, handleOf));
    },
    async worker(options) {
      if (tenant !== undefined)
        throw new ReinsError("INVALID_INPUT", "A worker serves every tenant, so start it on the host itself.");
      await parts.beforeClosing(serveQueue(parts, host, options));
    },

    get: async (runId) => detailOf(store, await find(runId)),
    async runs(filter) {
      refuseUnknownOptions("runs", filter, ["status", "limit"]);
      return (await store.list({ status: filter?.status, limit: filter?.limit, tenant })).map(summaryOf);
    },
    async *events(runId, options = {}) {
      refuseUnknownOptions("events", options, ["after", "follow", "deltas", "signal"]);
      const run = await find(runId);
      const { id } = run;
      const liveAttempt = (): Attempt | undefined => [...live.keys()].findLast((attempt) => attempt.id === id);
      yield* followEvents(streamed(run), id, options, options.deltas ? liveAttempt : undefined);
    },
    graph: async (runId) => graphOf(parts, (await find(runId)).id),
    async trace(runId) {
      const { id } = await find(runId);
      return traceOf(id, host.events(id));
    },
    artifacts: async (runId) => (await readHistory(store, (await find(runId)).id)).ledger.artifacts,
    artifact: async (runId, reference) => artifactOf(store, (await find(runId)).id, reference),

    async approvals(runId, options?: unknown) {
      // `ids.map(host.approvals)` passes an index here, which does no harm.
      if (typeof options === "object") refuseUnknownOptions("approvals", options, []);
      const runs = runId === undefined ? (await unfinished()).reverse() : [await find(runId)];
      const open = (await Promise.all(runs.map((run) => approvalsOf(store, run)))).flatMap(
        (approvals) => approvals.open,
      );
      return open.sort((a, b) => Date.parse(a.requestedAt) - Date.parse(b.requestedAt));
    },
    approve: (id, options) => answer(id, true, options),
    deny: (id, options) => answer(id, false, options),

    async *export(runId) {
      const run = await find(runId);
      yield* exportRun(streamed(run), run);
    },
    import: async (file) => summaryOf(await find(await importRun(store, resolve(settings.cwd, file), tenant))),
    prune: (options) => prune(store, tenant, options),

    validate: (file) => validate(parts, file),
    plan: (manifest) => plan(parts, manifest),
    async experts(filter) {
      refuseUnknownOptions("experts", filter, ["runtime"]);
      const runtime = filter?.runtime;
      const wanted = runtime === undefined ? undefined : runtimeNamed(runtime);
      const { experts, problems } = await expertCatalog(settings);
      return {
        experts: experts.filter((expert) => wanted === undefined || worksOn(expert, wanted)),
        warnings: problems,
      };
    },
    checkPolicy: async (tool, input, principal) => checkPolicy(parts, tool, input, principalOf(principal)),
    async compilePolicy(target, options) {
      refuseIgnoredRestrictions("compilePolicy", options, ["out", "check"]);
      return compilePolicy(parts, target, options);
    },
    sdk: async (principal) => sdkOf(parts, principalOf(principal)),
    doctor: (options) => doctor(parts, principalOf(), options),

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
