import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { project, reins, start } from "../support/cli.ts";
import { echo, fullAuto, manifest, ofType, testHost } from "../support/host.ts";
import { hostedServer } from "./hosted-server.ts";

const step = (tool, input = {}) => ({ id: tool, type: "tool", tool, input });
const whoami = manifest([step("wiki__whoami")]);
/** A browser, whose person agrees at once. */
const open = (page) => fetch(page);

let stateHome: string;
beforeEach(() => {
  stateHome = project();
  vi.stubEnv("XDG_STATE_HOME", stateHome);
  return () => vi.unstubAllEnvs();
});

const savedFiles = () =>
  readdirSync(stateHome, { recursive: true })
    .filter((name) => /logins.*\.json$/.test(name))
    .map((name) => join(stateHome, name));

const hostOf = (url, more = {}, options = {}) =>
  testHost(echo, { policy: fullAuto, connections: { wiki: { url, required: true, ...more } }, ...options });

test("a run says how to sign in, goes on after that, and stops again after a logout", async () => {
  const server = await hostedServer();
  const { host, run, resume } = await hostOf(server.url);
  const { runId, error } = await run(whoami);
  expect(error.message).toContain('"wiki" needs a sign-in');
  expect(error.hint).toContain("`reins login wiki`");

  expect(await host.login("wiki", { open })).toEqual({ connection: "wiki", scopes: ["read"] });
  expect(await resume(runId)).toMatchObject({ status: "completed", output: "ann" });

  expect(await host.logout("wiki")).toEqual({ connection: "wiki", wasSignedIn: true, revoked: true });
  expect(savedFiles()).toEqual([]);
  expect((await run(whoami)).error.hint).toContain("`reins login wiki`");
  expect(await host.logout("wiki")).toMatchObject({ wasSignedIn: false });
});

test("tokens are in a private file that no tool reads, and in no record", async () => {
  const server = await hostedServer();
  const { host, run } = await hostOf(server.url, {}, { workspace: stateHome });
  await host.login("wiki", { open });
  const [path] = savedFiles();
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readFileSync(path, "utf8")).toContain(server.issued[0]);

  expect((await run(manifest([step("read", { path })]))).error.code).toBe("DENIED");
  const command = await run(manifest([step("shell", { command: `cat ${path}` })]));
  expect(JSON.stringify(command)).not.toContain("accessToken");

  server.expireAccessTokens();
  const { runId, events } = await run(manifest([step("wiki__echo")]));
  expect(ofType(events, "tool.completed")[0].output).toBe("You sent [redacted]");
  const record = (await Array.fromAsync(host.export(runId))).join("");
  expect(server.issued).toHaveLength(4);
  for (const token of server.issued) expect(record).not.toContain(token);
});

test("a connection whose url was edited gets no token, even on the same origin", async () => {
  const server = await hostedServer();
  await (await hostOf(server.url)).host.login("wiki", { open });
  const { host, run } = await hostOf(`${server.origin}/other`);
  expect((await run(whoami)).error.hint).toContain("`reins login wiki`");
  expect(server.seen).toEqual([]);
  expect(await host.logout("wiki")).toMatchObject({ wasSignedIn: true });
});

// The conformance suite's scenario for this also passes a client that does nothing.
test("a server that names another address as its resource gets no sign-in", async () => {
  const { host } = await hostOf(`${(await hostedServer()).origin}/other`);
  await expect(host.login("wiki", { open })).rejects.toThrow(/resource.*does not match/);
  expect(savedFiles()).toEqual([]);
});

test("a logout sends no token to an address that is not known to be safe without TLS", async () => {
  const server = await hostedServer();
  // This reaches the same server, by a name that is not one of loopback's.
  server.revokeAt = `${server.origin.replace("127.0.0.1", "[::ffff:127.0.0.1]")}/revoke`;
  const { host } = await hostOf(server.url);
  await host.login("wiki", { open });
  expect(await host.logout("wiki")).toMatchObject({ wasSignedIn: true, revoked: false });
  expect([server.revoked, savedFiles()]).toEqual([0, []]);
});

test("a sign-in is one principal's, unless the connection is shared", async () => {
  const server = await hostedServer();
  const { host, run } = await hostOf(server.url);
  const as = (tenant) => ({ principal: { id: "local", tenant } });
  await host.login("wiki", { open });
  server.user = "bob";
  await host.forTenant("b").login("wiki", { open });
  expect((await run(whoami)).output).toBe("ann");
  expect((await run(whoami, as("b"))).output).toBe("bob");
  expect((await run(whoami, as("c"))).error.message).toContain("needs a sign-in");
  expect(await host.forTenant("c").logout("wiki")).toMatchObject({ wasSignedIn: false });

  const shared = await hostOf(server.url, { shared: true });
  expect((await shared.run(whoami, as("c"))).status).toBe("failed");
  await expect(shared.host.forTenant("c").login("wiki", { open })).rejects.toMatchObject({ code: "DENIED" });
  await shared.host.login("wiki", { open });
  expect((await shared.run(whoami, as("c"))).output).toBe("bob");
});

