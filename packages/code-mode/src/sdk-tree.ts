// Decides where each tool appears in a program's `sdk` object.
import type { ToolInfo } from "@reins/core";

/** A function, a namespace, or both. */
export interface SdkNode {
  tool?: ToolInfo;
  children: Map<string, SdkNode>;
}

export interface SdkEntry {
  /** The tool's `name`. */
  tool: string;
  /** Where it is found under `sdk`. The first is the one that the declarations show. */
  paths: [string[], ...string[][]];
  /** It can be called by name, but does not appear among the members of `sdk`. */
  unlisted?: boolean;
}

/** Every tool is reachable by its unique `name`, so it can still be called when another tool has taken its nested path. */
export function sdkEntries(tools: ToolInfo[]): SdkEntry[] {
  const owners = new Map(tools.map((tool) => [JSON.stringify([tool.name]), tool]));
  const claim = (tool: ToolInfo, path: string[]): boolean => {
    const key = JSON.stringify(path);
    if (owners.has(key)) return false;
    owners.set(key, tool);
    return true;
  };
  // Sorted, so that a program sees the same SDK whichever server answered first.
  return tools
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((tool) => {
      const nested = pathOf(tool);
      const paths: SdkEntry["paths"] = claim(tool, nested) ? [nested, [tool.name]] : [[tool.name]];
      if (claim(tool, [tool.id])) paths.push([tool.id]);
      return { tool: tool.name, paths };
    });
}

/** With `only`, the other tools are left out, but still keep their places. */
export function sdkTree(tools: ToolInfo[], only?: string[]): SdkNode {
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const root: SdkNode = { children: new Map() };
  for (const { tool, paths } of sdkEntries(tools)) {
    if (only && !only.includes(tool)) continue;
    let node = root;
    for (const key of paths[0]) {
      const child = node.children.get(key) ?? { children: new Map() };
      node.children.set(key, child);
      node = child;
    }
    node.tool = byName.get(tool);
  }
  return root;
}

export function isIdentifier(name: string): boolean {
  return /^[A-Za-z_$][\w$]*$/.test(name);
}

/** `sdk.docs["get-page"]` */
export function formatSdkPath(path: string[]): string {
  return `sdk${path.map((key) => (isIdentifier(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join("")}`;
}

function pathOf({ id, source }: ToolInfo): string[] {
  if (source === "action") return id.split(".");
  const split = id.indexOf("__", 1);
  return split < 0 || split === id.length - 2 ? [id] : [id.slice(0, split), id.slice(split + 2)];
}
