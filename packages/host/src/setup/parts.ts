import { existsSync } from "node:fs";
import { jexlConditions } from "@reins/condition-jexl";
import { type Confinement, type Isolate, type Problem, refuseErrors, type Sandbox } from "@reins/core";
import { defaultLimits, type Services, systemClock } from "@reins/engine";
import { httpFetch } from "@reins/http-kit";
import { type Agents, createAgents } from "../agents/registry.ts";
import { checkSettings } from "../checks/settings.ts";
import { readPermissions } from "../conventions/settings.ts";
import { folderLabels, labelServices } from "../labels/services.ts";
import { usesProxy, withProxy } from "../network/proxy.ts";
import type { Notifier } from "../notify/notifier.ts";
import { type Admission, createAdmission } from "../runs/admission.ts";
import { snapshotsFolder } from "../workspace/folders.ts";
import { openWorkspace } from "../workspace/open.ts";
import type { Bounds, FolderServices, WorkspaceParts } from "../workspace/parts.ts";
import { loadActions } from "./actions.ts";
import { openArtifacts } from "./artifacts.ts";
import { hasMethod } from "./code-options.ts";
import { type OpenedCompute, openCompute } from "./compute.ts";
import { confinementOf, placeOf } from "./confinement.ts";
import { type Connections, createConnections } from "./connections.ts";
import { readVariable } from "./environment.ts";
import { createGovernance } from "./governance.ts";
import { createInstructions } from "./instructions.ts";
import { lazy } from "./lazy.ts";
import { createListeners } from "./listeners.ts";
import { createModels } from "./models.ts";
import { createMoves } from "./moves.ts";
import { importPackage, refuseOldNode } from "./packages.ts";
import { createQuotas, type Quotas } from "./quotas.ts";
import { createRuntimes, type Runtimes } from "./runtimes.ts";
import { openSandbox, withHostFileGuard } from "./sandbox.ts";
import { secretsOf } from "./secrets.ts";
import { type Settings, withPolicy } from "./settings.ts";
import { type OpenedStore, openStore } from "./store.ts";
import { createTokens } from "./tokens.ts";
import { createToolbox, type Toolbox } from "./toolbox.ts";
import { matchesUrl } from "./webhooks.ts";

/** A configuration turned into adapters. None but the store is opened until something uses it. */
export interface Parts {
  settings: Settings;
  warnings: Problem[];
  services: Services;
  storage: OpenedStore;
  runtimes: Runtimes;
  toolbox: Toolbox;
  agents: Agents;
  files: WorkspaceParts;
  connections: Connections;
  /** Present if `notify` is set. */
  notifier?: Notifier;
  quotas: Quotas;
  admission: Admission;
  sandbox(): Promise<Sandbox>;
  compute(): Promise<OpenedCompute>;
  /** Aborts when the host begins to close. */
  closing: AbortSignal;
  beginClosing(): void;
  /** Makes `close` wait for this work, which must stop when `closing` aborts. */
  beforeClosing<Value>(work: Promise<Value>): Promise<Value>;
  /** Parts with the same store and settings, but the policy that this file now holds. They close with these parts. */
  underPolicy(policyFile: string): Promise<Parts>;
  /** Closes a tenant's MCP sessions, under every policy. */
  closeSessionsOf(tenant: string): Promise<void>;
  close(): Promise<void>;
}

async function openIsolate({ config, options, baseDir }: Settings): Promise<Isolate> {
  if (hasMethod(options.codeMode, "start")) return options.codeMode as Isolate;
  const { cpuTime, ...limits } = config.codeMode ?? {};
  const { quickJsIsolate } = await importPackage("@reins/code-mode", baseDir);
  return quickJsIsolate({ ...limits, ...(cpuTime && { cpuTimeMs: cpuTime }) });
}

