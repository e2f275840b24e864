export { type RunIds, runIds } from "./ids.ts";
export { type OpenTelemetryOptions, openTelemetry } from "./telemetry.ts";
