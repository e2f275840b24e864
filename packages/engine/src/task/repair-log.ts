import type { RepairLog } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { noticeOnce } from "../context/notices.ts";
import { keys } from "../journal/keys.ts";
import { nameOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";

/** Keeps a model's repairs in the journal, for the whole run. No other run learns of them. */
export function repairLog(frame: Frame, modelId: string): RepairLog {
  const scope = (): Scope => frame.run.root.child(keys.requestRepairs(nameOf(modelId)));
  return {
    names: () => [...(scope().slot.children?.keys() ?? [])].map(decodeURIComponent),
    add(name, notice) {
      scope().child(nameOf(name)).mark({ type: "value", value: true });
      noticeOnce(frame, "warning", notice);
    },
  };
}
