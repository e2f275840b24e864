import {
  type ConditionLanguage,
  type Confinement,
  type Decision,
  isJsonObject,
  messageOf,
  type Policy,
  type Rule,
} from "@reins/core";
import type { Call } from "./call.ts";
import { withDefaults } from "./defaults.ts";
import { aboveMaxRisk, outsideEnvelope } from "./envelope.ts";
import { fileAccessChecker } from "./files.ts";
import { destinationOf } from "./host-names.ts";
import { compileRules } from "./host-rules.ts";
import { decideHost } from "./hosts.ts";
import { inputsToJudge } from "./inputs.ts";
import { askAboutFlow, flowRule, holdsBoth, labelRules, webhookTool } from "./labels.ts";
import { narrow } from "./narrow.ts";
import { byPermissions } from "./permissions.ts";
import { analyse } from "./shell/analyse.ts";
import { onAskList } from "./shell/ask-list.ts";
import { allow, ask, deny, quote } from "./verdicts.ts";

export interface AuthoritySetup {
  policy: Policy;
  confinement: Confinement;
  rules: Rule[];
  conditions: ConditionLanguage;
  /** Commands run in no sandbox, so they have the network whatever the policy says. */
  isUnconfined?: boolean;
}

export interface Authority {
  /** Never throws: a call that cannot be judged is denied. */
  decide(call: Call): Decision;
}

