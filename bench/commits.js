// The disk's share of a workload's limit: as many bare commits as Reins makes for it, and as large.
import { randomBytes } from "node:crypto";
import { withCommitSizes } from "./commit-sizes.js";
import * as reins from "./reins/subject.js";
import { commitEach } from "./sqlite.js";

/** Reins's run is not timed, and its output is the one that is checked. */
async function bareCommits(task, job) {
  const { output, sizes } = await withCommitSizes(() => task({ ...job, file: `${job.file}.counted` }));
  if (sizes.length === 0) throw new Error("No commit was seen. Reins's store may no longer write from this thread.");
  const values = sizes.map((size) => randomBytes(size));
  return { output, ms: commitEach(job.file, values).ms, commits: sizes.length };
}

export const chain = (job) => bareCommits(reins.chain, job);
export const toolLoop = (job) => bareCommits(reins.toolLoop, job);
