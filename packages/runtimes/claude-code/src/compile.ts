import { builtInTools, type CompiledPolicy, type Policy } from "@reins/core";
import { type Edit, field, inTheWay, json, mergeSettings, pathGlobs, type Read } from "@reins/harness-kit/compile";
import { tiers } from "./models.ts";

const toolNames: Record<(typeof builtInTools)[number], string[]> = {
  shell: ["Bash", "PowerShell", "Monitor"],
  read: ["Read"],
  edit: ["Edit", "NotebookEdit"],
  write: ["Write"],
  glob: ["Glob"],
  grep: ["Grep"],
  web_fetch: ["WebFetch"],
  web_search: ["WebSearch"],
};

/** How a permission rule says where its path starts. */
const anchors = { workspace: "/", home: "~/", root: "//" };

/** States a policy as Claude Code's project settings, and reports how faithfully each field is kept. */
export async function compilePolicy(policy: Policy, read: Read, allowedHosts?: string[]): Promise<CompiledPolicy> {
  const { model, runtime, safety } = policy;
  const readOnly = runtime.filesystem === "read-only";
  const fullAuto = runtime.approval === "full-auto";
  const barred: string[] = [];
  if (readOnly) barred.push("shell", "edit", "write");
  if (!runtime.network_access) barred.push("web_fetch", "web_search");
  const usable = runtime.tools.filter((tool) => !barred.includes(tool));
  const { globs, stricter } = pathGlobs(policy);

  const deny = builtInTools.filter((tool) => !usable.includes(tool)).flatMap((tool) => toolNames[tool]);
  if (readOnly) deny.push("EnterWorktree");
  for (const { from, glob } of globs) {
    deny.push(`Read(${anchors[from]}${glob})`, `Edit(${anchors[from]}${glob})`);
  }
  // Only web tools need a rule. One for `Read` or `Edit` would open paths outside the workspace, and sandboxed
  // commands are allowed by `autoAllowBashIfSandboxed`.
  const allow = fullAuto ? usable.filter((tool) => tool.startsWith("web_")).flatMap((tool) => toolNames[tool]) : [];
  const effort = model.reasoning === "max" ? "xhigh" : model.reasoning;
  const excludes = policy.targets?.claude?.claude_md_excludes;
  // Claude Code's `*` opens private addresses and loopback too.
  const catchAlls = allowedHosts?.filter((host) => /^\*(:|$)/.test(host)) ?? [];
  const hosts = allowedHosts?.filter((host) => !catchAlls.includes(host));

  const edits: Edit[] = [
    { path: ["model"], value: tiers[model.class] },
    { path: ["effortLevel"], value: effort },
    { path: ["permissions", "defaultMode"], value: runtime.approval === "manual" ? "default" : "acceptEdits" },
    { path: ["permissions", "allow"], items: allow },
    { path: ["permissions", "ask"], items: safety.dangerous_shell_commands.ask.map((pattern) => `Bash(${pattern})`) },
    { path: ["permissions", "deny"], items: deny },
    { path: ["sandbox", "enabled"], value: true },
    { path: ["sandbox", "failIfUnavailable"], value: true },
    { path: ["sandbox", "allowUnsandboxedCommands"], value: false },
    { path: ["sandbox", "autoAllowBashIfSandboxed"], value: fullAuto },
  ];
  if (hosts) edits.push({ path: ["sandbox", "network", "allowedDomains"], items: hosts });
  if (excludes) edits.push({ path: ["claudeMdExcludes"], items: excludes });
  const { files, at } = await mergeSettings(".claude/settings.json", json, edits, read);

  /** A note for the report, if the user's own list at this path loosens the policy. */
  function userEntriesNote(...path: string[]): string | false {
    const list = at(...path);
    const written = path.at(-1) === "allowedDomains" ? (hosts ?? []) : [];
    const hasOwn = Array.isArray(list) && list.some((entry) => !written.includes(String(entry)));
    return hasOwn && `Your own ${path.join(".")} stays, and allows more.`;
  }
  const unsandboxed = userEntriesNote("sandbox", "excludedCommands");
  const filesystem = field(
    "runtime.filesystem",
    readOnly ? "stricter" : "exact",
    readOnly ? "Commands are denied too." : "On Linux the sandbox needs bubblewrap and socat.",
  );
  const approval = field("runtime.approval", runtime.approval === "manual" ? "exact" : "stricter");
  const network = field(
    "runtime.network_access",
    runtime.network_access ? "stricter" : "exact",
    runtime.network_access && "A command asks before it reaches a new domain.",
  );
  const widerNetwork = unsandboxed || userEntriesNote("sandbox", "network", "allowedDomains");
  const widerFiles =
    userEntriesNote("permissions", "additionalDirectories") || userEntriesNote("sandbox", "filesystem", "allowWrite");
  const fields = [
    field("model.class", "exact"),
    inTheWay(
      field("model.reasoning", "exact"),
      effort !== model.reasoning && "Settings go up to xhigh, which is used.",
    ),
    inTheWay(filesystem, !readOnly && (unsandboxed || widerFiles)),
    inTheWay(approval, !fullAuto && userEntriesNote("permissions", "allow")),
    inTheWay(network, !runtime.network_access && widerNetwork),
    field("runtime.tools", "exact"),
    inTheWay(
      field("safety.protected_paths", stricter ? "stricter" : "exact", stricter),
      globs.length > 0 && unsandboxed,
    ),
    field("safety.dangerous_shell_commands.ask", "exact"),
  ];
  if (allowedHosts) {
    const note = "Commands reach these hosts, and ask before any other. The web tools are denied.";
    const leftOut =
      catchAlls.length > 0 && `These would open private addresses, and are left out: ${catchAlls.join(", ")}.`;
    fields.push(field("network.allow", widerNetwork ? "not expressible" : "stricter", widerNetwork || note, leftOut));
  }
  if (excludes) fields.push(field("targets.claude.claude_md_excludes", "exact"));
  return { files, fields };
}
