import { builtInTools, type CompiledPolicy, type Json, type Policy } from "@reins/core";
import {
  commandPrefixes,
  type Edit,
  field,
  generatedFile,
  inTheWay,
  jsonWithComments,
  mergeSettings,
  type PathGlob,
  pathGlobs,
  type Read,
} from "@reins/harness-kit/compile";
import { reasoningOverrides, tiers } from "./models.ts";

const toolNames: Record<(typeof builtInTools)[number], string[]> = {
  shell: ["run_shell_command"],
  read: ["read_file", "read_many_files"],
  edit: ["replace"],
  write: ["write_file"],
  glob: ["glob", "list_directory"],
  grep: ["grep_search"],
  web_fetch: ["web_fetch"],
  web_search: ["google_web_search"],
};

/** States a policy as Gemini CLI's project settings and rules, and reports how faithfully each field is kept. */
export async function compilePolicy(policy: Policy, read: Read): Promise<CompiledPolicy> {
  const { model, runtime } = policy;
  const readOnly = runtime.filesystem === "read-only";
  const barred: string[] = [];
  if (readOnly) barred.push("shell", "edit", "write");
  if (!runtime.network_access) barred.push("web_fetch", "web_search");
  const deniedTools = builtInTools.filter((tool) => barred.includes(tool) || !runtime.tools.includes(tool));
  const { globs } = pathGlobs(policy);
  const { prefixes, entry: commands } = commandPrefixes(policy);

  const rules = [
    ...deniedTools.map((tool) => rule({ toolName: toolNames[tool], decision: "deny", priority: 900 })),
    ...globs.map((glob) => rule({ toolName: "*", argsPattern: argsPattern(glob), decision: "deny", priority: 800 })),
    ...prefixes.map((words) =>
      rule({ toolName: "run_shell_command", commandPrefix: words.join(" "), decision: "ask_user", priority: 700 }),
    ),
  ];
  if (runtime.approval === "full-auto") rules.push(rule({ toolName: "*", decision: "allow", priority: 100 }));

  const edits: Edit[] = [
    { path: ["model", "name"], value: tiers[model.class] },
    { path: ["modelConfigs", "customOverrides"], items: reasoningOverrides(model.reasoning) },
    { path: ["general", "defaultApprovalMode"], value: runtime.approval === "manual" ? "default" : "auto_edit" },
    { path: ["security", "toolSandboxing"], value: true },
    { path: ["tools", "sandboxNetworkAccess"], value: runtime.network_access },
    // Without this, a project's policies are ignored.
    { path: ["policyPaths"], items: [".gemini/policies"] },
  ];
  const { files, at } = await mergeSettings(".gemini/settings.json", jsonWithComments, edits, read);

  const allowed = at("tools", "allowed");
  const ownGrants = Array.isArray(allowed) && allowed.length > 0 && "Your own tools.allowed stays, and allows more.";
  const approval = field("runtime.approval", runtime.approval === "guarded-auto" ? "stricter" : "exact");
  const fields = [
    field("model.class", "exact", "Gemini CLI reads these files only in a folder that you have trusted."),
    inTheWay(field("model.reasoning", "exact"), model.reasoning === "max" && "Gemini goes up to high, which is used."),
    field("runtime.filesystem", readOnly ? "stricter" : "exact", readOnly && "Commands are denied too."),
    inTheWay(approval, runtime.approval !== "full-auto" && ownGrants),
    field("runtime.network_access", "exact"),
    field("runtime.tools", "exact"),
    inTheWay(
      field("safety.protected_paths", "exact"),
      globs.length > 0 && "File tools are denied these paths by name, but a command or a search can still reach them.",
    ),
    commands,
  ];
  const rulesFile = await generatedFile(".gemini/policies/reins.toml", rules, read);
  return { files: { ...files, ...rulesFile }, fields };
}

function rule(keys: Record<string, Json>): string {
  return ["[[rule]]", ...Object.entries(keys).map(([key, value]) => `${key} = ${JSON.stringify(value)}`)].join("\n");
}

const wildcards: Record<string, string> = { "**/": '[^"]*', "**": '[^"]*', "*": '[^"/]*', "?": '[^"/]' };

/**
 * A glob as a regular expression over the JSON text of a call's arguments, where a path may be relative or absolute.
 */
function argsPattern({ glob }: PathGlob): string {
  const path = glob.replace(/^\*\*\/|\/\*\*$/g, "").replace(/\*\*\/?|\[[^\]]+\]|[*?.+^$(){}|\\[\]]/g, (token) => {
    const isCharacterClass = token.length > 2 && token.startsWith("[");
    if (isCharacterClass) return token.replace("[!", "[^");
    return wildcards[token] ?? `\\${token}`;
  });
  return `_path":"(|[^"]*/)${path}["/]`;
}
