// Tells a model what the policy allows, asks about and forbids, so that it does not have to find out by trying.

import { type HostConfig, matchesWildcard, type Permission, type Policy, type Rule } from "@reins/core";
import { writingTools } from "../tool-names.ts";
import { firstFew, quote } from "./quote.ts";

const verdicts = { allow: "is allowed", ask: "needs approval", deny: "is refused" };

interface Restrictions extends Pick<HostConfig, "network" | "secrets"> {
  policy: Policy;
  rules: Rule[];
  permissions: Permission[];
}

/** One sentence or two for each point that concerns a task with these built-in tools. */
export function policyFacts(restrictions: Restrictions, tools: string[]): string[] {
  const { policy, rules, permissions, network } = restrictions;
  const facts = [
    ...(network && policy.runtime.network_access ? hostFacts(restrictions, tools) : networkFacts(policy, tools)),
    ...approvalFacts(policy, tools),
    ...pathFacts(policy, tools),
    ...firstFew(ruleFacts(rules, tools)),
    ...permissionFacts(permissions),
  ];
  if (facts.some((fact) => fact.includes("approval"))) {
    facts.push(
      "To get approval, just make the call: it waits for a person's answer, unless they have given it for good.",
    );
  }
  return facts;
}

function among(tools: string[], wanted: string[]): string[] {
  return wanted.filter((tool) => tools.includes(tool));
}

function networkFacts({ runtime }: Policy, tools: string[]): string[] {
  const hasShell = tools.includes("shell");
  const webTools = among(tools, ["web_fetch", "web_search"]);
  if (runtime.network_access) return hasShell || webTools.length > 0 ? ["The network is on."] : [];

  const facts: string[] = [];
  if (hasShell) {
    facts.push(
      "The network is off for commands, and no approval turns it on. Do not try to install, download, fetch or " +
        "push, or to reach a service that is already running: that fails, often after a long wait. If the task " +
        "needs it, say which command the user should run.",
    );
  }
  if (webTools.length > 0) facts.push(`The network is off, so these need approval: ${webTools.join(", ")}.`);
  return facts;
}

function hostFacts({ network, secrets = {} }: Restrictions, tools: string[]): string[] {
  const online = among(tools, ["shell", "web_fetch"]);
  if (online.length === 0) return [];
  const list = (hosts: string[]): string => firstFew(hosts.map(quote)).join(", ") || "none";
  const facts = [
    `The only hosts that ${online.join(" and ")} can reach are: ${list(network?.allow ?? [])}. No approval adds one. ` +
      "If the task needs another, say which.",
  ];
  if (!tools.includes("shell")) return facts;

  facts.push("Commands reach them through the HTTP proxy that their environment names, so ssh, ping and DNS fail.");
  const usable = Object.entries(secrets).map(([name, { hosts }]) => `$${name} for ${list(hosts)}`);
  if (usable.length > 0) {
    facts.push(
      `Commands have these secrets: ${firstFew(usable).join("; ")}. Each variable holds a placeholder. Use it as the ` +
        "real value, in a header or in Basic authentication, and the proxy replaces it. It is not replaced in a query " +
        "or a body.",
    );
  }
  return facts;
}

function approvalFacts({ runtime, safety }: Policy, tools: string[]): string[] {
  const isReadOnly = runtime.filesystem === "read-only";
  const readers = among(tools, ["read", "glob", "grep"]);
  const changers = among(tools, isReadOnly ? ["shell"] : writingTools);
  const isManual = runtime.approval === "manual";
  const allowed = isManual ? readers : [...readers, ...changers];

  const facts: string[] = [];
  if (isReadOnly) facts.push("The workspace is read-only, for commands too. Describe a change instead of making it.");
  if (allowed.length > 0) facts.push(`These are allowed: ${allowed.join(", ")}.`);
  if (isManual && changers.length > 0) facts.push(`Each call of these needs approval: ${changers.join(", ")}.`);
  if (!tools.includes("shell")) return facts;

  const listed = safety.dangerous_shell_commands.ask;
  if (listed.length > 0) facts.push(`Commands like these need approval: ${firstFew(listed.map(quote)).join(", ")}.`);
  if (runtime.approval === "guarded-auto") {
    facts.push("A command that hides what it runs, as with eval or a program named by a variable, needs approval.");
  }
  return facts;
}

function pathFacts({ safety }: Policy, tools: string[]): string[] {
  const facts = ["The file tools reach nothing outside the workspace."];
  const inWorkspace = safety.protected_paths.filter((pattern) => !/^!?~/.test(pattern));
  if (inWorkspace.length > 0) {
    const patterns = firstFew(inWorkspace.map(quote)).join(", ");
    facts.push(`These paths can be neither read nor written (as in .gitignore, so ! makes an exception): ${patterns}.`);
  }
  if (among(tools, writingTools).length > 0) {
    facts.push("Git's settings and hooks, and the files that configure agents, cannot be written.");
  }
  return facts;
}

/** A rule about principals is left out: it may name other people, and may well not concern this one. */
function ruleFacts(rules: Rule[], tools: string[]): string[] {
  return rules.flatMap(({ tool, when, decision, reason }) => {
    const concerned = tools.filter((name) => matchesWildcard(tool, name));
    if (concerned.length === 0 || when?.includes("principal")) return [];
    const condition = when === undefined ? "" : ` when ${quote(when)}`;
    const why = reason === undefined ? "" : ` The reason: ${quote(reason)}`;
    return [`By a rule of the host, a call of ${concerned.join(" or ")} ${verdicts[decision]}${condition}.${why}`];
  });
}

/** The project's own rules, in the notation of Claude Code's settings, which models know. */
function permissionFacts(permissions: Permission[]): string[] {
  return (["deny", "ask"] as const).flatMap((decision) => {
    const written = permissions.filter((rule) => rule.decision === decision).map((rule) => quote(rule.written));
    if (written.length === 0) return [];
    return [`By the project's settings, a call like these ${verdicts[decision]}: ${firstFew(written).join(", ")}.`];
  });
}
