import type { MeterProvider as Meters, TracerProvider as Tracers } from "@opentelemetry/api";
import {
  defaultResource,
  detectResources,
  resourceAttributesEnvDetector,
  resourceFromAttributes,
  serviceInstanceIdDetector,
  serviceNameEnvDetector,
} from "@opentelemetry/resources";
import { MeterProvider, PeriodicExportingMetricReader } from "@opentelemetry/sdk-metrics";
import { BatchSpanProcessor, type IdGenerator, TracerProvider } from "@opentelemetry/sdk-trace";
import type { Problem } from "@reins/core";
import { readEnvironment } from "./environment.ts";
import { type Route, routeOf } from "./route.ts";

export interface OtlpSetup {
  tracerProvider: Tracers;
  meterProvider: Meters;
  captureContent: boolean;
  /** Variables that could not be honoured. */
  warnings: Problem[];
  /** Sends what is left. Never rejects. */
  shutdown(): Promise<void>;
}

const spanExporters = {
  "http/protobuf": () => import("@opentelemetry/exporter-trace-otlp-proto"),
  "http/json": () => import("@opentelemetry/exporter-trace-otlp-http"),
};
const metricExporters = {
  "http/protobuf": () => import("@opentelemetry/exporter-metrics-otlp-proto"),
  "http/json": () => import("@opentelemetry/exporter-metrics-otlp-http"),
};

interface Exporter<Items> {
  export(items: Items, done: (result: { code: number; error?: Error }) => void): void;
}

/** Providers that export as the OTEL_* variables say. They are not registered globally. */
export async function otlpFromEnvironment(options: {
  idGenerator?: IdGenerator;
  /** Called for the first export that fails. */
  onFailure?(error: Error): void;
}): Promise<OtlpSetup> {
  const environment = readEnvironment();
  // Counters from two processes must not look like one series that went backwards.
  const detectors = [serviceInstanceIdDetector, resourceAttributesEnvDetector, serviceNameEnvDetector];
  const resource = defaultResource()
    .merge(resourceFromAttributes({ "service.name": "reins" }))
    .merge(detectResources({ detectors }));
  let { onFailure } = options;

  /** Makes an exporter tell `onFailure` of the first export that fails. */
  function reportingFailure<Items, Kind extends Exporter<Items>>(exporter: Kind & Exporter<Items>, route: Route): Kind {
    const send = exporter.export.bind(exporter);
    exporter.export = (items, done) =>
      send(items, (result) => {
        if (result.error) {
          onFailure?.(route.explain(result.error));
          onFailure = undefined;
        }
        done(result);
      });
    return exporter;
  }

  const spanProcessors: BatchSpanProcessor[] = [];
  const spanProtocol = environment.protocol("TRACES");
  if (spanProtocol) {
    const { OTLPTraceExporter } = await spanExporters[spanProtocol]();
    const route = routeOf("TRACES");
    // The SDK's defaults would drop spans of a run with thousands of quick steps, above all in the last flush.
    const batches = new BatchSpanProcessor({
      exporter: reportingFailure(
        new OTLPTraceExporter({ concurrencyLimit: 256, httpAgentOptions: route.httpAgentOptions }),
        route,
      ),
      maxQueueSize: environment.count("OTEL_BSP_MAX_QUEUE_SIZE") ?? 65_536,
      maxExportBatchSize: environment.count("OTEL_BSP_MAX_EXPORT_BATCH_SIZE"),
      scheduledDelayMillis: environment.count("OTEL_BSP_SCHEDULE_DELAY") ?? 1000,
      exportTimeoutMillis: environment.count("OTEL_BSP_EXPORT_TIMEOUT"),
    });
    spanProcessors.push(batches);
  }

  const readers: PeriodicExportingMetricReader[] = [];
  const metricProtocol = environment.protocol("METRICS");
  if (metricProtocol) {
    const { OTLPMetricExporter } = await metricExporters[metricProtocol]();
    const exportIntervalMillis = environment.count("OTEL_METRIC_EXPORT_INTERVAL") ?? 60_000;
    const exportTimeoutMillis = Math.min(
      environment.count("OTEL_METRIC_EXPORT_TIMEOUT") ?? 30_000,
      exportIntervalMillis,
    );
    const route = routeOf("METRICS");
    const exporter = reportingFailure(new OTLPMetricExporter({ httpAgentOptions: route.httpAgentOptions }), route);
    readers.push(new PeriodicExportingMetricReader({ exporter, exportIntervalMillis, exportTimeoutMillis }));
  }

  const attributeValueLengthLimit =
    environment.count("OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT") ??
    environment.count("OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT");
  const tracerProvider = new TracerProvider({
    resource,
    spanProcessors,
    idGenerator: options.idGenerator,
    sampler: environment.sampler(),
    spanLimits: { attributeValueLengthLimit },
  });
  const meterProvider = new MeterProvider({ resource, readers });
  return {
    tracerProvider,
    meterProvider,
    captureContent: environment.captureContent(),
    warnings: environment.warnings,
    async shutdown() {
      await Promise.allSettled([tracerProvider.shutdown(), meterProvider.shutdown()]);
    },
  };
}
