import type { Json } from "../schemas/json.ts";

/** Where a replay differs from the recorded run. */
export interface Difference {
  /** `missing`: the replay needs something that was not recorded. `leftover`: it never got to something that was. */
  kind: "changed" | "missing" | "leftover";
  stepId?: string;
  /** As in events. Empty for the run itself. */
  path: string;
  /** `prompt`, `input.command`, `output`… */
  field: string;
  recorded?: Json;
  replayed?: Json;
  message: string;
  /** Lines that start with `-` are the record's, and those with `+` the replay's. */
  diff: string;
}
