// The host's methods that go on with a stored run, give it something, or stop it.
import { ReinsError, storeErrors } from "@reins/core";
import { cancelRun } from "@reins/engine";
import { requireAgent, supplyAgent, withParsedOutput } from "../agents/runs.ts";
import type { Agent } from "../api/agent.ts";
import type { Host } from "../api/host.ts";
import type { ResumeOptions } from "../api/run.ts";
import { refuseIgnoredRestrictions, refuseUnknownOptions } from "../method-options.ts";
import { proceed } from "../runs/proceed.ts";
import { recover } from "../runs/recover.ts";
import { signalRun } from "../runs/signal.ts";
import { serveQueue, work } from "../runs/work.ts";
import type { HostView } from "./view.ts";

type Methods = Pick<Host, "resume" | "proceed" | "recover" | "send" | "signal" | "cancel" | "work" | "worker">;

export function steerMethods(view: HostView): Methods {
  const { parts, live, tenant, host, find, lookUp, resume, track, withGrants } = view;
  const { services } = parts;

  return {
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
      const { send } = await import("../conversation/send.ts");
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

    async work(job, options = {}) {
      if (tenant !== undefined && !(await lookUp(job.runId))) throw storeErrors.runNotFound(job.runId);
      const ask = withGrants(options.ask);
      return parts.beforeClosing(work(parts, job, { ...options, ask }, track));
    },

    async worker(options) {
      if (tenant !== undefined) {
        throw new ReinsError("INVALID_INPUT", "A worker serves every tenant, so start it on the host itself.");
      }
      await parts.beforeClosing(serveQueue(view, host(), options));
    },
  };
}
