// The definition of each kind of step. Its schema is in core's `schemas/steps.ts`, and its runner in `steps/runners.ts`.
import { isJsonObject, type Step, type ToolStep } from "@reins/core";
import { checkPrompt } from "./check-prompt.ts";
import { checkDuration, checkWait, waitFields } from "./check-wait.ts";
import { checkWebhook } from "./check-webhook.ts";
import { codeLanguages } from "./interpreters.ts";
import type { Children, NamedTool, StepKind, StepOf } from "./kind.ts";
import { everyVariable } from "./plan.ts";
import { templateReferences } from "./references.ts";
import { reportThrown } from "./reporter.ts";
import { quotingsIn } from "./shell-template.ts";
import { isWholePlaceholder } from "./template.ts";
import { loopVariable, splitPath } from "./variables.ts";

const kinds: { [Type in Step["type"]]: StepKind<StepOf<Type>> } = {
  prompt: {
    references(step) {
      const inMessages = (step.messages ?? []).flatMap(({ content }, message) =>
        content.flatMap((part, index) =>
          part.type === "text" ? templateReferences(part.text, ["messages", message, "content", index, "text"]) : [],
        ),
      );
      return [
        ...templateReferences(step.systemPrompt, ["systemPrompt"]),
        ...templateReferences(step.prompt, ["prompt"]),
        ...inMessages,
      ];
    },
    isBarrier(step, _planner, experts) {
      if (step.mode === "code" || step.tools?.length) return true;
      const expert =
        step.expert !== undefined && Object.hasOwn(experts, step.expert) ? experts[step.expert] : undefined;
      if (!expert) return false;
      if (expert.agent?.actions.length) return true;
      return expert.tools.length > 0 || expert.delegates.length > 0 || Object.keys(expert.skills).length > 0;
    },
    check: checkPrompt,
    tools: listedTools,
  },

  approval: {
    references: (step) => (["prompt", "timeout"] as const).flatMap((field) => templateReferences(step[field], [field])),
    isBarrier: () => true,
    check(step, report) {
      checkDuration("timeout", step.timeout, report);
      if (step.action && step.action !== "pause") {
        report.warn(["action"], `"${step.action}" has no effect: a yes goes on, and a no fails the run.`);
      }
      for (const field of ["timeoutMs", "retry", "onError"] as const) {
        if (step[field] === undefined) continue;
        const hint =
          field === "timeoutMs" ? "To let it expire, use `timeout`." : "To go on after a no, use `onDeny: continue`.";
        report.warn([field], "This has no effect on an approval.", hint);
      }
    },
    onlyWaits: true,
    ownsTimeout: true,
  },

  wait: {
    references: (step) => waitFields.flatMap((field) => templateReferences(step[field], [field])),
    isBarrier: () => true,
    check: checkWait,
    onlyWaits: true,
    ownsTimeout: true,
  },

  webhook: {
    references(step) {
      const fields = ["url", "headers", "body", "idempotencyKey"] as const;
      return fields.flatMap((field) => templateReferences(step[field], [field]));
    },
    isBarrier: () => true,
    check: checkWebhook,
    ownsTimeout: true,
    fetchesData: true,
  },

  code: {
    references: () => [],
    isBarrier: () => true,
    check(step, report) {
      if (Object.hasOwn(codeLanguages, step.language)) return;
      report.error(["language"], `Unknown language "${step.language}".`, "Use python, node or bash.");
    },
    ownsTimeout: true,
    fetchesData: true,
  },

  tool: {
    references: (step) => templateReferences(step.input, ["input"]),
    isBarrier: () => true,
    check(step, report) {
      const command = commandTemplateOf(step);
      if (command !== undefined) reportThrown(["input", "command"], () => quotingsIn(command), report);
    },
    tools: (step) => [{ name: step.tool, field: ["tool"] }],
    fetchesData: true,
  },

  script: {
    references: () => [],
    isBarrier: () => true,
    tools: listedTools,
  },

  loop: {
    references({ loop }) {
      if (loop.source === undefined) return [];
      return [{ parts: splitPath(loop.source), field: ["loop", "source"], via: "template" }];
    },
    isBarrier: (step, planner) => planner.block(step.steps).barrier || planner.pass(step).passReads.has(everyVariable),
    check(step, report) {
      if (!step.retry || step.onError !== "continue") return;
      const hint = "Put `retry` on the steps inside the loop.";
      report.warn(["retry"], "With `onError: continue`, this tries no failed pass again.", hint);
    },
    children: ({ steps }) => ({ steps }),
    innerVariables(step, planner) {
      const { reads, writes } = planner.pass(step);
      return { reads, writes: step.loop.goal ? [...writes, loopVariable] : writes };
    },
    onlyWaits: true,
  },

  "sub-run": {
    references: (step) =>
      Object.entries(step.variableMappings ?? {}).map(([key, path]) => ({
        parts: splitPath(path),
        field: ["variableMappings", key],
        via: "mapping",
      })),
    isBarrier: ({ manifest }, planner) => manifest !== undefined && planner.block(manifest.steps).barrier,
    check(step, report) {
      if (!step.manifest && !step.manifestRef) report.error([], "A sub-run needs `manifest` or `manifestRef`.");
    },
    children: ({ manifest }) => manifest && { steps: manifest.steps, manifest },
    innerVariables({ manifest, variableMappings }, planner) {
      return manifest && !variableMappings ? { reads: planner.inherits(manifest) } : undefined;
    },
    onlyWaits: true,
  },
};

export function kindOf(step: Step): StepKind<Step> {
  return kinds[step.type];
}

export function childrenOf(step: Step): Children | undefined {
  return kindOf(step).children?.(step);
}

export function toolsNamedBy(step: Step): NamedTool[] {
  return kindOf(step).tools?.(step) ?? [];
}

/** A `shell` step's command line, if the values put into it must be quoted. A lone placeholder is a whole command. */
export function commandTemplateOf({ tool, input }: ToolStep): string | undefined {
  const command = tool === "shell" && isJsonObject(input) ? input.command : undefined;
  return typeof command === "string" && !isWholePlaceholder(command) ? command : undefined;
}

function listedTools({ tools = [] }: { tools?: string[] }): NamedTool[] {
  return tools.map((name, index) => ({ name, field: ["tools", index] }));
}
