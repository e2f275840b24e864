import { AlwaysOffSampler, AlwaysOnSampler, type Sampler, TraceIdRatioBasedSampler } from "@opentelemetry/sdk-trace";
import type { Problem } from "@reins/core";

type Protocol = "http/protobuf" | "http/json";

/** The OTEL_* variables that the exporters do not read themselves. One that cannot be honoured adds a warning. */
export interface Environment {
  warnings: Problem[];
  /** Undefined if the signal is not to be exported. */
  protocol(signal: "TRACES" | "METRICS"): Protocol | undefined;
  count(name: string): number | undefined;
  sampler(): Sampler;
  captureContent(): boolean;
}

export function readEnvironment(): Environment {
  const warnings: Problem[] = [];
  const text = (name: string): string | undefined => process.env[name]?.trim().toLowerCase() || undefined;
  function warn(message: string, hint: string): undefined {
    if (!warnings.some((warning) => warning.message === message)) warnings.push({ severity: "warning", message, hint });
  }
  const warnOfValue = (name: string, effect: string, hint: string): undefined =>
    warn(`${name} cannot be "${text(name)}", so ${effect}.`, hint);

  return {
    warnings,
    protocol(signal) {
      const exporter = `OTEL_${signal}_EXPORTER`;
      const endpoint = [`OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`, "OTEL_EXPORTER_OTLP_ENDPOINT"].find(text);
      const chosen = (text(exporter) ?? (endpoint ? "otlp" : "none")).split(/\s*,\s*/);
      if (chosen.some((name) => name !== "otlp" && name !== "none")) {
        warnOfValue(exporter, "only OTLP is used, if it is listed", "Use otlp or none.");
      }
      if (!chosen.includes("otlp")) return undefined;

      // The exporters would send to their default address instead, without a word. The value may hold a password.
      if (endpoint && !/^https?:$/.test(URL.parse(text(endpoint) ?? "")?.protocol ?? "")) {
        // A signal's own address is used as it is, with no path added.
        const path = endpoint.includes(signal) ? `/v1/${signal.toLowerCase()}` : "";
        const hint = `Write it like http://host:4318${path}`;
        return warn(`${endpoint} is not an HTTP address, so nothing is sent there.`, hint);
      }

      const own = `OTEL_EXPORTER_OTLP_${signal}_PROTOCOL`;
      const name = text(own) ? own : "OTEL_EXPORTER_OTLP_PROTOCOL";
      const protocol = text(name) ?? "http/protobuf";
      if (protocol === "http/protobuf" || protocol === "http/json") return protocol;
      return warnOfValue(name, "nothing is sent that way", "Use http/protobuf or http/json, usually on port 4318.");
    },
    count(name) {
      const value = text(name);
      if (value === undefined) return undefined;
      if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
      return warnOfValue(name, "it is ignored", "Give a whole number from 1 to 999999999.");
    },
    // Every run is the root of its trace, so deciding by the trace's id keeps or drops all its attempts together.
    sampler() {
      const name = text("OTEL_TRACES_SAMPLER")?.replace(/^parentbased_/, "") ?? "always_on";
      const ratio = Number(text("OTEL_TRACES_SAMPLER_ARG") ?? 1);
      if (name === "always_off") return new AlwaysOffSampler();
      if (name === "traceidratio" && ratio >= 0 && ratio <= 1) return new TraceIdRatioBasedSampler(ratio);
      if (name === "traceidratio") {
        warnOfValue("OTEL_TRACES_SAMPLER_ARG", "every run is traced", "Give a number from 0 to 1.");
      } else if (name !== "always_on") {
        warnOfValue("OTEL_TRACES_SAMPLER", "every run is traced", "Use always_on, always_off or traceidratio.");
      }
      return new AlwaysOnSampler();
    },
    captureContent() {
      const value = text("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT") ?? "";
      return ["true", "span_only", "span_and_event"].includes(value);
    },
  };
}
