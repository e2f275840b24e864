import { type AgentPrincipal, builtInRuntimes, type Problem, parseOptions } from "@reins/core";
import { z } from "zod";
import type { Diagnosis, DoctorOptions } from "../api/diagnostics.ts";
import { checkRestrictions } from "../checks/restrictions.ts";
import { requireProxy, usesProxy } from "../network/proxy.ts";
import { problemOf } from "../problem.ts";
import { isInline } from "../setup/compute.ts";
import { confinementOf } from "../setup/confinement.ts";
import type { Parts } from "../setup/parts.ts";
import { projectWorktreesFolder, snapshotsFolder } from "../workspace/folders.ts";
import { formatMegabytes, spaceUsedBy } from "../workspace/space.ts";
import { describeFallbacks } from "./fallbacks.ts";

interface Finding {
  /** Shown if there are no problems. */
  detail: string;
  problems?: Problem[];
}

/** Reports what is installed, usable and missing. */
export async function doctor(
  parts: Parts,
  principal: AgentPrincipal,
  options: DoctorOptions = {},
): Promise<Diagnosis[]> {
  const optionsSchema = z.strictObject({
    live: z.boolean().default(false),
    timeoutMs: z.int().positive().max(3_600_000).default(60_000),
  });
  const { live, timeoutMs } = parseOptions("doctor", optionsSchema, options);
  if (!live) return checkSetup(parts, principal);

  const { checkLive } = await import("../live/check.ts");
  const diagnoses = await Promise.all([checkSetup(parts, principal), parts.beforeClosing(checkLive(parts, timeoutMs))]);
  return diagnoses.flat();
}

/** Runs all the checks that call no model, concurrently. Each connection's server is started. */
function checkSetup(parts: Parts, principal: AgentPrincipal): Promise<Diagnosis[]> {
  const { config } = parts.settings;
  const runtimes = new Set([...builtInRuntimes, ...Object.keys(config.runtimes ?? {})]);
  const connections = Object.keys(config.connections ?? {});

  const diagnoses = [
    diagnose("model", checkModel(parts)),
    diagnose("store", checkStore(parts)),
    diagnose("sandbox", checkSandbox(parts)),
  ];
  if (usesProxy(parts.settings)) diagnoses.push(diagnose("network", checkNetwork(parts)));
  if (config.triggers || config.notify) diagnoses.push(diagnose("daemon", checkDaemon(parts)));
  if (!isInline(parts.settings)) diagnoses.push(diagnose("compute", checkCompute(parts)));
  diagnoses.push(
    diagnose("restrictions", checkRestrictionsApply(parts)),
    diagnose("secret files", checkSecretFiles(parts)),
    diagnose("snapshots", checkSnapshots(parts)),
    diagnose("conventions", checkConventions(parts)),
    diagnose("code-mode", checkCodeMode(parts)),
  );
  for (const name of runtimes) diagnoses.push(diagnose(`runtime ${name}`, checkRuntime(parts, name)));
  const entries = [...Object.values(config.runtimes ?? {}), ...Object.values(config.models ?? {})];
  if (entries.some((entry) => typeof entry === "object" && entry.fallback?.length)) {
    diagnoses.push(diagnose("fallbacks", describeFallbacks(parts)));
  }
  for (const name of connections) {
    diagnoses.push(diagnose(`connection ${name}`, checkConnection(parts, name, principal)));
  }
  return Promise.all(diagnoses);
}

async function diagnose(name: string, check: Promise<Finding>): Promise<Diagnosis> {
  const { detail, problems = [] } = await check.catch((error) => ({
    detail: "",
    problems: [problemOf(error, "error")],
  }));
  if (problems.length === 0) return { name, status: "ok", detail };

  return {
    name,
    status: problems.some(({ severity }) => severity === "error") ? "missing" : "warning",
    detail: problems.map(({ message }) => message).join(" "),
    fix: problems.flatMap(({ hint }) => hint ?? []).join(" ") || undefined,
  };
}

async function checkModel({ services }: Parts): Promise<Finding> {
  const { model } = await services.tasks.model(undefined);
  return { detail: model.id };
}

async function checkStore({ storage }: Parts): Promise<Finding> {
  await Promise.all([storage.store.list({ limit: 1 }), storage.checkBlobs?.()]);
  return { detail: storage.description };
}

async function checkSandbox(parts: Parts): Promise<Finding> {
  const sandbox = await parts.sandbox();
  return { detail: sandbox.name, problems: await sandbox.check() };
}

async function checkNetwork({ settings, sandbox }: Parts): Promise<Finding> {
  await requireProxy(settings, await sandbox());
  const { network, secrets = {} } = settings.config;
  const names = Object.keys(secrets).join(", ") || "none";
  return { detail: `commands reach ${network?.allow.join(", ") || "no host"}; secrets: ${names}` };
}

async function checkDaemon(parts: Parts): Promise<Finding> {
  const { checkDaemonSettings } = await import("../daemon/check.ts");
  const names = Object.keys(parts.settings.config.triggers ?? {}).join(", ") || "none";
  const unsent = (await parts.notifier?.unsentRunIds()) ?? [];
  return {
    detail: `triggers: ${names}; unsent notifications: ${unsent.length}`,
    problems: await checkDaemonSettings(parts),
  };
}

async function checkCompute(parts: Parts): Promise<Finding> {
  const { compute } = await parts.compute();
  return { detail: `${compute.name}, not contacted` };
}

async function checkRestrictionsApply(parts: Parts): Promise<Finding> {
  return { detail: "no rule, envelope or pattern is written in vain", problems: await checkRestrictions(parts) };
}

async function checkSecretFiles({ settings, storage }: Parts): Promise<Finding> {
  const { checkReadableSecrets } = await import("../checks/readable-secrets.ts");
  const confinement = await confinementOf(settings, storage.paths);
  return { detail: "the usual ones are closed", problems: checkReadableSecrets(confinement) };
}

async function checkSnapshots({ settings, files }: Parts): Promise<Finding> {
  const { requireGit } = await import("@reins/workspace");
  const problems = await requireGit().then(
    () => [],
    (error) => [problemOf(error, "warning")],
  );

  const worktrees = projectWorktreesFolder(settings);
  const snapshotSpace = formatMegabytes(await spaceUsedBy(snapshotsFolder(settings)));
  const worktreeSpace = formatMegabytes(await spaceUsedBy(worktrees));
  const state = files.recordsChanges ? "on" : "only in worktrees";
  return {
    detail: `${state}; snapshots take ${snapshotSpace}, and worktrees ${worktreeSpace} in ${worktrees}`,
    problems,
  };
}

async function checkConventions(parts: Parts): Promise<Finding> {
  const conventions = await import("../conventions/check.ts");
  return conventions.checkConventions(parts);
}

async function checkCodeMode({ services }: Parts): Promise<Finding> {
  await services.calls.isolate();
  return { detail: "installed" };
}

async function checkRuntime({ runtimes }: Parts, name: string): Promise<Finding> {
  const { version, payer, problems } = await runtimes.status(name);
  const facts = [version ?? "ready", payer && `paid for by a ${payer}`];
  return { detail: facts.filter(Boolean).join(", "), problems };
}

async function checkConnection({ connections }: Parts, name: string, principal: AgentPrincipal): Promise<Finding> {
  const problems: Problem[] = [];
  const tools = await connections.tools(name, name, {
    caller: { principal },
    connections: [],
    warn: (message) => problems.push({ severity: "warning", message }),
  });
  return { detail: `${tools.length} tools`, problems };
}
