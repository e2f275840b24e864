// The methods of `Host`. Each checks its options, finds the run within the caller's tenant, and delegates the work.
import { resolve } from "node:path";
import {
  type AgentPrincipal,
  type ExpertInput,
  type PrincipalInput,
  type Problem,
  ReinsError,
  type Store,
  type StoredRun,
  storeErrors,
} from "@reins/core";
import {
  type Attempt,
  answerApproval,
  approvalsOf,
  cancelRun,
  coderKey,
  noteFollowUp,
  readHistory,
  runIdOf,
  startRun,
  worksOn,
} from "@reins/engine";
import { resolveOwnPackagesFrom } from "@reins/formats";
import { isAgent } from "./agents/define.ts";
import { outputOf, requireAgent, supplyAgent, withParsedOutput } from "./agents/runs.ts";
import type { Agent } from "./api/agent.ts";
import type { MessageInput } from "./api/conversation.ts";
import type { Host } from "./api/host.ts";
import type { AnswerOptions, Approved, ExpertRunOptions, ResumeOptions, Run, RunOptions } from "./api/run.ts";
import type { Target } from "./changes/run-files.ts";
import { coderRequest, type ExpertRequest } from "./coder/ask.ts";
import { copyExpert } from "./coder/copy.ts";
import { followUpOf, keptPolicyWarnings } from "./conversation/follow-up.ts";
import { questionOf, refuseSecrets, refuseUnreadable } from "./conversation/message.ts";
import { daemonMethods } from "./daemon/methods.ts";
import { expertCatalog } from "./definitions/experts.ts";
import { graphOf, plan } from "./definitions/plan.ts";
import { type Prepared, prepareExpert, prepareManifest } from "./definitions/prepare.ts";
import { validate } from "./definitions/validate.ts";
import { askWithGrants } from "./grants/ask.ts";
import { labelsOfFollowUp } from "./labels/initial.ts";
import { refuseIgnoredRestrictions, refuseUnknownOptions } from "./method-options.ts";
import { checkPolicy } from "./operator/check-policy.ts";
import { compilePolicy } from "./operator/compile-policy.ts";
import { doctor } from "./operator/doctor.ts";
import { sdkOf } from "./operator/sdk.ts";
import type { HostOptions, OpenOptions } from "./options.ts";
import { parsePrincipal } from "./principal.ts";
import { dispatchIfDue } from "./runs/due-jobs.ts";
import { exportRun } from "./runs/export.ts";
import { findSourceRun, runFinder, runsWithApprovals, type SourceRun } from "./runs/find.ts";
import { followEvents } from "./runs/follow.ts";
import { importRun } from "./runs/import.ts";
import { startDetached, startOnCompute } from "./runs/jobs.ts";
import { createLiveAttempts, type LiveAttempts } from "./runs/live-attempts.ts";
import { openRun } from "./runs/open.ts";
import { ownedRuns, ownerOf } from "./runs/owners.ts";
import { proceed } from "./runs/proceed.ts";
import { prune } from "./runs/prune.ts";
import { recover } from "./runs/recover.ts";
import { resumeAttempt, underPolicyOf } from "./runs/resume.ts";
import { signalRun } from "./runs/signal.ts";
import { tenantCheckedStore } from "./runs/tenant-checked-store.ts";
import { traceOf } from "./runs/trace.ts";
import { artifactOf, detailOf, summaryOf } from "./runs/views.ts";
import { serveQueue, work } from "./runs/work.ts";
import { ownUrl } from "./setup/bundled.ts";
import { isInline } from "./setup/compute.ts";
import { assemble, type Parts } from "./setup/parts.ts";
import { parseRuntimeName } from "./setup/runtimes.ts";
import { openSettings, settingsFrom } from "./setup/settings.ts";
import { withOtlp } from "./setup/telemetry.ts";
import { continueFiles } from "./workspace/inherit.ts";

