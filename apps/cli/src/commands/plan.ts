import type { Label } from "@reins/core";
import type { PlannedStep } from "@reins/host";
import { badInput, reportProblems } from "../errors.ts";
import { parseChoice, parseLabel } from "../flag-values.ts";
import type { Invocation } from "../invocation.ts";
import { printResult } from "../output.ts";
import { indent, oneLine } from "../text.ts";

export default async function plan({ args: [manifest = ""], flags, openHost }: Invocation): Promise<void> {
  const format = parseChoice("format", flags.format ?? "text", ["text", "mermaid"]);
  const labels = flags.label && parseLabels(flags.label);
  const host = await openHost();
  const planned = await host.plan(manifest, { labels });
  reportProblems(planned.warnings);
  if (format === "text") return printResult(flags, planned, () => `${planned.name}\n${formatOutline(planned.steps)}`);
  const mermaid = `flowchart TD\n${formatFlowchart(planned.steps, "s")}`;
  await printResult(flags, { ...planned, mermaid }, () => mermaid);
}

function parseLabels(given: string[]): Record<string, Label[]> {
  const labels = new Map<string, Label[]>();
  for (const text of given) {
    const [, name, label = ""] = /^([^=]+)=(.*)$/.exec(text) ?? [];
    if (name === undefined)
      throw badInput(`--label ${text} names no variable.`, "Write it as --label event=untrusted.");
    labels.set(name, [...(labels.get(name) ?? []), parseLabel(label)]);
  }
  return Object.fromEntries(labels);
}

function formatOutline(steps: PlannedStep[]): string {
  const lines = steps.map(({ id, type, barrier, after, reads, writes, fallback = [], steps: children }) => {
    const dependencies = Object.entries({ after, reads, writes, "falls back to": fallback })
      .filter(([, names]) => names.length > 0)
      .map(([verb, names]) => `${verb} ${names.join(", ")}`);
    const kind = barrier ? `${type}, barrier` : type;
    const line = `${oneLine(id)} (${kind})  ${dependencies.join("; ")}`.trimEnd();
    return children?.length ? `${line}\n${formatOutline(children)}` : line;
  });
  return indent(lines.join("\n"));
}

/** Nodes are named by position, since a step's id may be a Mermaid keyword or repeat in a sub-run. */
function formatFlowchart(steps: PlannedStep[], namePrefix: string): string {
  const nodeNames = new Map(steps.map((step, index) => [step.id, `${namePrefix}_${index}`]));
  const lines = steps.flatMap(({ id, type, barrier, after, steps: children }, index) => {
    const node = `${namePrefix}_${index}`;
    const label = `"${escapeMermaid(id)} (${type})"`;
    const leaf = barrier ? `${node}[[${label}]]` : `${node}[${label}]`;
    const shape = children?.length ? `subgraph ${node}[${label}]\n${formatFlowchart(children, node)}\nend` : leaf;
    const arrows = after.map((earlier) => `${nodeNames.get(earlier)} --> ${node}`);
    return [shape, ...arrows];
  });
  return indent(lines.join("\n"));
}

function escapeMermaid(text: string): string {
  return text.replace(/[^\p{L}\p{N} .-]/gu, (character) => `#${character.codePointAt(0)};`);
}
