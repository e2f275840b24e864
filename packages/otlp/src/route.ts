import { readFileSync } from "node:fs";
import type { AgentOptions } from "node:https";
import { explainFailure, proxyAgentOptions, proxyFor } from "@reins/http-kit";

type Signal = "TRACES" | "METRICS";

/** How one signal gets to its collector: directly, or through the proxy that the environment names. */
export interface Route {
  /** Absent for a direct connection, which the exporter sets up itself. */
  httpAgentOptions: AgentOptions | undefined;
  explain(error: Error): Error;
}

export function routeOf(signal: Signal): Route {
  const endpoint = URL.parse(settingOf(signal, "ENDPOINT") ?? "");
  const proxy = endpoint ? proxyFor(endpoint) : undefined;
  return {
    httpAgentOptions: proxy && {
      ...proxyAgentOptions(proxy),
      keepAlive: true,
      // An exporter that is given these options no longer reads the certificate variables.
      ca: fileOf(signal, "CERTIFICATE"),
      cert: fileOf(signal, "CLIENT_CERTIFICATE"),
      key: fileOf(signal, "CLIENT_KEY"),
    },
    explain: (error) => explainFailure(error, proxy),
  };
}

function settingOf(signal: Signal, name: string): string | undefined {
  const read = (variable: string): string | undefined => process.env[variable]?.trim() || undefined;
  return read(`OTEL_EXPORTER_OTLP_${signal}_${name}`) ?? read(`OTEL_EXPORTER_OTLP_${name}`);
}

function fileOf(signal: Signal, name: string): Buffer | undefined {
  const path = settingOf(signal, name);
  return path === undefined ? undefined : readFileSync(path);
}
