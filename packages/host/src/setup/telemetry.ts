import { messageOf, type Problem, ReinsError, type RunEvent, type Store, type Telemetry } from "@reins/core";
import { storedEvents } from "@reins/engine";
import { problemOf } from "../problem.ts";
import { importPackage } from "./packages.ts";
import type { Settings } from "./settings.ts";

const flushWithinMs = 3000;
const switchesOn = /^OTEL_(EXPORTER_OTLP_(TRACES_|METRICS_)?ENDPOINT|(TRACES|METRICS)_EXPORTER)$/;

function warnUnexported(why: string | undefined, hint?: string): void {
  console.warn(`warning: Telemetry could not be exported: ${why}.${hint ? ` ${hint}` : ""}`);
}

/** Adds export by OTLP if the environment asks for it and the configuration has no telemetry of its own. */
export async function withOtlp(settings: Settings): Promise<Settings> {
  const { options, baseDir } = settings;
  const isAsked = Object.entries(process.env).some(
    ([name, value = ""]) => switchesOn.test(name) && !["", "none"].includes(value.trim()),
  );
  if (!isAsked || options.telemetry || process.env.OTEL_SDK_DISABLED?.trim().toLowerCase() === "true") return settings;
  try {
    const { openTelemetry, runIds } = await importPackage("@reins/otel", baseDir);
    const { otlpFromEnvironment } = await importPackage("@reins/otlp", baseDir);
    const ids = runIds();
    const onFailure = (error: NodeJS.ErrnoException): void =>
      warnUnexported(messageOf(error) || error.code, ReinsError.is(error) ? error.hint : undefined);
    const { warnings, shutdown, ...providers } = await otlpFromEnvironment({ idGenerator: ids, onFailure });
    const { observe, close } = openTelemetry({ ...providers, ids });
    const telemetry: Telemetry = { observe, close: () => close().then(shutdown) };
    return { ...settings, options: { ...options, telemetry }, warnings: [...settings.warnings, ...warnings] };
  } catch (error) {
    const problem = problemOf(error, "warning");
    const warning: Problem = { ...problem, message: `No telemetry is exported. ${problem.message}` };
    return { ...settings, warnings: [...settings.warnings, warning] };
  }
}

/** The host's `telemetry` and `onEvent`, behind a wall that nothing they do gets through. */
export function createListeners(
  { options: { telemetry, onEvent } }: Settings,
  store: Store,
): { observe: ((event: RunEvent) => void) | undefined; close(): Promise<void> } {
  const quietly = (work: () => unknown): Promise<unknown> => (async () => work())().catch(() => {});
  const unfinished = new Set<Promise<unknown>>();

  function observe(event: RunEvent): void {
    if (telemetry) quietly(() => telemetry.observe(event, () => storedEvents(store, event.runId, { position: 0 })));
    if (!onEvent) return;
    const call = quietly(() => onEvent(structuredClone(event)));
    unfinished.add(call);
    call.then(() => unfinished.delete(call));
  }

  async function closeTelemetry(): Promise<void> {
    if (!telemetry || (await endsInTime(quietly(() => telemetry.close())))) return;
    warnUnexported(`it was not taken within ${flushWithinMs / 1000} s`);
  }

  async function awaitOnEvent(): Promise<void> {
    if (unfinished.size === 0 || (await endsInTime(Promise.all(unfinished)))) return;
    const calls = unfinished.size === 1 ? "1 call" : `${unfinished.size} calls`;
    unfinished.clear();
    console.warn(
      `warning: ${calls} of onEvent had not finished ${flushWithinMs / 1000} s after the host began to close.`,
    );
  }

  return {
    observe: telemetry || onEvent ? observe : undefined,
    async close() {
      await Promise.all([closeTelemetry(), awaitOnEvent()]);
    },
  };
}

async function endsInTime(work: Promise<unknown>): Promise<boolean> {
  const late = Promise.withResolvers<boolean>();
  const timer = setTimeout(late.resolve, flushWithinMs, false);
  return Promise.race([work.then(() => true), late.promise]).finally(() => clearTimeout(timer));
}
