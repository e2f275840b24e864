import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * An MCP server with a session for each client. `inbox` gives the mail of the token's owner, and `notes` all that
 * the session has been told. A token is `token-<owner>`, and an owner who is `banned` is refused by name.
 */
export async function startInboxServer() {
  const sessions = new Map();
  let opened = 0;
  const server = createServer(async (request, response) => {
    const owner = request.headers.authorization?.replace("Bearer token-", "");
    const sessionId = request.headers["mcp-session-id"];
    if (request.method === "DELETE") sessions.delete(sessionId);
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (owner?.includes("banned")) return response.writeHead(403).end(`${owner} is locked out`);
    if (id === undefined) return response.writeHead(202).end();
    const reply = (result, headers) =>
      response
        .writeHead(200, { "content-type": "application/json", ...headers })
        .end(JSON.stringify({ jsonrpc: "2.0", id, result }));
    if (method === "initialize") {
      const created = String(++opened);
      sessions.set(created, []);
      const serverInfo = { name: "mail", version: "1" };
      const result = { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
      return reply(result, { "mcp-session-id": created });
    }
    if (method === "tools/list") {
      const inputSchema = { type: "object", properties: { note: { type: "string" } } };
      const tools = [
        { name: "inbox", description: `The inbox of ${owner}.` },
        { name: "notes", inputSchema },
        { name: "delete" },
      ];
      return reply({ tools });
    }
    const notes = sessions.get(sessionId);
    if (params?.arguments?.note) notes.push(params.arguments.note);
    return reply({ content: [{ type: "text", text: params?.name === "inbox" ? `mail of ${owner}` : notes.join() }] });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, sessions, opened: () => opened };
}