/** `owner` is given only by `underPolicy`: the new parts then share its store, and do not close it. */
export async function assemble(
  settings: Settings,
  owner?: Pick<Parts, "storage" | "agents" | "closing" | "notifier" | "admission">,
): Promise<Parts> {
  refuseOldNode();
  const { config, options, policy } = settings;
  const conditions = options.conditions ?? jexlConditions;
  const warnings = [...settings.warnings, ...checkSettings(settings, conditions)];
  if (config.network || config.secrets) {
    const { checkNetworkSettings } = await import("../network/check.ts");
    warnings.push(...checkNetworkSettings(settings));
  }
  if (config.triggers) {
    const { checkTriggerSettings } = await import("../triggers/check-settings.ts");
    warnings.push(...checkTriggerSettings(settings));
  }
  if (config.notify) {
    const { checkNotifySettings } = await import("../notify/check.ts");
    warnings.push(...checkNotifySettings(settings));
  }
  refuseErrors(warnings);

  const agents = owner?.agents ?? createAgents(settings);
  const place = placeOf(settings);
  const configuredSecrets = secretsOf(settings);
  const tokens = createTokens(configuredSecrets);
  const { secrets, secretsFor } = tokens;
  const given = Object.entries(config.limits ?? {}).filter(([, value]) => value !== undefined);
  const limits = { ...defaultLimits, ...Object.fromEntries(given) };

  const artifacts = await openArtifacts(settings);
  const storage = owner?.storage ?? artifacts.wrapStore(await openStore(settings));

  const clock = options.clock ?? systemClock;
  const quotas = await createQuotas(settings, storage.store, clock);

  const confinement = lazy((): Promise<Confinement> => confinementOf(settings, storage.paths));
  const guard = lazy(async () => {
    const { createGuard } = await import("./host-files/guard.ts");
    return createGuard(settings, storage.store, await confinement());
  });
  const sandbox = lazy(async () => {
    const opened = await openSandbox(settings);
    return withHostFileGuard(usesProxy(settings) ? withProxy(settings, opened) : opened, guard);
  });

  const compute = lazy(() => openCompute(settings, storage));
  const isolate = lazy(() => openIsolate(settings));
  const runtimes = createRuntimes(settings);
  const actions = lazy(() => loadActions(settings));
  const connections = createConnections(settings, {
    secrets: configuredSecrets,
    tokens,
    conditions,
    actions,
    sandbox,
    confinement,
  });
  const toolbox = createToolbox(settings, {
    connections,
    actions,
    sandbox,
    confinement,
    maxOutputBytes: limits.maxToolOutputBytes,
  });

  const { redactResult } = options;
  const listeners = createListeners(settings, storage.store);
  const { allow = [], secretEnv } = config.webhooks ?? {};

  const governance = createGovernance(settings, { conditions, confinement });

  function servicesIn(folderSettings: Settings, bounds: Bounds): FolderServices {
    const { authorize } = createGovernance(folderSettings, {
      conditions,
      confinement: bounds.confinement,
      currentConfinement: async () => (await bounds.guard()).confinement(),
    });
    const tools = toolbox.toolsIn(bounds.confinement);
    const describe: FolderServices["describe"] = async (request) => {
      const { describePlace } = await import("../place/describe.ts");
      return describePlace(folderSettings, await bounds.confinement(), request);
    };
    const instructions = createInstructions(folderSettings, bounds.confinement, secretsFor);
    return { authorize, tools, describe, ...instructions, labels: folderLabels(folderSettings, bounds.confinement) };
  }

  const files: WorkspaceParts = {
    settings,
    storage,
    // By default, nothing is put on disk for a run that is gone when the process ends.
    recordsChanges: Boolean(config.snapshots ?? (settings.opened && storage.reach !== "process")),
    confinement,
    guard,
    sandbox,
    servicesIn,
    snapshots: lazy(async () => {
      const { openSnapshots } = await import("../workspace/snapshots.ts");
      return openSnapshots(settings, await confinement());
    }),
  };
  const workspace = { place, ...servicesIn(settings, { confinement, guard }) };

  let notifier = owner?.notifier;
  if (config.notify && !owner) {
    const { createNotifier } = await import("../notify/notifier.ts");
    notifier = createNotifier(config.notify, storage.store, clock, secrets);
  }

  const models = createModels(settings);
  const admission = owner?.admission ?? createAdmission(config.limits?.maxActiveRuns);
  const services: Services = {
    store: storage.store,
    clock,
    conditions,
    limits,
    secrets,
    secretsFor,
    observe: listeners.observe,
    outbox: notifier,
    tasks: {
      ...models,
      reasoning: policy.model.reasoning,
      runtime: runtimes.open,
      payer: runtimes.payer,
    },
    moves: createMoves(settings, models, runtimes),
    calls: {
      envelopes: governance.envelopes,
      permissions: (warn) => readPermissions(place.workspace, warn),
      offers: governance.offers,
      grantable: governance.grantable,
      agent: agents.codeOf,
      skill: connections.skill,
      redactResult: redactResult && (async (output, call) => redactResult(output, call)),
      isolate,
    },
    webhooks: {
      allows: (url) => allow.some((pattern) => matchesUrl(pattern, url)),
      secret: () => secretEnv && readVariable(secretEnv, "webhooks.secretEnv"),
      fetch: httpFetch,
    },
    code: {
      artifactLimits: artifacts.limits,
      allowsEnvironment: (name) => config.environment?.includes(name) ?? false,
      async exec(request) {
        const { commandEnvironment } = await import("@reins/tools");
        const openedSandbox = await sandbox();
        return openedSandbox.exec({
          ...request,
          env: { ...commandEnvironment([]), ...request.env },
          confinement: { ...(await confinement()), network: false, writable: false },
        });
      },
    },
    labels: policy.labels && labelServices(settings, { conditions, confinement }),
    admit: admission.admit,
    quotas: quotas.guard,
    workspace,
    openWorkspace: (log) => openWorkspace(files, workspace, log),
  };

  const closing = new AbortController();
  const variants = new Map<string, Parts>();
  async function underPolicy(policyFile: string): Promise<Parts> {
    const changed = await withPolicy(settings, policyFile);
    const key = JSON.stringify([policyFile, changed.policy]);
    const variant =
      variants.get(key) ?? (await assemble(changed, { storage, agents, notifier, admission, closing: closing.signal }));
    variants.set(key, variant);
    return variant;
  }

  const unfinished = new Set<Promise<unknown>>();
  function beforeClosing<Value>(work: Promise<Value>): Promise<Value> {
    unfinished.add(work);
    return work.finally(() => unfinished.delete(work));
  }

  async function close(): Promise<void> {
    await Promise.allSettled(unfinished);
    const closingVariants = [...variants.values()].map((variant) => variant.close());
    // A compute that was given in code is the application's to close.
    const ownsCompute = !hasMethod(options.compute, "dispatch");
    await Promise.allSettled([
      ...closingVariants,
      owner ? undefined : listeners.close(),
      owner ? undefined : notifier?.close(),
      connections.close(),
      ownsCompute ? (await compute.loaded())?.compute.close() : undefined,
      (await isolate.loaded())?.close(),
      (await sandbox.loaded())?.close?.(),
    ]);
    if (owner) return;
    await storage.close();
    if (storage.isTemporary && existsSync(snapshotsFolder(settings))) {
      const { removeFilesOfStore } = await import("../workspace/clean-up.ts");
      await removeFilesOfStore(files);
    }
  }

  return {
    closing: owner?.closing ?? closing.signal,
    underPolicy,
    async closeSessionsOf(tenant) {
      await Promise.all([connections, ...variants.values()].map((each) => each.closeSessionsOf(tenant)));
    },
    beginClosing: () => closing.abort(),
    beforeClosing,
    compute,
    settings,
    warnings,
    services,
    storage,
    runtimes,
    toolbox,
    agents,
    files,
    connections,
    notifier,
    admission,
    quotas,
    sandbox,
    close,
  };
}
