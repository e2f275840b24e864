import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { replaceFile } from "../../replace-file.ts";
import { storeFolder } from "../project-names.ts";
import { tryRead } from "../try-read.ts";

const indexSchema = z.object({
  /** Tells whether the index was made from this store. */
  newest: z.object({ id: z.string(), createdAt: z.number() }),
  seen: z.array(z.string()),
  policyByRun: z.array(z.tuple([z.string(), z.string()])),
});

/** A cache on disk of which stored runs name a policy file, so that the next process need not read every run. */
type PolicyIndex = z.infer<typeof indexSchema>;

/** The index is kept in the store's folder, which no agent can reach. */
const indexFile = (workspace: string): string => join(workspace, storeFolder, "run-policies.json");

export function readPolicyIndex(workspace: string): PolicyIndex | undefined {
  return tryRead(() => indexSchema.parse(JSON.parse(readFileSync(indexFile(workspace), "utf8"))));
}

export function removePolicyIndex(workspace: string): void {
  rmSync(indexFile(workspace), { force: true });
}

export function writePolicyIndex(workspace: string, index: PolicyIndex): void {
  const file = indexFile(workspace);

  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    replaceFile(file, JSON.stringify(index), { flush: false });
  } catch {
    // Without the index the runs are read again, which costs only time.
  }
}
