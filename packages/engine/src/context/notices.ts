import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { Frame } from "./frame.ts";

/** Records a message once for the whole run, however many steps have cause for it. */
export function noticeOnce({ run }: Pick<Frame, "run">, level: "info" | "warning", message: string): void {
  run.root.child(keys.notice(digestOf(message))).mark({ type: "notice", level, message });
}
