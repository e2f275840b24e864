import type { Job } from "@reins/core";
import { proxyActivities, sleep } from "@temporalio/workflow";

/** One job, as one activity that is tried again if its heartbeats stop. It ends when the run suspends. */
export async function reinsJob(job: Job, heartbeatTimeout: number): Promise<void> {
  const { reinsAttempt } = proxyActivities<{ reinsAttempt(job: Job): Promise<void> }>({
    heartbeatTimeout,
    // Temporal requires a limit. The run's own budget is the real one.
    startToCloseTimeout: "365 days",
    // Bounded, so that a run that crashes its worker is not passed from worker to worker for ever.
    retry: { initialInterval: "500ms", backoffCoefficient: 1.5, maximumInterval: "30s", maximumAttempts: 20 },
  });
  await reinsAttempt(job);
}

/** A suspended run's timer. If a signal or an answer has woken the run meanwhile, it finds nothing to do. */
export async function reinsTimer(runId: string, at: number): Promise<void> {
  const { reinsWake } = proxyActivities<{ reinsWake(runId: string, at: number): Promise<boolean> }>({
    startToCloseTimeout: "1 minute",
    retry: { initialInterval: "500ms", backoffCoefficient: 1.5, maximumInterval: "30s" },
  });
  await sleep(Math.max(1, at - Date.now()));
  // A worker's clock may be behind the server's.
  while (!(await reinsWake(runId, at))) await sleep("1s");
}
