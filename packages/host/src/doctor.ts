import { type AgentPrincipal, builtInRuntimes, type Problem, parseOptions } from "@reins/core";
import { z } from "zod";
import type { Diagnosis, DoctorOptions } from "./api/diagnostics.ts";
import { checkRestrictions } from "./checks/restrictions.ts";
import { problemOf } from "./problem.ts";
import { isInline } from "./setup/compute.ts";
import { confinementOf } from "./setup/confinement.ts";
import type { Parts } from "./setup/parts.ts";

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
  const { checkLive } = await import("./live/check.ts");
  return (await Promise.all([checkSetup(parts, principal), parts.beforeClosing(checkLive(parts, timeoutMs))])).flat();
}

async function diagnose(
  name: string,
  check: () => Promise<{ detail: string; problems?: Problem[] }>,
): Promise<Diagnosis> {
  const { detail, problems = [] } = await check().catch((error) => ({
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

/** What is installed, usable and missing. It starts each connection's server, and calls no model. */
function checkSetup(parts: Parts, principal: AgentPrincipal): Promise<Diagnosis[]> {
  const { settings, services, storage, runtimes, connections, sandbox } = parts;
  const { config } = settings;
  const harnesses = new Set([...builtInRuntimes, ...Object.keys(config.runtimes ?? {})]);
  return Promise.all([
    diagnose("model", async () => ({ detail: (await services.tasks.model(undefined)).model.id })),
    diagnose("store", async () => {
      await Promise.all([storage.store.list({ limit: 1 }), storage.checkBlobs?.()]);
      return { detail: storage.description };
    }),
    diagnose("sandbox", async () => ({ detail: (await sandbox()).name, problems: await (await sandbox()).check() })),
    ...(isInline(settings)
      ? []
      : [diagnose("compute", async () => ({ detail: `${(await parts.compute()).compute.name}, not contacted` }))]),
    diagnose("restrictions", async () => ({
      detail: "no rule, envelope or pattern is written in vain",
      problems: await checkRestrictions(parts),
    })),
    diagnose("secret files", async () => ({
      detail: "the usual ones are closed",
      problems: (await import("./checks/readable-secrets.ts")).openSecrets(
        await confinementOf(settings, storage.paths),
      ),
    })),
    diagnose("code-mode", () => services.calls.isolate().then(() => ({ detail: "installed" }))),
    ...[...harnesses].map((name) =>
      diagnose(`runtime ${name}`, async () => {
        const { version, payer, problems } = await runtimes.status(name);
        return { detail: [version ?? "ready", payer && `paid for by a ${payer}`].filter(Boolean).join(", "), problems };
      }),
    ),
    ...Object.keys(config.connections ?? {}).map((name) =>
      diagnose(`connection ${name}`, async () => {
        const problems: Problem[] = [];
        const warn = (message: string): void => void problems.push({ severity: "warning", message });
        const tools = await connections.tools(name, name, { caller: { principal }, connections: [], warn });
        return { detail: `${tools.length} tools`, problems };
      }),
    ),
  ]);
}
