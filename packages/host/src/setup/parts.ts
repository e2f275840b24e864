import { jexlConditions } from "@reins/condition-jexl";
import { type Confinement, type Isolate, type Problem, refuseErrors, type Sandbox } from "@reins/core";
import { defaultLimits, type Services } from "@reins/engine";
import { httpFetch } from "@reins/http-kit";
import { openArtifacts } from "./artifacts.ts";
import { type OpenedCompute, openCompute } from "./compute.ts";
import { confinementOf, placeOf } from "./confinement.ts";
import { type Connections, createConnections } from "./connections.ts";
import { readVariable, secretsOf } from "./environment.ts";
import { checkRules, createGovernance } from "./governance.ts";
import { createInstructions } from "./instructions.ts";
import { lazy } from "./lazy.ts";
import { createModels } from "./models.ts";
import { importPackage, refuseOldNode } from "./packages.ts";
import { createRuntimes, type Runtimes } from "./runtimes.ts";
import { guarded, openSandbox } from "./sandbox.ts";
import { hasMethod, type Settings, withPolicy } from "./settings.ts";
import { type OpenedStore, openStore } from "./store.ts";
import { createListeners } from "./telemetry.ts";
import { createTokens } from "./tokens.ts";
import { createToolbox, loadActions, type Toolbox } from "./toolbox.ts";
import { isUrlPattern, matchesUrl } from "./webhooks.ts";

/** A configuration turned into adapters. None but the store is opened until something uses it. */
export interface Parts {
  settings: Settings;
  warnings: Problem[];
  services: Services;
  storage: OpenedStore;
  runtimes: Runtimes;
  toolbox: Toolbox;
  connections: Connections;
  sandbox(): Promise<Sandbox>;
  compute(): Promise<OpenedCompute>;
  /** Aborts when the host begins to close. */
  closing: AbortSignal;
  beginClosing(): void;
  /** Keeps the store open for work that `closing` stops. */
  beforeClosing<Value>(work: Promise<Value>): Promise<Value>;
  /** The same host and store under another policy, read now. It closes with this one. */
  under(policyFile: string): Promise<Parts>;
  close(): Promise<void>;
}

function checkSettings(settings: Settings): Problem[] {
  const { config, options, locate } = settings;
  const hint = "Write it like https://hooks.example.com/*";
  const patterns = (config.webhooks?.allow ?? []).flatMap((pattern, index): Problem[] =>
    isUrlPattern(pattern)
      ? []
      : [{ severity: "error", path: ["webhooks", "allow", index], message: "This is not a URL pattern.", hint }],
  );
  const servers = Object.entries(config.connections ?? {}).flatMap(([name, { command, url, file }]): Problem[] =>
    [command, url, file].filter(Boolean).length === 1
      ? []
      : [{ severity: "error", path: ["connections", name], message: "Give exactly one of command, url and file." }],
  );
  const { type, ...own } = typeof config.compute === "object" ? config.compute : { type: undefined };
  const message = 'The compute "inline" takes no options.';
  const idle: Problem[] =
    type === "inline" && Object.keys(own).length > 0 ? [{ severity: "error", path: ["compute"], message }] : [];
  return [
    ...checkRules(settings, options.conditions ?? jexlConditions),
    ...[...patterns, ...servers, ...idle].map(locate),
  ];
}

async function openIsolate({ config, options, baseDir }: Settings): Promise<Isolate> {
  if (hasMethod(options.codeMode, "start")) return options.codeMode as Isolate;
  const { cpuTime, ...limits } = config.codeMode ?? {};
  return (await importPackage("@reins/code-mode", baseDir)).quickJsIsolate({
    ...limits,
    ...(cpuTime && { cpuTimeMs: cpuTime }),
  });
}

export async function assemble(settings: Settings, owner?: Pick<Parts, "storage" | "closing">): Promise<Parts> {
  refuseOldNode();
  const { config, options, policy } = settings;
  const warnings = [...settings.warnings, ...checkSettings(settings)];
  refuseErrors(warnings);
  const place = placeOf(settings);
  const configured = secretsOf(settings);
  const tokens = createTokens(configured);
  const { secrets, secretsFor } = tokens;
  const conditions = options.conditions ?? jexlConditions;
  const given = Object.entries(config.limits ?? {}).filter(([, value]) => value !== undefined);
  const limits = { ...defaultLimits, ...Object.fromEntries(given) };
  const artifacts = await openArtifacts(settings);
  const storage = owner?.storage ?? artifacts.keepIn(await openStore(settings));
  const confinement = lazy((): Promise<Confinement> => confinementOf(settings, storage.paths));
  const guard = lazy(async () => {
    const { createGuard } = await import("./host-files/guard.ts");
    return createGuard(settings, storage.store, await confinement());
  });
  const currentConfinement = async (): Promise<Confinement> => (await guard()).confinement();
  const sandbox = lazy(async () => guarded(await openSandbox(settings), guard));
  const compute = lazy(() => openCompute(settings, storage));
  const closing = new AbortController();
  const isolate = lazy(() => openIsolate(settings));
  const runtimes = createRuntimes(settings);
  const actions = lazy(() => loadActions(settings));
  const connections = createConnections(settings, {
    secrets: configured,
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

  const governance = createGovernance(settings, { conditions, confinement, currentConfinement });

  const services: Services = {
    store: storage.store,
    conditions,
    limits,
    secrets,
    secretsFor,
    observe: listeners.observe,
    tasks: {
      ...createModels(settings),
      reasoning: policy.model.reasoning,
      runtime: runtimes.open,
      payer: runtimes.payer,
    },
    calls: {
      envelopes: governance.envelopes,
      offers: governance.offers,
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
        const env = { ...(await import("@reins/tools")).commandEnvironment([]), ...request.env };
        return (await sandbox()).exec({
          ...request,
          env,
          confinement: { ...(await confinement()), network: false, writable: false },
        });
      },
    },
    workspace: {
      place,
      tools: toolbox.tools,
      authorize: governance.authorize,
      instructions: createInstructions(settings, confinement, secretsFor),
    },
  };

  const variants = new Map<string, Parts>();
  async function under(policyFile: string): Promise<Parts> {
    const changed = await withPolicy(settings, policyFile);
    const key = JSON.stringify([policyFile, changed.policy]);
    const variant = variants.get(key) ?? (await assemble(changed, { storage, closing: closing.signal }));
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
    await Promise.allSettled([
      ...[...variants.values()].map((variant) => variant.close()),
      owner ? undefined : listeners.close(),
      connections.close(),
      hasMethod(options.compute, "dispatch") || (await compute.loaded())?.compute.close(),
      (await isolate.loaded())?.close(),
      (await sandbox.loaded())?.close?.(),
    ]);
    if (!owner) await storage.close();
  }
  const lifetime = { closing: owner?.closing ?? closing.signal, under, beginClosing: () => closing.abort() };
  return {
    ...lifetime,
    beforeClosing,
    compute,
    settings,
    warnings,
    services,
    storage,
    runtimes,
    toolbox,
    connections,
    sandbox,
    close,
  };
}
