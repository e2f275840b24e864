// What starting, resuming and finishing a run mean for an agent.
import { type Expert, ReinsError, type StoredRun } from "@reins/core";
import { readDefinition } from "@reins/engine";
import type { Agent, AgentResult, AgentRun } from "../api/agent.ts";
import type { Run } from "../api/run.ts";
import type { Parts } from "../setup/parts.ts";
import { isAgent } from "./define.ts";
import { parseOutput } from "./registry.ts";

type Experts = Record<string, Expert>;

const agentsAmong = (experts: Experts): Expert[] => Object.values(experts).filter(({ agent }) => agent);

/** Rejects if this host lacks the code of one of a definition's agents, or finds a mistake in its tools. */
export async function checkAgents({ agents }: Parts, experts: Experts): Promise<void> {
  await Promise.all(agentsAmong(experts).map(agents.codeOf));
}

/** Code does not travel with a job, so a worker can run only the agents of its own configuration. */
export function refuseUndeclaredAgents({ agents }: Parts, experts: Experts): void {
  const missing = agentsAmong(experts).find(({ key }) => !agents.isDeclared(key));
  if (!missing) return;
  throw new ReinsError("AGENT_NOT_FOUND", `A worker would lack the agent "${missing.key}", whose tools are code.`, {
    hint: "List it in `experts`, in the configuration of this host and of its workers.",
  });
}

export function requireAgent(given: unknown, method: string): Agent {
  if (isAgent(given)) return given;
  throw new ReinsError("INVALID_INPUT", `${method} needs an agent, as defineAgent gives it.`);
}

/** Has a stored run go on with this agent's code. */
export async function supplyAgent({ agents, services }: Parts, { id }: StoredRun, agent: Agent): Promise<void> {
  const { experts } = await readDefinition(services.store, id);
  const pinned = agentsAmong(experts).find(({ key }) => key === agent.key);
  if (!pinned) {
    const keys = agentsAmong(experts).map(({ key }) => `"${key}"`);
    throw new ReinsError("INVALID_INPUT", `Run ${id} is not a run of the agent "${agent.key}".`, {
      hint: keys.length > 0 ? `It needs the key ${keys.join(" or ")}.` : "Leave `agent` out.",
    });
  }
  agents.remember(agent, pinned);
}

/** The journal holds the answer as JSON. The caller gets it parsed, with the schema's defaults and transforms. */
export function withParsedOutput<Output>(run: Run, agent: Agent<Output>): AgentRun<Output> {
  async function result(): Promise<AgentResult<Output>> {
    const ended = await run.result();
    if (ended.status !== "completed") return ended;
    const { value, wrong } = await parseOutput(agent, ended.output);
    if (wrong === undefined) return { ...ended, output: value as Output };

    const error = { code: "OUTPUT_INVALID", message: `The run's output does not fit the agent's \`output\`. ${wrong}` };
    return { runId: ended.runId, usage: ended.usage, status: "failed", error };
  }
  return { ...run, result };
}

/** The output of a run that completes. For any other, it rejects with the result as the error's `cause`. */
export async function outputOf<Output>(run: AgentRun<Output>): Promise<Output> {
  const result = await run.result();
  if (result.status === "completed") return result.output;
  if (result.status === "failed") {
    throw new ReinsError(result.error.code, result.error.message, { hint: result.error.hint, cause: result });
  }
  const reason = result.status === "suspended" ? ` ${result.message}` : "";
  throw new ReinsError("RUN_INCOMPLETE", `Run ${run.id} is ${result.status}, so it has no output.${reason}`, {
    hint: "Where a run may wait, use runExpert and check the result's `status`, or pass `ask`.",
    cause: result,
  });
}
