import { resolve } from "node:path";
import { type Manifest, type Problem, ReinsError, type Step } from "@reins/core";
import { checkInputs } from "@reins/engine";
import { detectKind, loadExperts, loadMcpServers, loadPolicy } from "@reins/formats";
import type { Validation } from "../api/diagnostics.ts";
import { checkPatterns } from "../checks/policy-patterns.ts";
import { checkRestrictions } from "../checks/restrictions.ts";
import { problemOf } from "../problem.ts";
import { loadActions } from "../setup/actions.ts";
import { placeOf } from "../setup/confinement.ts";
import { assemble, type Parts } from "../setup/parts.ts";
import { openSettings } from "../setup/settings.ts";
import { examine } from "./examine.ts";
import { createPinner } from "./experts.ts";
import { preflight } from "./preflight.ts";

async function checkAgent(parts: Parts, file: string): Promise<Problem[]> {
  const { manifest, experts, planner, problems, locate, run } = await examine(parts, file);
  if (!manifest) return problems;
  const inputs = run
    ? checkInputs(manifest, planner, run.variables).map((problem) => run.locate({ ...problem, path: ["variables"] }))
    : [];
  const definition = { manifest, experts };
  const lacking = (await preflight(parts, definition, "warning")).map(locate);
  return [...problems, ...inputs, ...lacking, ...(await checkRestrictions(parts, { definition }))];
}

async function checkExperts(parts: Parts, file: string): Promise<Problem[]> {
  const { value = [], problems } = await loadExperts(file);
  const experts = value.map((expert) => ({ ...expert, file }));
  const pinner = createPinner(parts.settings);
  const steps: Step[] = [];
  for (const expert of experts) {
    steps.push({ id: expert.key, type: "prompt", prompt: "", expert: await pinner.pinValue(expert, experts) });
  }
  const manifest: Manifest = { schemaVersion: "1.0", steps };
  const lacking = [...pinner.problems, ...(await preflight(parts, { manifest, experts: pinner.pinned }, "warning"))];
  return [
    ...problems,
    ...lacking.map(({ path: _path, ...problem }): Problem => ({ file, ...problem, severity: "warning" })),
    ...(await checkRestrictions(parts, { definition: { manifest, experts: pinner.pinned } })),
  ];
}

async function checkConfig({ settings }: Parts, file: string): Promise<Problem[]> {
  const parts = await assemble(await openSettings({ config: file, cwd: settings.cwd }));
  try {
    await loadActions(parts.settings);
    const { models = {}, connections = {} } = parts.settings.config;
    const problems = [...parts.warnings, ...(await checkRestrictions(parts))];
    const warnAt = (path: string[], error: unknown): void => {
      problems.push(parts.settings.locate(problemOf(error, "warning", path)));
    };
    for (const name of Object.keys(models)) {
      await parts.services.tasks.model(name).catch((error) => warnAt(["models", name], error));
    }
    for (const name of Object.keys(connections)) {
      await parts.connections.settingsOf(name).catch((error) => warnAt(["connections", name], error));
    }
    if (parts.settings.config.triggers || parts.settings.config.notify) {
      const { checkDaemonSettings } = await import("../daemon/check.ts");
      problems.push(...(await checkDaemonSettings(parts)));
    }
    return problems;
  } finally {
    await parts.close();
  }
}

async function checkPolicyFile({ settings }: Parts, file: string): Promise<Problem[]> {
  const { value, problems, locate } = await loadPolicy(file);
  return [...problems, ...(value ? checkPatterns(value, placeOf(settings)).map(locate) : [])];
}

const checkers: Record<NonNullable<Validation["kind"]>, (parts: Parts, file: string) => Promise<Problem[]>> = {
  manifest: checkAgent,
  "run-manifest": checkAgent,
  experts: checkExperts,
  config: checkConfig,
  policy: checkPolicyFile,
  mcp: async (_parts, file) => (await loadMcpServers(file)).problems,
};

export async function validate(parts: Parts, file: string): Promise<Validation> {
  const path = resolve(parts.settings.cwd, file);
  const { kind, problems } = await detectKind(path);
  if (!kind) return { file, problems };
  try {
    return { file, kind, problems: await checkers[kind](parts, path) };
  } catch (error) {
    if (!ReinsError.is(error)) throw error;
    return {
      file,
      kind,
      problems: error.problems.length > 0 ? error.problems : [{ ...problemOf(error, "error"), file: path }],
    };
  }
}
