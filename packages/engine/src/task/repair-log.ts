import type { RepairLog } from "@reins/core";
import { nameOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import type { Frame } from "../run/frame.ts";
import { tell } from "./tools.ts";

/** Keeps a model's repairs in the journal, for the whole run. No other run learns of them. */
export function repairLog(frame: Frame, modelId: string): RepairLog {
  const scope = (): Scope => frame.run.root.child(`@request-repairs[${nameOf(modelId)}]`);
  return {
    names: () => [...(scope().slot.children?.keys() ?? [])].map(decodeURIComponent),
    add(name, notice) {
      scope().child(nameOf(name)).mark({ type: "value", value: true });
      tell(frame, "warning", notice);
    },
  };
}
