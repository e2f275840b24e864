import { type Expert, ReinsError, type RuntimeName, textMessage } from "@reins/core";
import { type EngineTool, engineTool } from "../call/toolset.ts";
import { childFrame, type Frame } from "../context/frame.ts";
import { Halt } from "../context/halt.ts";
import { createLimiter } from "../context/limiter.ts";
import { digestOf } from "../journal/digest.ts";
import { Variables } from "../language/variables.ts";
import { choiceOfDelegate, expertOf } from "./choices.ts";
import type { Route } from "./move/route.ts";
import { runTask, type TaskSpec } from "./task.ts";

const outages = ["MODEL_UNAVAILABLE", "MODEL_STALLED", "MODEL_AUTH", "MODEL_CREDIT", "RATE_LIMITED"];

function toolName(key: string): string {
  const name = `delegate__${key.replace(/^@/, "").replace(/[^\w-]/g, "_")}`;
  return name.length <= 64 ? name : `${name.slice(0, 55)}_${digestOf(key).slice(0, 8)}`;
}

/**
 * One tool for each of an Expert's delegates. `granted` holds the parent's own tools, and a delegate gets no others.
 */
export function delegateTools(
  { run }: Frame,
  parent: { expert: Expert; runtime: RuntimeName; model: TaskSpec["model"]; route: Route; granted: Set<string> },
): EngineTool[] {
  const { definition, services } = run;
  const together = createLimiter(services.limits.concurrency);
  return parent.expert.delegates.map((reference) => {
    const expert = expertOf(definition, reference);
    return engineTool({
      name: toolName(expert.key),
      description: expert.description ?? `Hand a task to ${expert.name ?? expert.key}.`,
      inputSchema: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
      async perform(frame, input) {
        if (frame.depth >= services.limits.maxDepth) {
          throw new ReinsError(
            "DEPTH_LIMIT",
            `Delegation may go only ${services.limits.maxDepth} deep. Do this yourself.`,
          );
        }
        const spec: TaskSpec = {
          expert,
          ...choiceOfDelegate(definition, parent, expert),
          ceiling: parent.granted,
          parent: parent.route,
          system: [],
          variables: new Variables(),
          messages: [textMessage("user", (input as { query: string }).query)],
        };
        try {
          return { output: await together(() => runTask(childFrame(frame), spec)) };
        } catch (error) {
          // An outage is not reported to the parent as the delegate's answer. The run fails, and a resume continues
          // the delegate.
          if (ReinsError.is(error) && outages.includes(error.code)) throw new Halt({ type: "fatal", error });
          throw error;
        }
      },
    });
  });
}
