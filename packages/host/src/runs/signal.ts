import type { Json, StoredRun } from "@reins/core";
import { postSignal } from "@reins/engine";
import type { Signalled, SignalOptions } from "../api/signals.ts";
import { refuseIgnoredRestrictions } from "../method-options.ts";
import type { Parts } from "../setup/parts.ts";
import { dispatchIfDue } from "./due-jobs.ts";
import type { LiveAttempts } from "./live-attempts.ts";

export async function signalRun(
  parts: Parts,
  live: LiveAttempts,
  run: StoredRun,
  { name, data }: { name: string; data: Json },
  options: SignalOptions,
): Promise<Signalled> {
  refuseIgnoredRestrictions("signal", options, ["id", "by", "wake"], run);
  const { id, by, wake = true } = options;
  const now = parts.services.clock.now();
  const { number, duplicate } = await postSignal(parts.services, run, { name, data, id, by });

  // Also for a duplicate: its first sender may have died before it got here.
  live.nudge(run.id);
  if (wake) await dispatchIfDue(parts, run.id);

  const { waits = [] } = run.state;
  const awaited = waits.some(({ signal, until }) => signal === name && (!until || Date.parse(until) > now));
  return { runId: run.id, name, number, duplicate, awaited };
}
