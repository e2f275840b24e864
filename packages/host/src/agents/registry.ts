// Finds an agent's code again. A run records only the agent's key, its Actions' names, and which object it started with.
import { randomUUID } from "node:crypto";
import {
  describeIssues,
  type Expert,
  expertSchema,
  isStandardSchema,
  ReinsError,
  requireJsonSchema,
  type Tool,
} from "@reins/core";
import type { AgentCode } from "@reins/engine";
import { type Loaded, parseValue } from "@reins/formats";
import type { Agent } from "../api/agent.ts";
import { actionTools } from "../setup/actions.ts";
import type { Settings } from "../setup/settings.ts";
import { isAgent } from "./define.ts";

/** An application may define an agent for each request. Past this many, the one unused for longest is forgotten. */
const maxRemembered = 1000;

export interface Agents {
  /** Makes an agent the host's own, so that any run of its key can go on here. */
  declare(agent: Agent): void;
  isDeclared(key: string): boolean;
  /** Keeps an agent for the runs that are started with this very object, or that were started as `pinned`. */
  remember(agent: Agent, pinned?: Expert): void;
  /** The Actions of the declared agents and of these Experts, which rules and envelopes may name. */
  knownTools(experts?: Record<string, Expert>): Promise<Tool[]>;
  /** Rejects with `AGENT_NOT_FOUND`. */
  codeOf(expert: Expert): Promise<AgentCode>;
}

// By an agent's list of Actions, which a copy with another instruction shares.
const instances = new WeakMap<Agent["actions"], string>();
const loadedTools = new WeakMap<Agent["actions"], Promise<Tool[]>>();

function instanceOf({ actions }: Agent): string {
  const instance = instances.get(actions) ?? randomUUID();
  instances.set(actions, instance);
  return instance;
}

function toolsOf({ actions }: Agent): Promise<Tool[]> {
  const loading = loadedTools.get(actions) ?? actionTools(actions, "tools");
  loadedTools.set(actions, loading);
  return loading;
}

/** Checks an Expert that is given in code. Of an agent, it gives what a run records. */
export function parseExpert(given: unknown): Pick<Loaded<Expert>, "value" | "problems"> {
  if (!isAgent(given)) return parseValue(expertSchema, given);
  const { actions, output, ...fields } = given;
  const { value, problems } = parseValue(expertSchema, fields);
  const agent = {
    instance: instanceOf(given),
    actions: actions.map(({ name }) => name),
    outputSchema: output && requireJsonSchema(output, "The agent's `output`"),
  };
  return { value: value && { ...value, agent }, problems };
}

export function createAgents({ options }: Settings): Agents {
  const declared = new Map<string, Agent>();
  const remembered = new Map<string, Agent>();

  function refuseOther({ key, actions }: Agent): void {
    if (!declared.has(key) || declared.get(key)?.actions === actions) return;
    throw new ReinsError(
      "INVALID_INPUT",
      `Two agents have the key "${key}", so a stored run could get the wrong tools.`,
      {
        hint: "Give each a `key` of its own.",
      },
    );
  }

  function declare(agent: Agent): void {
    refuseOther(agent);
    declared.set(agent.key, agent);
  }
  for (const agent of [options.experts ?? []].flat().filter(isAgent)) declare(agent);

  return {
    declare,
    isDeclared: (key) => declared.has(key),
    remember(agent, pinned) {
      refuseOther(agent);
      const place = `${pinned?.agent?.instance ?? instanceOf(agent)} ${agent.key}`;
      remembered.delete(place);
      remembered.set(place, agent);
      const [oldest = place] = remembered.keys();
      if (remembered.size > maxRemembered) remembered.delete(oldest);
    },
    async knownTools(experts = {}) {
      const started = Object.values(experts).flatMap(
        ({ key, agent }) => remembered.get(`${agent?.instance} ${key}`) ?? [],
      );
      const lists = await Promise.all([...declared.values(), ...started].map(toolsOf));
      return [...new Set(lists.flat())];
    },
    async codeOf({ key, agent: pinned }) {
      const agent = remembered.get(`${pinned?.instance} ${key}`) ?? declared.get(key);
      if (!agent) {
        throw new ReinsError("AGENT_NOT_FOUND", `This host lacks the agent "${key}", whose tools are code.`, {
          hint: `List it in the host's \`experts\`, or pass it to resume as \`agent\`. If it has changed, give it key: "${key}".`,
        });
      }
      const all = await toolsOf(agent);

      // A run keeps to the tools that it began with, whatever the agent has gained since.
      const tools = (pinned?.actions ?? []).map((name) => {
        const tool = all.find(({ id }) => id === name);
        if (tool) return tool;
        throw new ReinsError("AGENT_NOT_FOUND", `The agent "${key}" no longer has the tool ${name}.`, {
          hint: "Put it back until the runs that began with it have ended, or cancel them.",
        });
      });
      return { tools, checkOutput: async (value) => (await parseOutput(agent, value)).wrong };
    },
  };
}

export async function parseOutput({ output }: Agent, value: unknown): Promise<{ value?: unknown; wrong?: string }> {
  if (!isStandardSchema(output)) return { value };
  const result = await output["~standard"].validate(structuredClone(value));
  return result.issues ? { wrong: describeIssues(result.issues) } : { value: result.value };
}
