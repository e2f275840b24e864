import {
  type CodeStep,
  didYouMean,
  type Expert,
  type LoopStep,
  type ModelChoice,
  matchesWildcard,
  type Problem,
  type PromptStep,
  type RuntimeName,
  type WebhookStep,
} from "@reins/core";
import { choiceOfDelegate, type Definition, nameOf, stepsOf, toolsNamedBy, type Visit, worksOn } from "@reins/engine";
import { checkDisallowedTools } from "../checks/disallowed-tools.ts";
import { requireProxy, usesProxy } from "../network/proxy.ts";
import { problemOf } from "../problem.ts";
import { unpricedError } from "../quotas/messages.ts";
import { readVariable } from "../setup/environment.ts";
import type { Parts } from "../setup/parts.ts";
import { checkWorktrees } from "./check-worktrees.ts";
import { taskOfStep } from "./task-of-step.ts";

type Path = Visit["path"];

/**
 * What this host lacks for a definition, found before a run exists and without starting any server. `lacking` is how
 * serious a lack is: an error for a run, and a warning for a file that is only being checked.
 */
export async function preflight(
  { settings, services, runtimes, toolbox, connections, sandbox, storage }: Parts,
  definition: Pick<Definition, "manifest" | "experts" | "runtime" | "model" | "moves" | "fork" | "worktree">,
  lacking: Problem["severity"],
): Promise<Problem[]> {
  const problems: Problem[] = [];
  const checked = new Set<string>();
  const hostConnections = Object.keys(settings.config.connections ?? {});

  /** Reports what `check` throws. Each key is checked once, however many steps need it. */
  async function checkOnce(
    key: string,
    path: Path | undefined,
    check: () => unknown,
    severity = lacking,
  ): Promise<void> {
    if (checked.has(key)) return;
    checked.add(key);
    try {
      await check();
    } catch (error) {
      problems.push(problemOf(error, severity, path));
    }
  }
  const reportAt = (found: Problem[], path: Path | undefined): void => {
    for (const problem of found) {
      problems.push({ ...problem, path, severity: problem.severity === "error" ? lacking : "warning" });
    }
  };

  async function checkTool(name: string, visit: Visit, path: Path | undefined, severity = lacking): Promise<void> {
    await checkOnce(`tool ${severity} ${visit.manifestPath} ${name}`, path, async () => {
      const unknown = await toolbox.unknown(name, visit.connections);
      if (unknown) problems.push({ severity: name.includes("*") ? "warning" : severity, path, ...unknown });
    });
    if (usesProxy(settings) && settings.policy.runtime.tools.includes("shell") && matchesWildcard(name, "shell")) {
      await checkOnce("proxy", undefined, async () => requireProxy(settings, await sandbox()));
    }
  }

  async function checkModel(choice: ModelChoice | undefined): Promise<void> {
    const { model, price } = await services.tasks.model(choice);
    const needsPrice = settings.config.quotas?.some(({ maxCostUsd }) => maxCostUsd !== undefined);
    if (needsPrice && !price) throw unpricedError(model.id);
  }

  async function checkTask(
    visit: Visit,
    runtime: RuntimeName,
    model: ModelChoice | undefined,
    expert?: Expert,
  ): Promise<void> {
    const key = `task ${JSON.stringify([runtime, model, expert?.key])}`;
    if (checked.has(key)) return;
    checked.add(key);
    await checkOnce(`runtime ${runtime}`, visit.path, async () =>
      reportAt((await runtimes.status(runtime)).problems, visit.path),
    );
    if ((await runtimes.open(runtime).catch(() => undefined))?.durability === "replayed") {
      await checkOnce(`model ${JSON.stringify(model)}`, visit.path, () => checkModel(model));
    }
    if (!expert) return;
    problems.push(...(await checkDisallowedTools({ toolbox, settings }, expert, visit.connections).catch(() => [])));
    for (const name of expert.tools) await checkTool(name, visit, undefined, "warning");
    for (const [name, skill] of Object.entries(expert.skills)) {
      if (skill.type !== "mcpStdioSkill" || services.calls.skill(name, skill).launch === undefined) continue;
      for (const variable of skill.requiredEnv ?? []) {
        await checkOnce(`env ${variable}`, undefined, () => readVariable(variable, `The skill "${name}"`));
      }
    }
    for (const delegate of expert.delegates.flatMap((name) => definition.experts[name] ?? [])) {
      const choice = choiceOfDelegate(definition, { runtime, model }, delegate);
      await checkTask(visit, choice.runtime, choice.model, delegate);
    }
  }

  async function checkBindings({ manifest, manifestPath }: Visit): Promise<void> {
    for (const [index, { ref, required }] of (manifest.connections ?? []).entries()) {
      const path = [...manifestPath, "connections", index, "ref"];
      const hint = didYouMean(ref, hostConnections) ?? "Add it under `connections` in the host configuration.";
      const severity = required === false ? "warning" : lacking;
      if (hostConnections.includes(ref)) {
        await checkOnce(`connection ${ref}`, path, () => connections.settingsOf(ref), severity);
      } else problems.push({ severity, path, message: `The host has no connection "${ref}".`, hint });
    }
  }

  async function checkPrompt(visit: Visit, step: PromptStep): Promise<void> {
    const { runtime, model, expert } = taskOfStep(definition, visit.manifest, step);
    if (expert && !worksOn(expert, runtime)) {
      problems.push({
        severity: "error",
        path: visit.path,
        message: `The Expert "${expert.key}" does not work on ${runtime}. It declares: ${expert.runtime.join(", ")}.`,
        hint: "Use one of those, or add this one to its `runtime`.",
      });
      return;
    }
    await checkTask(visit, runtime, model, expert);
  }

  function checkLoop({ path }: Visit, step: LoopStep): void {
    if ((step.loop.concurrency ?? 1) <= services.limits.concurrency) return;
    const message = `The host lets only ${services.limits.concurrency} steps work at once.`;
    const hint = "Raise limits.concurrency in the host configuration.";
    problems.push({ severity: "warning", path: [...path, "loop", "concurrency"], message, hint });
  }

  async function checkWebhook({ path }: Visit, step: WebhookStep): Promise<void> {
    const url = step.url.includes("{{") ? null : URL.parse(step.url);
    if (url && !services.webhooks.allows(url)) {
      const hint = `Add "${url.origin}/*" to webhooks.allow in the host configuration.`;
      problems.push({
        severity: lacking,
        path: [...path, "url"],
        message: "The host does not allow webhooks to this URL.",
        hint,
      });
    }
    await checkOnce("webhook secret", path, services.webhooks.secret);
  }

  async function checkCode({ path }: Visit, step: CodeStep): Promise<void> {
    await checkOnce("sandbox", path, async () => reportAt(await (await sandbox()).check(), path));
    await checkOnce("artifacts", path, () => storage.checkBlobs?.());
    for (const name of Object.keys(step.environment ?? {}).filter((key) => !services.code.allowsEnvironment(key))) {
      const hint = "Add it to `environment` in the host configuration.";
      problems.push({
        severity: "warning",
        path: [...path, "environment", name],
        message: `The host does not pass on ${name}.`,
        hint,
      });
    }
  }

  reportAt(await checkWorktrees({ settings, sandbox }, definition), undefined);
  for (const visit of stepsOf(definition.manifest)) {
    const { step, path } = visit;
    // A step that a fork keeps does not run, and so needs nothing.
    const topLevel = definition.manifest.steps[Number(path[1])];
    if (definition.fork && Object.hasOwn(definition.fork.kept, nameOf(topLevel?.id ?? ""))) continue;
    await checkOnce(`bindings ${visit.manifestPath}`, undefined, () => checkBindings(visit));
    for (const { name, field } of toolsNamedBy(step)) await checkTool(name, visit, [...path, ...field]);
    if (step.type === "script" || (step.type === "prompt" && step.mode === "code")) {
      await checkOnce("isolate", path, services.calls.isolate);
    }
    if (step.type === "prompt") await checkPrompt(visit, step);
    if (step.type === "loop") checkLoop(visit, step);
    if (step.type === "webhook") await checkWebhook(visit, step);
    if (step.type === "code") await checkCode(visit, step);
  }
  return problems;
}
