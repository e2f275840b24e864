// Postgres, Temporal's development server and a folder for workers, as the benchmarks of a deployment use them.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { HostConfigInput } from "../packages/core/src/index.ts";
import { type Postgres, startPostgres } from "../tests/support/services.ts";
import { type QueueWorker, startTemporal, startWorker, type Temporal } from "../tests/support/temporal.ts";

export interface Cluster {
  postgres: Postgres;
  temporal: Temporal;
  /** All that a client needs. */
  config: HostConfigInput;
  /** Starts the built `reins worker`. */
  addWorker(): QueueWorker;
}

/** Everything ends with this process. `modelUrl` is the scripted model's, and `forWorkers` adds to their configuration. */
export async function startCluster(
  modelUrl: string,
  { heartbeatTimeout, ...forWorkers }: HostConfigInput & { heartbeatTimeout?: string } = {},
): Promise<Cluster> {
  // A signal alone would skip the exit handlers, which stop the servers and workers.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
  const [postgres, temporal] = await Promise.all([startPostgres(), startTemporal()]);
  const config: HostConfigInput = {
    store: postgres.url,
    compute: { type: "temporal", address: temporal.address, ...(heartbeatTimeout && { heartbeatTimeout }) },
  };

  const folder = mkdtempSync(join(tmpdir(), "reins-cluster-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const workerConfig: HostConfigInput = {
    ...config,
    providers: { scripted: { type: "openai-compatible", baseUrl: modelUrl } },
    models: { default: "scripted/model" },
    ...forWorkers,
  };
  writeFileSync(join(folder, "reins.config.yaml"), JSON.stringify(workerConfig));

  const command: [string, ...string[]] = [process.execPath, join(import.meta.dirname, "../bin/reins.js")];
  return { postgres, temporal, config, addWorker: () => startWorker(command, folder) };
}
