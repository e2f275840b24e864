import { jexlConditions } from "@reins/condition-jexl";
import { defaultPolicy } from "@reins/core";
import { createAuthority } from "../src/index.ts";

export const modes = ["manual", "guarded-auto", "full-auto"];

export const confinement = {
  workspace: "/home/u/w",
  home: "/home/u",
  writable: true,
  network: true,
  protectedPaths: [],
  readOnlyPaths: ["/home/u/w/policy.yaml"],
  hiddenPaths: ["/home/u/w/.reins"],
};

export function authority({ ask = [], protect = [], rules = [], ...runtime } = {}) {
  const policy = {
    ...defaultPolicy,
    runtime: { ...defaultPolicy.runtime, approval: "guarded-auto", ...runtime },
    safety: { protected_paths: protect, dangerous_shell_commands: { ask } },
  };
  return createAuthority({ policy, confinement, rules, conditions: jexlConditions });
}

/** The verdict and its rule, as one text. */
export function verdict(proposed, settings = {}) {
  const { decision, rule } = authority(settings).decide(proposed);
  return `${decision} ${rule}`;
}

export function call(id, tool = {}, rest = {}) {
  const usual = { source: "builtin", realm: "billing", kind: "write", risk: "low", irreversible: false };
  return {
    tool: { id, name: id.replaceAll(".", "__"), ...usual, ...tool },
    input: {},
    facts: {},
    principal: { id: "ann" },
    envelopes: [],
    ...rest,
  };
}

export const shell = (command) => call("shell", {}, { input: { command }, facts: { command } });
export const action = (tool = {}, rest = {}) => call("orders.refund", { source: "action", ...tool }, rest);
export const fetching = call("web_fetch", { kind: "read" }, { facts: { network: "https://example.com/" } });

export function file(access, path, real = path) {
  const absolute = (name) => (name.startsWith("/") ? name : `${confinement.workspace}/${name}`);
  return call(access, { kind: access }, { facts: { paths: [{ access, path: absolute(path), real: absolute(real) }] } });
}
