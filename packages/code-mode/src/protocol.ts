import type { ProgramProgress } from "@reins/core";
import type { Limits } from "./limits.ts";
import type { SdkEntry } from "./sdk-tree.ts";

export interface Boot {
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

/** To a worker. `boot` replaces the program that it holds. */
export interface Command {
  boot?: Boot;
  deliveries: PackedDelivery[];
}

/** From a worker. `spent` asks that it be given no other program. */
export interface Reply extends ProgramProgress {
  spent?: boolean;
}
