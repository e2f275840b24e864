export function tool(id, fields = {}) {
  return {
    id,
    name: id.replaceAll(".", "__"),
    source: id.includes(".") ? "action" : id.includes("__") ? "mcp" : "builtin",
    description: "",
    inputSchema: { type: "object" },
    realm: "default",
    kind: "read",
    risk: "low",
    irreversible: false,
    recovery: "idempotent",
    ...fields,
  };
}

const tools = ["orders.get", "orders.refund", "read", "docs__search"].map((id) => tool(id));

export function start(isolate, code, fields = {}) {
  return isolate.start({ code, vars: {}, tools, seed: 1, now: 0, signal: new AbortController().signal, ...fields });
}

/** Runs a program to its end, answering each call with the tool's name. */
export async function run(isolate, code, fields = {}) {
  const program = await start(isolate, code, fields);
  let progress = await program.advance();
  const waiting = [...progress.requests];
  while (!progress.outcome) {
    const request = waiting.shift();
    progress = await program.advance({ id: request.id, output: request.tool, now: 0 });
    waiting.push(...progress.requests);
  }
  return progress.outcome;
}
