import type { CompiledPolicy, Policy } from "@reins/core";
import { portlessHosts } from "@reins/core/internal";
import {
  commandPrefixes,
  type Edit,
  type Field,
  field,
  generatedFile,
  inTheWay,
  mergeSettings,
  type PathGlob,
  pathGlobs,
  type Read,
} from "@reins/harness-kit/compile";
import { hostEdits, hostsField } from "./compile-hosts.ts";
import { tiers } from "./models.ts";
import { toml } from "./toml.ts";

const settingsFile = ".codex/config.toml";
const profile = ["permissions", "reins"];

/** States a policy as Codex's project settings and rules, and reports how faithfully each field is kept. */
export async function compilePolicy(policy: Policy, read: Read, allowedHosts?: string[]): Promise<CompiledPolicy> {
  const { model, runtime } = policy;
  const target = policy.targets?.codex ?? {};
  const manual = runtime.approval === "manual";
  // Codex asks only when the sandbox is in the way, so `manual` needs one in which nothing can be written.
  const mode = target.sandbox_mode ?? (manual ? "read-only" : runtime.filesystem);
  // Under a list of hosts, `targets` can turn the network off, but cannot open the rest of it.
  const network = !allowedHosts && (target.network_access ?? runtime.network_access);
  // Codex drops an entry's port, and so would allow every other.
  const hosts = target.network_access === false ? [] : portlessHosts(allowedHosts ?? []).hosts;
  const approval = target.approval_policy ?? (runtime.approval === "full-auto" ? "never" : "on-request");
  const search = network && runtime.tools.includes("web_search");
  const { globs, stricter } = pathGlobs(policy);
  const { prefixes, entry: commands } = commandPrefixes(policy);

  const edits: Edit[] = [
    { path: ["model"], value: tiers[model.class] },
    { path: ["model_reasoning_effort"], value: model.reasoning },
    { path: ["approval_policy"], value: approval === "untrusted" ? "on-request" : approval },
    { path: ["web_search"], value: search ? "live" : "disabled" },
  ];
  if (mode === "danger-full-access") edits.push({ path: ["sandbox_mode"], value: mode });
  else edits.push({ path: ["default_permissions"], value: "reins" });
  if (!runtime.tools.includes("shell")) edits.push({ path: ["features", "shell_tool"], value: false });
  if (mode !== "danger-full-access") {
    edits.push(
      { path: [...profile, "extends"], value: mode === "read-only" ? ":read-only" : ":workspace" },
      { path: [...profile, "network", "enabled"], value: network || hosts.length > 0 },
      ...globs.flatMap(denials),
    );
    if (hosts.length > 0) edits.push(...hostEdits(profile, hosts, await mergeSettings(settingsFile, toml, [], read)));
  }
  const merged = await mergeSettings(settingsFile, toml, edits, read);
  const { files, at } = merged;
  const rules = prefixes.map((words) => `prefix_rule(pattern = ${JSON.stringify(words)}, decision = "prompt")`);

  const overridden =
    at("sandbox_mode") !== undefined && `sandbox_mode = "${at("sandbox_mode")}" overrides the profile.`;
  const loosenedByTarget = (key: string, loosens: boolean): string | false =>
    loosens && `targets.codex.${key} loosens it.`;
  const filesystem = field("runtime.filesystem", mode === runtime.filesystem ? "exact" : "stricter");
  const networkField = field("runtime.network_access", network === runtime.network_access ? "exact" : "stricter");
  const approvalField = field(
    "runtime.approval",
    runtime.approval === "full-auto" && approval !== "never" ? "stricter" : "exact",
  );
  const toolsWithoutSwitch = (["read", "edit", "write", "glob", "grep"] as const).filter(
    (tool) => !runtime.tools.includes(tool),
  );
  const fields: Field[] = [
    field("model.class", "exact", "Codex reads these files only in a project that you have trusted."),
    field("model.reasoning", "exact"),
    inTheWay(
      filesystem,
      overridden || loosenedByTarget("sandbox_mode", runtime.filesystem === "read-only" && mode !== "read-only"),
    ),
    inTheWay(
      approvalField,
      manual
        ? "Codex cannot ask before every call; it asks when its sandbox is in the way."
        : loosenedByTarget("approval_policy", runtime.approval !== "full-auto" && approval === "never"),
    ),
    inTheWay(networkField, overridden || loosenedByTarget("network_access", network && !runtime.network_access)),
    inTheWay(
      field("runtime.tools", "exact"),
      toolsWithoutSwitch.length > 0 && `Codex has no switch for ${toolsWithoutSwitch.join(", ")}.`,
    ),
    inTheWay(
      field("safety.protected_paths", stricter ? "stricter" : "exact", stricter),
      globs.length > 0 && overridden,
    ),
    approval === "never" && prefixes.length > 0 && commands.fidelity !== "not expressible"
      ? field(commands.field, "stricter", "They are refused, since Codex never asks.")
      : commands,
  ];

  const obstacles: Record<string, string | false> = {
    sandbox_mode: at("sandbox_mode") !== mode && overridden,
    approval_policy: approval === "untrusted" && "Codex no longer starts with untrusted, so on-request is used.",
    network_access: overridden || (target.network_access === true && !network && "network.allow narrows it."),
  };
  for (const key of Object.keys(target)) fields.push(inTheWay(field(`targets.codex.${key}`, "exact"), obstacles[key]));
  if (allowedHosts) {
    const isOff = target.network_access === false && "targets.codex.network_access turns the network off.";
    fields.push(hostsField(profile, allowedHosts, merged, overridden || isOff));
  }

  const rulesFile = await generatedFile(".codex/rules/reins.rules", rules, read);
  return { files: { ...files, ...rulesFile }, fields };
}

/**
 * The edits that deny a path. A plain path covers a folder's contents, but a glob matches only files, so it needs two.
 */
function denials({ from, glob }: PathGlob): Edit[] {
  const stem = glob.replace(/\/\*\*$/, "");
  const places = /[*?[]/.test(stem) ? [stem, `${stem}/**`] : [stem];
  return places.map((place) => {
    const key = { workspace: [":workspace_roots", place], home: [`~/${place}`], root: [`/${place}`] }[from];
    return { path: [...profile, "filesystem", ...key], value: "deny" };
  });
}
