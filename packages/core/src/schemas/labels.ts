import { z } from "zod";

export const labelSchema = z.enum(["untrusted", "private"]);
export type Label = z.infer<typeof labelSchema>;

export const labelTrailSchema = z.object({
  label: labelSchema,
  source: z.string().describe("What brought it into the run: a tool, a private file or a starting variable."),
  path: z.string().optional().describe("Where in the run that happened."),
  via: z.array(z.string()).describe("The variables, files and runs that it has come through since, in order."),
});
/** A label, and one way by which it arrived. */
export type LabelTrail = z.infer<typeof labelTrailSchema>;

const patterns = z.array(z.string().min(1)).optional();

export const labelPolicySchema = z.strictObject({
  untrusted: patterns.describe("Tools whose results others wrote. The web tools and a command with the network are."),
  private: patterns.describe("Tools whose results must not leave unasked."),
  privatePaths: patterns.describe("Files that must not leave unasked. Patterns as in .gitignore."),
  outbound: patterns.describe("Tools that send data out. The web tools, webhooks and a command with the network do."),
});

/** One line for a person, such as `private: crm.get at look/call → variable record`. */
export function describeTrail({ label, source, path, via }: LabelTrail): string {
  return `${label}: ${[path === undefined ? source : `${source} at ${path}`, ...via].join(" → ")}`;
}
