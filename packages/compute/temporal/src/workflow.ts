import type { Job } from "@reins/core";
import { proxyActivities } from "@temporalio/workflow";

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
