import { z } from "zod";

/** A `deny` or `ask` rule from a project's `.claude/settings.json`. It only ever narrows the policy. */
export const permissionSchema = z.strictObject({
  decision: z.enum(["deny", "ask"]),
  file: z.string().describe("From the workspace."),
  written: z.string().describe("The rule as it stands in the file."),
  tools: z.array(z.string()).describe("Tool ids, with `mcp__` before those of MCP tools. `*` matches any text."),
  command: z.string().optional().describe("Only commands that match this, written as on the policy's `ask` list."),
  paths: z.array(z.string()).optional().describe("Only paths that match one of these, written as protected paths."),
  domain: z.string().optional().describe("Only URLs whose host matches this."),
});
export type Permission = z.infer<typeof permissionSchema>;
