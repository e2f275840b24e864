/** `#/inbox`, or `#/runs/ID/TAB/ADDRESS`, where the address names a step, a pass or a call. */
export interface Route {
  inInbox: boolean;
  runId?: string;
  tab?: string;
  address?: string;
}

export function parseRoute(hash: string): Route {
  const [section, runId, tab, ...address] = hash.slice("#/".length).split("/").map(decoded);
  if (section !== "runs") return { inInbox: section === "inbox" };
  return { inInbox: false, runId, tab, address: address.join("/") || undefined };
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function runLink(id: string, tab?: string, address?: string): string {
  const parts = address === undefined ? [id, ...(tab ? [tab] : [])] : [id, tab || "graph", ...address.split("/")];
  return `#/runs/${parts.map(encodeURIComponent).join("/")}`;
}
