// The messages between the host and a worker thread.
import type { ProgramProgress } from "@reins/core";
import type { Limits } from "./limits.ts";
import type { SdkEntry } from "./sdk-tree.ts";

export interface ProgramSetup {
  code: string;
  /** JSON. */
  vars: string;
  sdk: SdkEntry[];
  seed: number;
  now: number;
  limits: Limits;
}

/** A `Delivery`, with what the program is to see already in JSON. */
export interface PackedDelivery {
  id: number;
  now: number;
  errorCode?: string;
  json: string;
}

/** To a worker. With `setup`, a new program replaces the worker's current one. */
export interface Command {
  setup?: ProgramSetup;
  deliveries: PackedDelivery[];
}

/** From a worker. After `crashedParser`, the worker cannot run another program. */
export interface Reply extends ProgramProgress {
  crashedParser?: boolean;
}
