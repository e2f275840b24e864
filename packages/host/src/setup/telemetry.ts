import { messageOf, type Problem, ReinsError, type Telemetry } from "@reins/core";
import { problemOf } from "../problem.ts";
import { importPackage } from "./packages.ts";
import type { Settings } from "./settings.ts";

const exportVariable = /^OTEL_(EXPORTER_OTLP_(TRACES_|METRICS_)?ENDPOINT|(TRACES|METRICS)_EXPORTER)$/;

export function warnUnexported(why: string | undefined, hint?: string): void {
  console.warn(`warning: Telemetry could not be exported: ${why}.${hint ? ` ${hint}` : ""}`);
}

/** Adds export by OTLP if the environment asks for it and the configuration has no telemetry of its own. */
export async function withOtlp(settings: Settings): Promise<Settings> {
  const { options, baseDir } = settings;
  const isAsked = Object.entries(process.env).some(
    ([name, value = ""]) => exportVariable.test(name) && !["", "none"].includes(value.trim()),
  );
  const isDisabled = process.env.OTEL_SDK_DISABLED?.trim().toLowerCase() === "true";
  if (!isAsked || isDisabled || options.telemetry) return settings;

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
