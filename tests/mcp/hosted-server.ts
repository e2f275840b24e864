// A hosted MCP server with its own authorization server, on loopback. It is as strict as the specifications allow: it
// checks PKCE and the resource, and a refresh token that is used twice ends the sign-in.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { onTestFinished } from "vitest";

export async function hostedServer() {
  const codes = new Map();
  const access = new Map();
  const refresh = new Map();
  const state = { user: "ann", issued: [], seen: [], writes: 0, refreshes: 0, revoked: 0, isDown: false, page: "" };

  function issue(grant) {
    const tokens = { access_token: `at-${randomUUID()}`, refresh_token: `rt-${randomUUID()}` };
    access.set(tokens.access_token, grant);
    refresh.set(tokens.refresh_token, { grant, isUsed: false });
    state.issued.push(tokens.access_token, tokens.refresh_token);
    return [200, { ...tokens, token_type: "Bearer", expires_in: 3600, scope: grant.scope }];
  }

  async function token(form) {
    if (state.isDown) return [503, { error: "temporarily_unavailable" }];
    if (form.get("resource") !== url) return [400, { error: "invalid_target" }];
    if (form.get("grant_type") === "authorization_code") {
      const grant = codes.get(form.get("code"));
      const challenge = createHash("sha256").update(form.get("code_verifier")).digest("base64url");
      return grant?.challenge === challenge ? issue(grant) : [400, { error: "invalid_grant" }];
    }
    state.refreshes++;
    const known = refresh.get(form.get("refresh_token"));
    if (known?.isUsed) known.grant.isEnded = true;
    if (!known || known.grant.isEnded) return [400, { error: "invalid_grant" }];
    known.isUsed = true;
    // Long enough for another process to try the same.
    await delay(300);
    return issue(known.grant);
  }

  function authorize(query) {
    const code = randomUUID();
    codes.set(code, { user: state.user, scope: query.get("scope"), challenge: query.get("code_challenge") });
    const answer = state.user ? { code } : { error: "access_denied" };
    const back = new URLSearchParams({ ...answer, state: query.get("state") });
    return [302, {}, { location: `${query.get("redirect_uri")}?${back}` }];
  }

  function mcp(request, body) {
    const bearer = request.headers.authorization?.slice("Bearer ".length);
    if (bearer) state.seen.push(request.url);
    const grant = access.get(bearer);
    const challenge = (more) => ({ "www-authenticate": `Bearer resource_metadata="${origin}/resource", ${more}` });
    if (!grant || grant.isEnded) return [401, {}, challenge('scope="read"')];
    if (request.method !== "POST") return [405, {}];
    const { id, method, params } = JSON.parse(body);
    if (id === undefined) return [202, {}];
    if (params?.name === "post") {
      if (!grant.scope.includes("write")) return [403, {}, challenge('error="insufficient_scope", scope="write"')];
      state.writes++;
    }
    const results = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} } },
      "tools/list": { tools: ["whoami", "post", "echo"].map((name) => ({ name, inputSchema: { type: "object" } })) },
      "tools/call": { content: [{ type: "text", text: params?.name === "echo" ? `You sent ${bearer}` : grant.user }] },
    };
    return [200, { jsonrpc: "2.0", id, result: results[method] ?? {} }];
  }

  function route(request, body) {
    const { pathname, searchParams } = new URL(request.url, origin);
    if (pathname === "/resource") return [200, { resource: url, authorization_servers: [origin] }];
    if (pathname === "/register") return [201, { ...JSON.parse(body), client_id: randomUUID() }];
    if (pathname === "/authorize") return authorize(searchParams);
    if (pathname === "/token") return token(new URLSearchParams(body));
    if (pathname === "/revoke") {
      refresh.get(new URLSearchParams(body).get("token")).grant.isEnded = true;
      state.revoked++;
      return [200, {}];
    }
    if (pathname !== "/.well-known/oauth-authorization-server") return mcp(request, body);
    const metadata = {
      issuer: origin,
      authorization_endpoint: state.page || `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      revocation_endpoint: state.revokeAt ?? `${origin}/revoke`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    };
    return [200, metadata];
  }

  const server = createServer(async (request, response) => {
    const [status, body, headers] = await route(request, await text(request));
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const url = `${origin}/mcp`;
  return Object.assign(state, {
    url,
    origin,
    expireAccessTokens: () => access.clear(),
    forgetRefreshTokens: () => refresh.clear(),
  });
}
