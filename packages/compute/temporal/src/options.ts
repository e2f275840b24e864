import { durationSchema, messageOf, ReinsError, unsetVariable, waitSchema } from "@reins/core";
import { z } from "zod";

const name = z.string().min(1);

export const optionsSchema = z.strictObject({
  address: name.default("127.0.0.1:7233"),
  namespace: name.default("default"),
  taskQueue: name.default("reins"),
  tls: z.boolean().optional(),
  apiKeyEnv: name.optional(),
  sharedWorkspace: z.boolean().optional(),
  concurrency: z.int().positive().default(32),
  heartbeatTimeout: waitSchema.default(15_000),
  drain: durationSchema.default(20_000),
  sweepEvery: waitSchema.default(15_000),
  startTimeout: waitSchema.default(60_000),
});
export type Settings = z.output<typeof optionsSchema> & { projectDir: string };

/** The client and the worker each have their own kind of connection, made from the same options. */
export async function connect<Connection>(
  { address, tls, apiKeyEnv }: Settings,
  kind: { connect(options: { address: string; tls?: boolean; apiKey?: string }): Promise<Connection> },
): Promise<Connection> {
  const apiKey = apiKeyEnv && process.env[apiKeyEnv]?.trim();
  if (apiKeyEnv && !apiKey) throw unsetVariable(apiKeyEnv, "compute.apiKeyEnv");
  return kind.connect({ address, tls: tls ?? apiKey !== undefined, apiKey }).catch((cause) => {
    throw unavailable(address, cause);
  });
}

export function unavailable(address: string, cause: unknown): ReinsError {
  // The SDK wraps gRPC's error, which is the one that names the problem.
  const isWrapped = cause instanceof Error && cause.cause instanceof Error;
  const reason = messageOf(isWrapped ? cause.cause : cause);
  return new ReinsError("COMPUTE_UNAVAILABLE", `Temporal at ${address} cannot be used: ${reason.split("\n")[0]}`, {
    hint: [
      "Check compute.address and compute.namespace.",
      "Check compute.tls too: unless it is set, TLS is used with an API key, and not without one.",
      "`temporal server start-dev` starts a server to try it with.",
    ].join(" "),
    cause,
  });
}