test("a call that needs another scope names it, and the next sign-in asks for both", async () => {
  const server = await hostedServer();
  const { host, run } = await hostOf(server.url);
  await host.login("wiki", { open });
  const post = manifest([step("wiki__post")]);
  const { events } = await run(post);
  expect(ofType(events, "notice")[0].message).toMatch(/with the scope "write".*reins login wiki/);
  expect((await host.login("wiki", { open })).scopes).toEqual(["read", "write"]);

  server.expireAccessTokens();
  expect((await run(post)).status).toBe("completed");
  expect(server.writes).toBe(1);
});

test("a token is renewed shortly before it expires", async () => {
  const server = await hostedServer();
  const { host, run } = await hostOf(server.url);
  await host.login("wiki", { open });
  const [path] = savedFiles();
  const saved = JSON.parse(readFileSync(path, "utf8"));
  expect((saved.grant.renewAt - Date.now()) / 3_600_000).toBeCloseTo(1, 1);
  writeFileSync(path, JSON.stringify({ ...saved, grant: { ...saved.grant, renewAt: Date.now() } }));
  expect((await run(whoami)).output).toBe("ann");
  expect(server.refreshes).toBe(1);
});

test("a server on the older SSE transport says that it needs a sign-in too", async () => {
  const { run } = await hostOf((await hostedServer()).url, { transport: "sse" });
  expect((await run(whoami)).error.hint).toContain("`reins login wiki`");
});

test("an outage of the authorization server keeps the sign-in, and its refusal ends it", async () => {
  const server = await hostedServer();
  const { host, run } = await hostOf(server.url);
  await host.login("wiki", { open });
  await run(whoami);
  server.expireAccessTokens();
  server.isDown = true;
  expect((await run(whoami)).error.message).toContain("could not be renewed");
  server.isDown = false;
  expect((await run(whoami)).output).toBe("ann");

  server.expireAccessTokens();
  server.forgetRefreshTokens();
  expect((await run(whoami)).error.hint).toContain("`reins login wiki`");
  writeFileSync(savedFiles()[0], "{ damaged");
  expect((await run(whoami)).error.hint).toContain("`reins login wiki`");
});

test("a sign-in that goes wrong says why, and leaves the earlier one", async () => {
  const server = await hostedServer();
  const { host, run } = await hostOf(server.url);
  const forged = (page) => `${new URL(page).searchParams.get("redirect_uri")}?code=x&state=guess`;
  await host.login("wiki", {
    async open(page) {
      expect((await fetch(forged(page))).status).toBe(400);
      await fetch(page);
    },
  });

  await expect(host.login("wiki", { open: forged })).rejects.toThrow("not the address");
  await expect(host.login("wiki", { open() {}, signal: AbortSignal.timeout(50) })).rejects.toThrow(/abort/);
  await expect(host.login("wikki", { open })).rejects.toMatchObject({ hint: expect.stringContaining('"wiki"') });
  const pinned = await hostOf(server.url, { auth: { type: "login", issuer: `${server.origin}/ours` } });
  await expect(pinned.host.login("wiki", { open })).rejects.toThrow("not auth.issuer");
  const keyed = await hostOf(server.url, { auth: { type: "bearer", token: "a-fixed-token" } });
  await expect(keyed.host.login("wiki", { open })).rejects.toThrow("credentials of its own");
  server.user = undefined;
  await expect(host.login("wiki", { open })).rejects.toThrow("access_denied");
  server.page = "other-app://start";
  await expect(host.login("wiki", { open: () => expect.unreachable() })).rejects.toThrow("not an https address");
  expect((await run(whoami)).output).toBe("ann");
});

test("the command signs in by a pasted address, and processes that renew at once use the refresh token once", async () => {
  const server = await hostedServer();
  const connections = { wiki: { url: server.url, readTools: ["whoami"] } };
  const cwd = project({ "reins.config.yaml": { connections, store: "memory:" }, "agent.json": whoami });
  const login = start(["login", "wiki", "--no-browser", "--json"], { cwd });
  let page: string;
  await login.waitFor(({ stderr }) => (page = /^ {2}(http\S+)\n/m.exec(stderr)?.[1]));
  const redirect = await fetch(page, { redirect: "manual" });
  login.child.stdin.write(`${redirect.headers.get("location")}\n`);
  const { code, stdout, stderr } = await login.result;
  expect([code, JSON.parse(stdout)]).toEqual([0, { connection: "wiki", scopes: ["read"] }]);
  for (const token of server.issued) expect(stderr).not.toContain(token);

  server.expireAccessTokens();
  const runs = await Promise.all([1, 2, 3].map(() => reins(["run", "agent.json"], { cwd })));
  expect(runs.map(({ stdout }) => stdout.trim())).toEqual(["ann", "ann", "ann"]);
  expect(server.refreshes).toBe(1);

  expect((await reins(["logout", "wiki"], { cwd })).stderr).toContain("Signed out");
  expect(server.revoked).toBe(1);
});
