import type { CompiledPolicy, Policy } from "@reins/core";
import {
  commandPrefixes,
  field,
  inTheWay,
  json,
  mergeSettings,
  pathGlobs,
  type Read,
} from "@reins/harness-kit/compile";
import { compileHosts } from "./compile-hosts.ts";

const anchors = { workspace: "", home: "~/", root: "/" };

/** States a policy as the Cursor CLI's project permissions, and reports how faithfully each field is kept. */
export async function compilePolicy(policy: Policy, read: Read, allowedHosts?: string[]): Promise<CompiledPolicy> {
  const { runtime } = policy;
  const has = (tool: Policy["runtime"]["tools"][number]): boolean => runtime.tools.includes(tool);
  const readOnly = runtime.filesystem === "read-only";
  const usable = {
    "Read(**)": has("read"),
    "Write(**)": has("write") && has("edit") && !readOnly,
    // Cursor runs an allowed command outside its sandbox, and only the user can turn that on for the others.
    "Shell(*)": has("shell") && !readOnly && runtime.network_access,
    "WebFetch(*)": has("web_fetch") && runtime.network_access,
  };
  const tokens = (wanted: boolean): string[] =>
    Object.entries(usable).flatMap(([token, isUsable]) => (isUsable === wanted ? token : []));
  const { globs, stricter } = pathGlobs(policy);
  const { prefixes, entry: commands } = commandPrefixes(policy);

  const deny = tokens(false);
  for (const { from, glob } of globs) {
    const paths = glob.endsWith("**") ? [glob] : [glob, `${glob}/**`];
    for (const path of paths) deny.push(`Read(${anchors[from]}${path})`, `Write(${anchors[from]}${path})`);
  }
  for (const [program] of prefixes) deny.push(`Shell(${program})`);

  const automatic = tokens(true).filter((token) => runtime.approval === "full-auto" || token !== "Shell(*)");
  const allow = runtime.approval === "manual" ? [] : automatic;
  const edits = [
    { path: ["permissions", "allow"], items: allow },
    { path: ["permissions", "deny"], items: deny },
  ];
  const { files, at } = await mergeSettings(".cursor/cli.json", json, edits, read);

  const granted = at("permissions", "allow");
  const ownGrants = Array.isArray(granted) && granted.length > allow.length && runtime.approval !== "full-auto";
  const toolsWithoutSwitch = (["glob", "grep", "web_search"] as const).filter((tool) => !has(tool));
  const noModel = "A project's file holds permissions only.";
  const fields = [
    field("model.class", "not expressible", noModel),
    field("model.reasoning", "not expressible", noModel),
    inTheWay(
      field("runtime.filesystem", "stricter", "Commands are denied too."),
      !readOnly && "This file cannot confine writes.",
    ),
    inTheWay(
      field("runtime.approval", runtime.approval === "manual" ? "exact" : "stricter"),
      ownGrants && "Your own permissions.allow stays, and allows more.",
    ),
    inTheWay(
      field("runtime.network_access", "exact"),
      !runtime.network_access && "Commands and fetches are denied, but search cannot be.",
    ),
    inTheWay(
      field("runtime.tools", has("write") === has("edit") ? "exact" : "stricter"),
      toolsWithoutSwitch.length > 0 && `Cursor has no switch for ${toolsWithoutSwitch.join(", ")}.`,
    ),
    inTheWay(
      field("safety.protected_paths", stricter ? "stricter" : "exact", stricter),
      globs.length > 0 &&
        usable["Shell(*)"] &&
        "File tools are denied these paths, but a command can still reach them.",
    ),
    prefixes.length > 0 && commands.fidelity !== "not expressible"
      ? field(commands.field, "stricter", "These programs are denied outright.")
      : commands,
  ];
  const hosts = await compileHosts(allowedHosts, runtime, read);
  return { files: { ...files, ...hosts.files }, fields: [...fields, ...hosts.fields] };
}
