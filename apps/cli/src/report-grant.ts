import type { Approved } from "@reins/host";
import { reportProblems } from "./errors.ts";
import type { Flags } from "./flags.ts";
import { suggestedCommand } from "./next-steps.ts";
import { printStderr } from "./output.ts";

/** Says what an answer of "always" has granted, and how to take it back. */
export function reportGrant(flags: Flags, { grant, covered = [], warnings = [] }: Approved): void {
  if (grant) {
    printStderr(`Granted from now on: ${grant.description}.`);
    printStderr(`Take it back with: ${suggestedCommand(flags, "grants", "revoke", grant.id)}`, "dim");
  }
  for (const { id } of covered) printStderr(`The grant also answers ${id}.`);
  reportProblems(warnings);
}