/** A host from a configuration given in code. Relative paths start at the working folder. */
export async function createHost(options: HostOptions = {}): Promise<Host> {
  const parts = await assemble(await settingsFrom(options));
  return buildHost(parts, createLiveAttempts(parts.services.store));
}

/** A host from a configuration file, as the `reins` command finds it. */
export async function openHost(options: OpenOptions = {}): Promise<Host> {
  resolveOwnPackagesFrom(ownUrl);
  const settings = await withOtlp(await openSettings(options));
  const parts = await assemble(settings);
  return buildHost(parts, createLiveAttempts(parts.services.store));
}

/** Builds the host itself or, given a `tenant`, a view of it that has only that tenant's runs. */
function buildHost(parts: Parts, live: LiveAttempts, tenant?: string): Host {
  const { services, settings } = parts;
  const { store } = services;
  const finder = runFinder(store, tenant === undefined ? undefined : { tenant });
  const { lookUp, find } = finder;

  function storeForStreaming(run: StoredRun): Store {
    return tenant === undefined ? store : tenantCheckedStore(store, run);
  }

  async function targetOf(reference: string): Promise<Target> {
    const run = await find(reference);
    return { workspace: parts.files, store: storeForStreaming(run), run };
  }

  function principalOf(given: PrincipalInput = { id: "local" }): AgentPrincipal {
    return parsePrincipal(given, tenant);
  }

  function sourceRunOf(reference: string, given?: PrincipalInput): Promise<SourceRun> {
    return findSourceRun(store, finder, reference, given && principalOf(given));
  }

  function withCancel(handle: Omit<Run, "cancel">): Run {
    return { ...handle, cancel: () => host.cancel(handle.id) };
  }

  function track(attempt: Attempt, warnings?: Problem[]): Run {
    return withCancel(live.track(attempt, warnings));
  }

  /** `runParts` differs from the host's parts for a fork or a follow-up of a run that was started under another policy. */
  async function start(prepared: Prepared, options: RunOptions, runParts = parts): Promise<Run> {
    await noteFollowUp(store, prepared.id, prepared.definition);
    if (options.detach) return withCancel(await startDetached(runParts, prepared));

    const ask = askWithGrants(parts, host.approve, options.ask);
    const attempt = isInline(settings)
      ? await startRun(runParts.services, prepared.id, prepared.definition, { ask })
      : await startOnCompute(runParts, prepared, { ask });
    return track(attempt, prepared.warnings);
  }

  async function startExpert(expert: ExpertInput | string, request: ExpertRequest): Promise<Run> {
    const { query, attachments, command, warnings = [] } = request;
    const { continue: earlierRunId, ...options } = request.options;
    const earlier = earlierRunId === undefined ? undefined : await sourceRunOf(earlierRunId, options.principal);
    const principal = earlier ? earlier.principal : principalOf(options.principal);
    const runParts = earlier ? await underPolicyOf(parts, earlier.run.id) : parts;
    const followUp = earlier && (await followUpOf(runParts, earlier.run));
    if (attachments) refuseSecrets(services.secretsFor(principal), attachments);
    const inherited = earlier && (await continueFiles(store, earlier.run.id, options.worktree));
    const runOptions = { ...options, principal, worktree: inherited?.worktree ?? options.worktree };
    const prepared = await prepareExpert(runParts, expert, query, runOptions, {
      ...followUp?.origin,
      attachments,
      command,
      files: inherited?.files,
      labels: earlier && (await labelsOfFollowUp(runParts, earlier.run.id)),
    });
    refuseUnreadable(attachments ?? [], prepared.definition);
    const ready = followUp ? await followUp.takeOver(prepared) : prepared;
    const allWarnings = [...warnings, ...keptPolicyWarnings(parts, runParts), ...ready.warnings];
    return start({ ...ready, warnings: allWarnings }, options, runParts);
  }

  async function resume(run: StoredRun, options: ResumeOptions): Promise<Run> {
    const ask = askWithGrants(parts, host.approve, options.ask);
    const attempt = await resumeAttempt(parts, run, { ...options, ask });
    return track(attempt, attempt.warnings);
  }

  async function answer(approvalId: string, approved: boolean, options: AnswerOptions = {}): Promise<Approved> {
    const { by, note, response, always, prefix, wake = true } = options;
    const run = await lookUp(runIdOf(approvalId));
    refuseIgnoredRestrictions(approved ? "approve" : "deny", options, ["by", "note", "response", "wake"], run);
    if (always && !approved) throw new ReinsError("INVALID_INPUT", "Only an approval can be given for always.");
    if (prefix !== undefined && !always) throw new ReinsError("INVALID_INPUT", "A prefix needs `always`.");

    let approval: Approved;
    if (always === true) {
      const { approveAlways } = await import("./grants/give.ts");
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

  const daemonHost = { parts, live, resume: (run: StoredRun) => resume(run, {}) };
  const host: Host = {
    warnings: parts.warnings,
    ...daemonMethods(daemonHost, tenant),

    async run(manifest, options = {}) {
      const principal = principalOf(options.principal);
      const prepared = await prepareManifest(parts, manifest, { ...options, principal });
      return start(prepared, options);
    },

    runExpert: (async (expert: ExpertInput | string, query: MessageInput, options: ExpertRunOptions = {}) => {
      const run = await startExpert(expert, { ...questionOf(query), options });
      return isAgent(expert) ? withParsedOutput(run, expert) : run;
    }) as Host["runExpert"],

    async generate(agent, query, options) {
      requireAgent(agent, "generate");
      return outputOf(await host.runExpert(agent, query, options));
    },

    addAgent: (agent) => parts.agents.declare(requireAgent(agent, "addAgent")),
    ask: async (text, options = {}) => startExpert(coderKey, await coderRequest(parts, text, options)),

    async compare(text, options) {
      const { compare } = await import("./compare/start.ts");
      const principal = principalOf(options?.principal);
      return compare(parts, { lookUp, start, changes: host.changes }, text, { ...options, principal });
    },

    async comparison(runId) {
      const { comparisonOf } = await import("./compare/view.ts");
      return comparisonOf(parts, { lookUp, changes: host.changes }, await find(runId));
    },

    async openRun(options = {}) {
      const principal = principalOf(options.principal);
      return openRun(parts, { lookUp, track }, { ...options, principal });
    },

    resume: (async (runId: string, { agent, ...options }: ResumeOptions & { agent?: Agent } = {}) => {
      const run = await find(runId);
      refuseIgnoredRestrictions("resume", options, ["budget", "ask", "inDoubt", "runtime", "model"], run);
      if (agent === undefined) return resume(run, options);
      await supplyAgent(parts, run, requireAgent(agent, "resume"));
      return withParsedOutput(await resume(run, options), agent);
    }) as Host["resume"],

    async proceed(runId, { signal, ...options } = {}) {
      const run = await find(runId);
      refuseIgnoredRestrictions("proceed", options, ["budget", "ask"], run);
      const unmoved = { ...options, runtime: undefined, model: undefined };
      return proceed(services, run.id, (latest) => resume(latest, unmoved), signal);
    },

    async recover(options = {}) {
      refuseUnknownOptions("recover", options, [
        "budget",
        "ask",
        "inDoubt",
        "onSkipped",
        "onResumed",
        "concurrency",
        "signal",
      ]);
      return recover(parts, tenant, options, (run) => resume(run, options));
    },

    async send(runId, message, options) {
      const { send } = await import("./conversation/send.ts");
      const sent = await send(parts, await find(runId), message, options);
      live.nudge(sent.runId);
      return sent;
    },

    async signal(runId, name, data = null, options = {}) {
      return signalRun(parts, live, await find(runId), { name, data }, options);
    },

    async cancel(runId, options) {
      const run = await find(runId);
      refuseIgnoredRestrictions("cancel", options, ["by"], run);
      await cancelRun(services, run, options?.by, () => live.nudge(run.id));
    },

    async replay(source, options = {}) {
      const { replay } = await import("./runs/replay.ts");
      return replay(parts, { ...finder, tenant }, source, options);
    },

    async fork(runId, options) {
      const { prepareFork } = await import("./runs/fork.ts");
      const { run, principal } = await sourceRunOf(runId, options.principal);
      const runParts = await underPolicyOf(parts, run.id);
      const prepared = await prepareFork(runParts, run.id, { ...options, principal });
      return start(prepared, options, runParts);
    },

    async work(job, options = {}) {
      if (tenant !== undefined && !(await lookUp(job.runId))) throw storeErrors.runNotFound(job.runId);
      const ask = askWithGrants(parts, host.approve, options.ask);
      return parts.beforeClosing(work(parts, job, { ...options, ask }, track));
    },

    async worker(options) {
      if (tenant !== undefined) {
        throw new ReinsError("INVALID_INPUT", "A worker serves every tenant, so start it on the host itself.");
      }
      await parts.beforeClosing(serveQueue(daemonHost, host, options));
    },

    get: async (runId) => detailOf(store, await find(runId), services.clock.now()),

    async runs(filter?: Parameters<Host["runs"]>[0]) {
      refuseUnknownOptions("runs", filter, ["status", "limit", "origins"]);
      const runs = await store.list({ status: filter?.status, limit: filter?.limit, tenant });
      if (!filter?.origins) return runs.map(summaryOf);
      const { withOrigins } = await import("./conversation/thread.ts");
      return withOrigins(store, runs);
    },

    async *events(runId, options = {}) {
      refuseUnknownOptions("events", options, ["after", "follow", "deltas", "signal"]);
      const run = await find(runId);
      const liveAttempt = options.deltas ? () => live.latestOf(run.id) : undefined;
      yield* followEvents(storeForStreaming(run), run.id, options, liveAttempt);
    },

    async conversation(runId, options) {
      const { conversationOf, outlineOf } = await import("./conversation/thread.ts");
      const run = await find(runId);
      if (options?.outline) return outlineOf(store, storeForStreaming(run), run);
      return conversationOf(storeForStreaming(run), run);
    },

    async followUp(runId, message, options) {
      const { prepareFollowUp } = await import("./conversation/go-on.ts");
      const run = await find(runId);
      const runParts = await underPolicyOf(parts, run.id);
      const prepared = await prepareFollowUp(runParts, run, message, options);
      const warnings = [...keptPolicyWarnings(parts, runParts), ...prepared.warnings];
      return start({ ...prepared, warnings }, {}, runParts);
    },

    async graph(runId) {
      const { id } = await find(runId);
      return graphOf(parts, id);
    },

    async trace(runId) {
      const { id } = await find(runId);
      return traceOf(id, host.events(id));
    },

    async artifacts(runId) {
      const { id } = await find(runId);
      const { ledger } = await readHistory(store, id);
      return ledger.artifacts;
    },

    async artifact(runId, reference) {
      const { id } = await find(runId);
      return artifactOf(store, id, reference);
    },

    async changes(runId) {
      const { changesOfRun } = await import("./changes/methods.ts");
      return changesOfRun(await targetOf(runId));
    },

    async diff(runId, options) {
      const { diffRun } = await import("./changes/methods.ts");
      return diffRun(await targetOf(runId), options, tenant !== undefined);
    },

    async undo(runId, options) {
      const { undoRun } = await import("./changes/methods.ts");
      return parts.beforeClosing(undoRun(await targetOf(runId), options));
    },

    async apply(runId, options) {
      const { applyRun } = await import("./changes/methods.ts");
      return parts.beforeClosing(applyRun(await targetOf(runId), options));
    },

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
      const { listGrants } = await import("./grants/manage.ts");
      return listGrants(settings, tenant);
    },

    async revokeGrant(grantId) {
      const { revokeGrant } = await import("./grants/manage.ts");
      return revokeGrant(settings, tenant, grantId);
    },

    async quotas(options?: unknown) {
      refuseUnknownOptions("quotas", options, []);
      return parts.quotas.usage(tenant);
    },

    async login(connection, options) {
      refuseUnknownOptions("login", options, ["open", "principal", "signal"]);
      const { login } = await import("./logins/methods.ts");
      return login(parts, connection, principalOf(options?.principal), options);
    },

    async logout(connection, options) {
      refuseUnknownOptions("logout", options, ["principal"]);
      const { logout } = await import("./logins/methods.ts");
      return logout(parts, connection, principalOf(options?.principal));
    },

    async *export(runId, options) {
      const run = await find(runId);
      yield* exportRun(storeForStreaming, run, options?.onWarning);
    },

    async import(file) {
      const runId = await importRun(store, resolve(settings.cwd, file), tenant);
      return summaryOf(await find(runId));
    },

    prune: (options) => prune(parts, tenant, options),

    async erase(options?: unknown) {
      refuseUnknownOptions("erase", options, []);
      const { erase } = await import("./erase/erase.ts");
      return parts.beforeClosing(erase(parts, live, tenant));
    },

    validate: (file) => validate(parts, file),
    plan: (manifest, options) => plan(parts, manifest, options),

    async experts(filter) {
      refuseUnknownOptions("experts", filter, ["runtime"]);
      const runtime = filter?.runtime === undefined ? undefined : parseRuntimeName(filter.runtime);
      const { experts, problems } = await expertCatalog(settings);
      return {
        experts: experts.filter((expert) => runtime === undefined || worksOn(expert, runtime)),
        warnings: problems,
      };
    },

    async commands(options?: unknown) {
      refuseUnknownOptions("commands", options, []);
      const { listCommands } = await import("./conventions/slash-command.ts");
      return listCommands(parts);
    },

    copyExpert: async (key) => ({ file: await copyExpert(settings, key) }),

    checkPolicy: async (tool, input, principal, labels) =>
      checkPolicy(parts, tool, input, principalOf(principal), labels),

    async suggestPolicy(runIds = []) {
      if (!Array.isArray(runIds)) throw new ReinsError("INVALID_INPUT", "suggestPolicy takes a list of run ids.");
      const runs = await Promise.all(runIds.map(find));
      const named = runs.map(({ id }) => id);
      const { suggestPolicy } = await import("./suggest/suggest.ts");
      return suggestPolicy(parts, tenant, named);
    },

    async compilePolicy(target, options) {
      refuseIgnoredRestrictions("compilePolicy", options, ["out", "check"]);
      return compilePolicy(parts, target, options);
    },

    sdk: async (principal) => sdkOf(parts, principalOf(principal)),
    doctor: (options) => doctor(parts, principalOf(), options),

    ownerOf: async (runId) => ownerOf(store, await find(runId)),
    ownedBy: (principal) => ownedRuns(store, principalOf(principal)),

    async actions() {
      const tools = [...(await parts.toolbox.actions()), ...(await parts.agents.knownTools())];
      return tools.map(({ id, name }) => ({ id, name }));
    },

    forTenant(id) {
      const leavesTenant = tenant !== undefined && id !== tenant;
      if (typeof id !== "string" || id === "" || leavesTenant) {
        throw new ReinsError(
          "INVALID_INPUT",
          "forTenant needs a tenant's id, and cannot leave the tenant that it is called on.",
        );
      }
      return buildHost(parts, live, id);
    },

    async close() {
      // All tenants share the store and the connections, so closing one tenant's view does nothing.
      if (tenant !== undefined) return;
      parts.beginClosing();
      await live.interruptAll();
      await parts.close();
    },
  };
  return host;
}
