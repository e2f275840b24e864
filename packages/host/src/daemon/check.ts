import type { Problem } from "@reins/core";
import { checkNotifyUrls } from "../notify/check.ts";
import type { Parts } from "../setup/parts.ts";
import { checkTriggers } from "../triggers/check.ts";
import { triggersOf } from "../triggers/state.ts";

/** What would keep a daemon from starting. An unset variable is a warning, since the daemon may have it. */
export async function checkDaemonSettings(parts: Parts): Promise<Problem[]> {
  const { settings } = parts;
  const ofTriggers = await checkTriggers(parts, triggersOf(settings.config), "warning");
  return [...ofTriggers, ...checkNotifyUrls(settings, "warning")];
}