/** Throws `INVALID_INPUT` if a rule's condition is invalid. */
export function createAuthority({ policy, confinement, rules, conditions, isUnconfined }: AuthoritySetup): Authority {
  const { runtime, safety } = policy;
  const matchingRules = compileRules(rules, conditions);
  // The two lists are checked separately, so that a `!` pattern in the policy cannot open a path that
  // the host protects.
  const byPolicy = fileAccessChecker({ ...confinement, protectedPaths: safety.protected_paths });
  const byHost = fileAccessChecker(confinement);
  const hasConditions = rules.some(({ when }) => when !== undefined);
  const writable = confinement.writable && runtime.filesystem === "workspace-write";
  const online = confinement.network && runtime.network_access;

  const labels = policy.labels && labelRules(policy, isUnconfined);

  /** A denial that no rule or approval can lift. */
  function denial(call: Call): Decision | undefined {
    const { tool, facts } = call;
    if (tool.source === "builtin" && !runtime.tools.some((name) => name === tool.id)) {
      return deny(
        "runtime.tools",
        `The policy does not grant ${tool.id}. It grants: ${runtime.tools.join(", ") || "none"}.`,
      );
    }
    if (!writable && writesFiles(call)) {
      return deny("runtime.filesystem", "The workspace is read-only. Describe the change instead of making it.");
    }
    if (confinement.allowedHosts && tool.source === "builtin" && tool.id === "web_fetch") {
      const { decision, rule, reason } = decideHost(
        confinement.allowedHosts,
        destinationOf(new URL(facts.network ?? "")),
      );
      if (decision === "deny") return deny(rule, reason);
    }
    return outsideEnvelope(call) ?? facts.paths?.map((path) => byPolicy(path) ?? byHost(path)).find(Boolean);
  }

  /**
   * The decision for a call that no rule and no ask pattern matches. `unclear` says why its command could not be
   * analysed.
   */
  function byApprovalMode(call: Call, unclear: string | undefined): Decision {
    const { tool, facts } = call;
    const mode = runtime.approval;
    const rule = "runtime.approval";
    if (tool.source === "engine") return allow(rule, `${tool.id} acts only through calls that are judged themselves.`);
    if (facts.network !== undefined && !online) {
      return ask("runtime.network_access", `The network is off, so reaching ${quote(facts.network)} needs approval.`);
    }
    if (tool.irreversible) return ask(rule, `${tool.id} cannot be undone, so it needs approval.`);
    const risky = aboveMaxRisk(call);
    if (risky) return risky;
    if (mode === "manual" && (tool.kind === "write" || commandOf(call) !== undefined)) {
      return ask(rule, `${tool.id} can change things, and approval is manual.`);
    }
    if (mode !== "full-auto" && unclear !== undefined) {
      return ask(rule, `The command cannot be analysed: ${unclear}. Approve it, or have it written out in full.`);
    }
    if (mode !== "full-auto" && tool.source === "mcp" && tool.kind === "write") {
      return ask(rule, `${tool.id} is not in its connection's readTools, so it needs approval.`);
    }
    return allow(rule, `Under ${mode} approval, this call needs none.`);
  }

  function decide(call: Call): Decision {
    const decision = denial(call) ?? byRulesOrMode(call);
    if (!call.facts.needsApproval) return decision;
    return narrow(decision, ask("action.needsApproval", `${call.tool.id} itself asks for approval of this call.`));
  }

  function byRulesOrMode(call: Call): Decision {
    const command = commandOf(call);
    const shell = command === undefined ? undefined : analyse(command);
    if (shell?.tooLarge) return deny("limits.command", `${shell.tooLarge} Split it up, or put it in a file.`);

    const askWhenUnsure = runtime.approval !== "full-auto";
    const listed = shell && onAskList(shell.commands, safety.dangerous_shell_commands.ask, askWhenUnsure);
    const matched = matchingRules(call);
    const verdicts = listed ? [listed, ...matched] : matched;
    const [first] = verdicts;
    if (!first) return byApprovalMode(call, shell?.unclear);

    const unmet = matched.map((rule) => unmetConstraint(rule, call)).find(Boolean);
    const byRules = verdicts.reduce(narrow, first);
    // `npm test` in another folder is another program. A rule that did not foresee that still constrains the call.
    const isUnforeseen = runsInFolder(call) && matched.every((match) => match.ignoresFolder);
    const decision = isUnforeseen ? narrow(byRules, byApprovalMode(call, shell?.unclear)) : byRules;
    return unmet ? narrow(decision, unmet) : decision;
  }

  /** A rule on `input.x` must also hold for the x that the tool takes when the call leaves it out. */
  function decideWithDefaults(call: Call): Decision {
    const input = hasConditions ? withDefaults(call.input, call.tool.inputSchema) : call.input;
    return input === call.input ? decide(call) : narrow(decide(call), decide({ ...call, input }));
  }

  /** Where both ask, the project's rule is named, since a grant lifts that ask only if it was given for it. */
  function withPermissions(decision: Decision, call: Call): Decision {
    const verdict = decision.decision === "deny" ? undefined : byPermissions(call, confinement);
    if (!verdict) return decision;
    return call.tool.irreversible ? narrow(decision, verdict) : narrow(verdict, decision);
  }

  /** Where something else asks too, the labels are named, since no grant lifts their ask. */
  function withLabels(decision: Decision, call: Call): Decision {
    if (decision.decision === "deny" || !holdsBoth(call) || !labels?.sends(call.tool, decision.constraints)) {
      return decision;
    }
    const filled = { ...call, input: withDefaults(call.input, call.tool.inputSchema) };
    const isLifted = (judged: Call): boolean =>
      matchingRules(judged, "labels").some(
        (rule) => rule.decision === "allow" && !(rule.ignoresFolder && runsInFolder(call)),
      );
    return isLifted(call) && isLifted(filled) ? decision : narrow(askAboutFlow(call, decision), decision);
  }

  function decideWithoutFlow(call: Call): Decision {
    const inputs = hasConditions ? inputsToJudge(call) : [call.input];
    const decision = inputs.map((input) => decideWithDefaults({ ...call, input })).reduce(narrow);
    return withPermissions(decision, call);
  }

  /** A command whose own labels would complete the pair is judged with them too. */
  function decideTool(call: Call): Decision {
    const decision = decideWithoutFlow(call);
    const own = labels?.heldWhileRunning(call.tool, decision.constraints) ?? [];
    if (own.length === 0 || holdsBoth(call)) return withLabels(decision, call);
    const running = { ...call, labels: [...new Set([...own, ...(call.labels ?? [])])] };
    return holdsBoth(running) ? withLabels(narrow(decision, decideWithoutFlow(running)), running) : decision;
  }

  /** `webhooks.allow` says where a webhook may go. Of the rules, only those that read `labels` are about one. */
  function decideWebhook(call: Call): Decision {
    const unasked = allow(flowRule, "The webhook does not hold both labels.");
    const matched = matchingRules(call, "labels");
    return withLabels(matched.reduce(narrow, matched[0] ?? unasked), call);
  }

  return {
    decide(call) {
      try {
        return call.tool === webhookTool ? decideWebhook(call) : decideTool(call);
      } catch (error) {
        return deny("authority", `The call could not be judged (${messageOf(error)}). Try a simpler one.`);
      }
    },
  };
}

function commandOf({ tool, facts, input }: Call): string | undefined {
  if (facts.command !== undefined || tool.source !== "builtin" || tool.id !== "shell") return facts.command;
  return isJsonObject(input) && typeof input.command === "string" ? input.command : undefined;
}

function runsInFolder({ tool, facts }: Call): boolean {
  return tool.source === "builtin" && tool.id === "shell" && facts.paths !== undefined;
}

function writesFiles({ tool, facts }: Call): boolean {
  if (tool.source === "builtin" && (tool.id === "write" || tool.id === "edit")) return true;
  return facts.paths?.some(({ access }) => access === "write") ?? false;
}

/** Denies a call that a rule's constraint makes pointless, such as a write under `readOnly`. */
function unmetConstraint({ rule, constraints }: Decision, call: Call): Decision | undefined {
  if (constraints?.sandbox?.readOnly && writesFiles(call)) return deny(rule, "This call may not write files.");
  if (constraints?.sandbox?.network === false && call.facts.network !== undefined) {
    return deny(rule, "This call may not use the network.");
  }
  return undefined;
}
