const pages = ["inbox", "triggers", "quotas"] as const;

/** One of the `pages`, such as `#/inbox`, or `#/runs/ID/TAB/ADDRESS`, where the address names a step, a pass or a call. */
export interface Route {
  page?: (typeof pages)[number];
  runId?: string;
  tab?: string;
  address?: string;
}

export function parseRoute(hash: string): Route {
  const [section, runId, tab, ...address] = hash.slice("#/".length).split("/").map(decodeOrKeep);
  if (section !== "runs") return { page: pages.find((name) => name === section) };
  return { runId, tab, address: address.join("/") || undefined };
}

function decodeOrKeep(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function runLink(id: string, tab?: string, address?: string): string {
  const parts = [id];
  if (address !== undefined) parts.push(tab || "graph", ...address.split("/"));
  else if (tab) parts.push(tab);
  return `#/runs/${parts.map(encodeURIComponent).join("/")}`;
}
