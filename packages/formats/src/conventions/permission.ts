// Translates one of Claude Code's permission rules, `Tool` or `Tool(specifier)`.
import { matchesWildcard, nearestName, type Permission } from "@reins/core";
import { quote } from "../problems.ts";

type Narrowing = Pick<Permission, "command" | "paths" | "domain"> & { tools?: string[] };

interface Counterpart {
  tools: string[];
  /** Which calls a specifier picks out, or undefined if it cannot be understood. */
  narrow?(specifier: string, decision: Permission["decision"]): Narrowing | undefined;
}

export interface Reading {
  permission?: Permission;
  /** How a rule that is not as Claude Code documents it was taken. */
  doubt?: string;
  /** The rule is about a tool of Claude Code that the coder does not have. */
  isIdle?: boolean;
}

const reading = ["read", "grep", "glob"];
const writing = ["edit", "write"];
const maxPatterns = 64;

const counterparts = new Map<string, Counterpart>([
  ["Bash", { tools: ["shell"], narrow: commandIn }],
  ["Read", { tools: reading, narrow: readPathsIn }],
  ["Grep", { tools: ["grep"], narrow: readPathsIn }],
  ["Glob", { tools: ["glob"], narrow: readPathsIn }],
  ["LS", { tools: ["glob"], narrow: readPathsIn }],
  ["Edit", { tools: writing, narrow: editPathsIn }],
  ["MultiEdit", { tools: ["edit"], narrow: editPathsIn }],
  ["Write", { tools: ["write"], narrow: editPathsIn }],
  ["WebFetch", { tools: ["web_fetch"], narrow: domainIn }],
  ["WebSearch", { tools: ["web_search"] }],
  ["Agent", { tools: ["delegate__*"], narrow: delegateIn }],
  ["Task", { tools: ["delegate__*"], narrow: delegateIn }],
  ["Skill", { tools: reading, narrow: skillIn }],
]);

const absentTools = new Set([
  "Artifact",
  "AskUserQuestion",
  "BashOutput",
  "Cd",
  "CronCreate",
  "CronDelete",
  "CronList",
  "EnterPlanMode",
  "EnterWorktree",
  "ExitPlanMode",
  "ExitWorktree",
  "KillShell",
  "LSP",
  "Monitor",
  "NotebookEdit",
  "NotebookRead",
  "PowerShell",
  "SendMessage",
  "SlashCommand",
  "TaskCreate",
  "TaskGet",
  "TaskList",
  "TaskOutput",
  "TaskStop",
  "TaskUpdate",
  "TodoRead",
  "TodoWrite",
  "ToolSearch",
]);

export function readPermission(written: string, decision: Permission["decision"], file: string): Reading {
  const [, name = "", rest = ""] = /^([\w.*-]*)\s*(.*)$/s.exec(written.trim()) ?? [];
  if (absentTools.has(name)) return { isIdle: true };

  const misspelt = counterpartOf(name) ? undefined : nearestName(name, counterparts.keys());
  const counterpart = counterpartOf(misspelt ?? name);
  if (!counterpart) return { doubt: `${quote(written)} names no tool that Reins knows, so it stops no call.` };

  const specifier = rest === "" ? "*" : /^\((.*)\)$/s.exec(rest)?.[1]?.trim();
  const coversTool = specifier === "*" && counterpart.narrow !== skillIn;
  const narrowing = coversTool ? {} : specifier && counterpart.narrow?.(specifier, decision);
  const { tools } = counterpart;
  if (!narrowing) {
    const doubt = `${quote(written)} cannot be understood, so every call of ${tools.join(", ")} asks first.`;
    return { permission: { decision: "ask", file, written, tools }, doubt };
  }
  const doubt = misspelt && `${quote(written)} is taken as a rule for ${misspelt}.`;
  return { permission: { decision, file, written, tools, ...narrowing }, doubt };
}

function counterpartOf(name: string): Counterpart | undefined {
  if (name.includes("*")) {
    const matched = [...counterparts].filter(([known]) => known !== "Skill" && matchesWildcard(name, known));
    const canMatchOthers = name.startsWith("*") || name.startsWith("mcp");
    const tools = [...new Set(matched.flatMap(([, counterpart]) => counterpart.tools))];
    if (canMatchOthers) tools.push(name);
    return tools.length > 0 ? { tools } : undefined;
  }
  // Without a tool's name, the rule is about the whole server.
  if (name.startsWith("mcp__")) return { tools: [name, `${name}__*`] };
  return counterparts.get(name);
}

function commandIn(specifier: string): Narrowing | undefined {
  const command = specifier
    .replace(/^command:\s*(?!\*$)/, "")
    .replace(/:\*$/, " *")
    .replace(/\\([()])/g, "$1")
    .replace(/\s+/g, " ")
    .trim();
  return command === "" ? undefined : { command };
}

/** What may not be read may not be changed either, as in Claude Code. */
function readPathsIn(specifier: string, decision: Permission["decision"]): Narrowing | undefined {
  const paths = pathsIn(specifier);
  return paths && { paths, tools: decision === "deny" ? [...reading, ...writing] : reading };
}

function editPathsIn(specifier: string): Narrowing | undefined {
  const paths = pathsIn(specifier);
  return paths && { paths, tools: writing };
}

function pathsIn(specifier: string): string[] | undefined {
  const pattern = specifier.replace(/^(file_path|path):\s*/, "");
  // An exception, a variable, a Windows path or a `:*` prefix would match nothing, and so protect nothing.
  if (pattern === "" || /^!|^\$|\$\{|^[A-Za-z]:[\\/]|\w\\\w|:\*$|[\0\n]/.test(pattern)) return undefined;
  return withoutBraces(pattern)?.map(anchored);
}

/** `*.{pem,key}` as two patterns. Undefined if there would be too many. */
function withoutBraces(pattern: string): string[] | undefined {
  const patterns = [pattern];
  const plain: string[] = [];
  for (const each of patterns) {
    const group = /\{([^{},]*,[^{}]*)\}/.exec(each);
    if (!group) {
      plain.push(each);
      continue;
    }
    const [braces, choices = ""] = group;
    for (const choice of choices.split(",", maxPatterns)) patterns.push(each.replace(braces, () => choice));
    if (patterns.length > maxPatterns) return undefined;
  }
  return plain;
}

/** In a rule, `//` is the root and `/` is the project. One folder's name, as in `secrets/**`, matches at any depth. */
function anchored(pattern: string): string {
  if (pattern.startsWith("//")) return pattern.slice(1);
  if (pattern.startsWith("/")) return `.${pattern}`;
  return /^(?!(\.\.?|~|\*\*)\/)[^/]+\/\*\*$/.test(pattern) ? `**/${pattern}` : pattern;
}

function domainIn(specifier: string): Narrowing | undefined {
  const domain = /^domain\s*:\s*([\w.*-]+?)\.?$/i.exec(specifier)?.[1];
  return domain === undefined ? undefined : { domain: domain.toLowerCase() };
}

function delegateIn(specifier: string): Narrowing | undefined {
  return /^[\w*-]+$/.test(specifier) ? { tools: [`delegate__${specifier}`] } : undefined;
}

/** The coder uses a skill by reading its file. */
function skillIn(specifier: string): Narrowing | undefined {
  const name = /^([\w:*-]+?)([ :]\*)?$/.exec(specifier)?.[1];
  if (name === undefined) return undefined;
  return { paths: [".claude", ".agents"].map((folder) => `${folder}/skills/${name}/SKILL.md`) };
}
