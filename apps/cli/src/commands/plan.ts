import type { PlannedStep } from "@reins/host";
import { reportProblems } from "../errors.ts";
import { oneOf } from "../flag-values.ts";
import { printResult } from "../output.ts";
import type { Invocation } from "../table.ts";
import { indent, oneLine } from "../text.ts";

export default async function plan({ args: [manifest = ""], flags, host }: Invocation): Promise<void> {
  const format = oneOf("format", flags.format ?? "text", ["text", "mermaid"]);
  const planned = await (await host()).plan(manifest);
  reportProblems(planned.warnings);
  if (format === "text") return printResult(flags, planned, () => `${planned.name}\n${outline(planned.steps)}`);
  const mermaid = `flowchart TD\n${flowchart(planned.steps, "s")}`;
  await printResult(flags, { ...planned, mermaid }, () => mermaid);
}

function outline(steps: PlannedStep[]): string {
  const lines = steps.map(({ id, type, barrier, after, reads, writes, steps: inner }) => {
    const facts = Object.entries({ after, reads, writes })
      .filter(([, names]) => names.length > 0)
      .map(([verb, names]) => `${verb} ${names.join(", ")}`);
    const line = `${oneLine(id)} (${type}${barrier ? ", barrier" : ""})  ${facts.join("; ")}`.trimEnd();
    return inner?.length ? `${line}\n${outline(inner)}` : line;
  });
  return indent(lines.join("\n"));
}

/** Nodes are named by position, since a step's id may be a Mermaid keyword or repeat in a sub-run. */
function flowchart(steps: PlannedStep[], scope: string): string {
  const nodes = new Map(steps.map((step, at) => [step.id, `${scope}_${at}`]));
  const lines = steps.flatMap(({ id, type, barrier, after, steps: inner }, at) => {
    const node = `${scope}_${at}`;
    const label = `"${id.replace(/[^\p{L}\p{N} .-]/gu, (character) => `#${character.codePointAt(0)};`)} (${type})"`;
    const leaf = barrier ? `${node}[[${label}]]` : `${node}[${label}]`;
    const shape = inner?.length ? `subgraph ${node}[${label}]\n${flowchart(inner, node)}\nend` : leaf;
    return [shape, ...after.map((earlier) => `${nodes.get(earlier)} --> ${node}`)];
  });
  return indent(lines.join("\n"));
}
