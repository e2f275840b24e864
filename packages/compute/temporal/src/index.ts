import { type Compute, type ComputeContext, parseOptions } from "@reins/core";
import type { z } from "zod";
import { temporalClient } from "./client.ts";
import { optionsSchema } from "./options.ts";
import { serve } from "./worker.ts";

export type TemporalComputeOptions = z.input<typeof optionsSchema>;

/** Queues jobs on Temporal, for workers that have host configurations of their own. The SDK loads at first use. */
export function temporalCompute(options: TemporalComputeOptions = {}, context?: ComputeContext): Compute {
  const settings = {
    ...parseOptions("compute", optionsSchema, options),
    projectDir: context?.projectDir ?? process.cwd(),
  };
  const { namespace, taskQueue, sharedWorkspace } = settings;
  const client = temporalClient(settings);
  return {
    name: `temporal:${namespace}/${taskQueue}`,
    reach: "network",
    sharedWorkspace,
    streams: false,
    dispatch: client.dispatch,
    close: client.close,
    serve: (workload) => serve(settings, workload, client),
  };
}
