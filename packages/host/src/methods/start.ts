// The host's methods that start a run.
import type { ExpertInput, PrincipalInput } from "@reins/core";
import { coderKey, noteFollowUp, startRun } from "@reins/engine";
import { isAgent } from "../agents/define.ts";
import { outputOf, requireAgent, withParsedOutput } from "../agents/runs.ts";
import type { MessageInput } from "../api/conversation.ts";
import type { Host } from "../api/host.ts";
import type { ExpertRunOptions, Run, RunOptions } from "../api/run.ts";
import { coderRequest, type ExpertRequest } from "../coder/ask.ts";
import { followUpOf, keptPolicyWarnings } from "../conversation/follow-up.ts";
import { questionOf, refuseSecrets, refuseUnreadable } from "../conversation/message.ts";
import { type Prepared, prepareExpert, prepareManifest } from "../definitions/prepare.ts";
import { labelsOfFollowUp } from "../labels/initial.ts";
import { findSourceRun, type SourceRun } from "../runs/find.ts";
import { startDetached, startOnCompute } from "../runs/jobs.ts";
import { openRun } from "../runs/open.ts";
import { underPolicyOf } from "../runs/resume.ts";
import { isInline } from "../setup/compute.ts";
import { continueFiles } from "../workspace/inherit.ts";
import type { HostView } from "./view.ts";

type Methods = Pick<
  Host,
  "run" | "runExpert" | "generate" | "addAgent" | "ask" | "compare" | "openRun" | "fork" | "followUp"
>;

export function startMethods(view: HostView): Methods {
  const { parts, host, find, lookUp, principalOf, track, withCancel, withGrants } = view;
  const { services, settings } = parts;
  const { store } = services;
  const { intake, exempt } = view.live;

  function sourceRunOf(reference: string, given?: PrincipalInput): Promise<SourceRun> {
    return findSourceRun(store, view, reference, given && principalOf(given));
  }

  /** `runParts` differs from the host's parts for a fork or a follow-up of a run that was started under another policy. */
  async function start(prepared: Prepared, options: RunOptions, runParts = parts): Promise<Run> {
    await noteFollowUp(store, prepared.id, prepared.definition);
    if (options.detach) return withCancel(await startDetached(runParts, prepared));

    const ask = withGrants(options.ask);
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

  return {
    async run(manifest, options = {}) {
      const given = { ...options, principal: principalOf(options.principal) };
      return intake(given, async () => start(await prepareManifest(parts, manifest, given), given));
    },

    runExpert: (async (expert: ExpertInput | string, query: MessageInput, options: ExpertRunOptions = {}) => {
      const request = { ...questionOf(query), options: { ...options } };
      const run = await intake(request.options, () => startExpert(expert, request));
      return isAgent(expert) ? withParsedOutput(run, expert) : run;
    }) as Host["runExpert"],

    async generate(agent, query, options) {
      requireAgent(agent, "generate");
      return outputOf(await host().runExpert(agent, query, options));
    },

    addAgent: (agent) => parts.agents.declare(requireAgent(agent, "addAgent")),

    ask: (text, options = {}) =>
      intake(options, async () => startExpert(coderKey, await coderRequest(parts, text, options))),

    async compare(text, options) {
      const { compare } = await import("../compare/start.ts");
      const principal = principalOf(options?.principal);
      const starter = { lookUp, start, changes: host().changes };
      return intake({}, () => compare(parts, starter, text, { ...options, principal }));
    },

    async openRun(options = {}) {
      const given = { ...options, principal: principalOf(options.principal) };
      return openRun(parts, { lookUp, track, exempt }, given);
    },

    async fork(runId, options) {
      const { prepareFork } = await import("../runs/fork.ts");
      const { run, principal } = await sourceRunOf(runId, options.principal);
      const runParts = await underPolicyOf(parts, run.id);
      return intake(options, async () => {
        const prepared = await prepareFork(runParts, run.id, { ...options, principal });
        return start(prepared, options, runParts);
      });
    },

    async followUp(runId, message, options) {
      const { prepareFollowUp } = await import("../conversation/go-on.ts");
      const run = await find(runId);
      const runParts = await underPolicyOf(parts, run.id);
      return intake({}, async () => {
        const prepared = await prepareFollowUp(runParts, run, message, options);
        const warnings = [...keptPolicyWarnings(parts, runParts), ...prepared.warnings];
        return start({ ...prepared, warnings }, {}, runParts);
      });
    },
  };
}
