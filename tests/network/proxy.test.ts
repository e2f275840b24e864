// The proxy and the real sandbox, with real clients.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startProxy } from "@reins/egress";
import { localSandbox } from "@reins/sandbox-local";
import { describe, expect, test, vi } from "vitest";
import { gitHost, registry } from "../../examples/install-and-push/servers.ts";
import { project } from "../support/cli.ts";
import { startProxy as startUpstream } from "../support/proxy.ts";
import { needs } from "../support/services.ts";
import {
  brief,
  hasBubblewrap,
  placeholder,
  startServer,
  token,
  trust,
  trustedCertificate,
  useCleanEnvironment,
} from "./support.ts";

useCleanEnvironment();
const { PATH } = process.env;
const hasPip = needs("pip", spawnSync("python3", ["-m", "pip", "--version"]).status === 0);
const status = "curl -s -o /dev/null -w '%{http_code}/%{http_connect} '";

/** Every name resolves to 127.0.0.1, unless `addressOf` says otherwise. */
async function sh(script, { allow, secretHosts, workspace = project(), addressOf = () => "127.0.0.1", ...rest }) {
  const decisions = [];
  const lookups = [];
  const proxy = await startProxy({
    allow,
    secrets: secretHosts ? [{ name: "API_TOKEN", placeholder, value: token, hosts: secretHosts }] : [],
    workspace,
    onDecision: async (decision) => void decisions.push(decision),
    async resolve(name) {
      lookups.push(name);
      return [addressOf(lookups.length)].flat().map((address) => ({ address, family: 4 }));
    },
    ...rest,
  });
  const paths = { protectedPaths: [], readOnlyPaths: [], hiddenPaths: [] };
  const result = await localSandbox()
    .exec({
      argv: ["bash", "-c", script],
      env: { PATH, HOME: "/usr" },
      confinement: { workspace, home: workspace, writable: true, network: false, ...paths },
      proxy,
      timeoutMs: 50_000,
      maxOutputBytes: 1e6,
      signal: new AbortController().signal,
    })
    .finally(proxy.close);
  expect(existsSync(proxy.socket)).toBe(false);
  return { ...result, decisions, lookups };
}

describe.runIf(hasBubblewrap)("clients, over HTTPS and with no option for the proxy", () => {
  async function secureSite(listener) {
    const server = await startServer({ listener, tls: trustedCertificate(["api.test", "other.test"]) });
    const settings = { allow: ["*.test", server.host], secretHosts: ["api.test"] };
    return { server, settings, api: `https://api.test:${server.port}`, other: `https://other.test:${server.port}` };
  }

  test("curl and Node's fetch send the value to the secret's host, and the placeholder to another", async () => {
    const { server, settings, api, other } = await secureSite();
    const script = [api, other].map(
      (url) => `curl -sS -H "x-key: <$API_TOKEN>" -w ' %{certs}' ${url}/curl | grep -i -m1 '^issuer'
        ${process.execPath} -e 'fetch("${url}/fetch", { headers: { "x-key": process.env.API_TOKEN } })'`,
    );

    const { stdout, stderr } = await sh(script.join("\n"), settings);

    expect(
      server.requests.map((request) => `${request.url} ${request["x-key"]}`),
      stderr,
    ).toEqual([`/curl <${token}>`, `/fetch ${token}`, `/curl <${placeholder}>`, `/fetch ${placeholder}`]);
    // Only the secret's host has its TLS opened.
    expect(stdout).toMatch(/^Issuer:CN ?= ?Reins proxy.*\nIssuer:CN ?= ?test\n$/);
  });

  test("git pushes with Basic authentication, and npm installs", async () => {
    const served = project();
    const [git, packages] = [gitHost(served, token), registry(served)];
    const { settings, api } = await secureSite((request, response) =>
      (request.url.startsWith("/app.git") ? git : packages)(request, response),
    );
    const script = `set -e; echo {} > package.json
      npm install greet --registry ${api} --no-audit --no-update-notifier --fetch-retries 0 --silent
      node -p 'require("greet")("you")'
      cd "$(mktemp -d)"; head -c 3000000 /dev/urandom > large
      git init -q -b main; git add large; git -c user.name=a -c user.email=a@example.com commit -qm Pushed
      git push -q ${api.replace("//", "//agent:$API_TOKEN@")}/app.git main`;

    expect(await sh(script, settings)).toMatchObject({ exitCode: 0, stdout: "Hello, you\n", stderr: "" });
    expect(execFileSync("git", ["log", "--format=%s"], { cwd: join(served, "app.git") }).toString()).toBe("Pushed\n");
  });

  test.runIf(hasPip)("pip installs", async () => {
    const wheel = "greet-1.0-py3-none-any.whl";
    const source = project({
      "greet.py": "",
      "greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
      "greet-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "greet-1.0.dist-info/RECORD": "",
    });
    execFileSync("python3", ["-m", "zipfile", "-c", wheel, "greet.py", "greet-1.0.dist-info"], { cwd: source });
    const { server, settings, api } = await secureSite(({ url }, response) => {
      if (url.endsWith(".whl")) return response.end(readFileSync(join(source, wheel)));
      response.writeHead(200, { "content-type": "text/html" }).end(`<!DOCTYPE html><a href="/${wheel}">${wheel}</a>`);
    });
    const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"]).toString().trim();
    const index = api.replace("//", "//agent:$API_TOKEN@");
    const script = `PIP_CONFIG_FILE=/dev/null ${python} -m pip -q --disable-pip-version-check install -t lib -i ${index} greet`;

    const { stdout, stderr } = await sh(`${script}; ls lib/greet.py`, settings);

    expect(stdout, stderr).toBe("lib/greet.py\n");
    expect(server.requests[0].authorization).toBe(`Basic ${btoa(`agent:${token}`)}`);
  });

  test("a server whose certificate is not for the secret's host is sent nothing", async () => {
    const { server, settings } = await secureSite();
    const script = `${status} -H "x-key: $API_TOKEN" https://third.test:${server.port}`;

    expect((await sh(script, { ...settings, secretHosts: ["third.test"] })).stdout).toBe("502/200 ");
    expect(server.requests).toEqual([]);
  });

  test("a Host header that differs from the connection's is refused, and recorded", async () => {
    const { server, settings, api } = await secureSite();
    const plain = await startServer();
    const script = [api, plain.url].map((url) => `${status} -H "Host: other.test" -H "x-key: $API_TOKEN" ${url}`);

    const { stdout, decisions } = await sh(script.join(";"), { ...settings, allow: [...settings.allow, plain.host] });

    expect(stdout).toBe("421/200 421/000 ");
    expect([...server.requests, ...plain.requests]).toEqual([]);
    expect(brief(decisions.filter(({ decision }) => decision === "deny"))).toEqual([
      `api.test:${server.port} deny network.request`,
      `${plain.host} deny network.request`,
    ]);
  });
});

describe.runIf(hasBubblewrap)("the guards", () => {
  test("a name that is not listed is not even looked up, and a redirect to it is refused", async () => {
    const target = await startServer();
    const location = `http://unlisted.test:${target.port}/`;
    const first = await startServer({ listener: (_request, response) => response.writeHead(302, { location }).end() });
    const script = `${status} -L ${first.url}; ${status} https://unlisted.test:${target.port}`;

    const { stdout, lookups } = await sh(script, { allow: [first.host, target.host] });

    expect([stdout, lookups, target.connections()]).toEqual(["403/000 000/403 ", [], 0]);
  });

  test("a listed name with a private address is refused, and so is a private address under *", async () => {
    const server = await startServer();
    const urls = [`http://a.test:${server.port}`, `https://a.test:${server.port}`, server.url];
    const script = urls.map((url) => `${status} --noproxy '' ${url}`).join(";");

    const { stdout, decisions } = await sh(script, { allow: ["a.test", "*"] });

    expect([stdout, server.connections()]).toEqual(["403/000 000/403 403/000 ", 0]);
    expect(decisions.map(({ rule }) => rule)).toEqual(Array(3).fill("network.private"));
    expect(decisions[0].reason).toContain(`add "${server.host}" to network.allow`);
  });

  test("a name is looked up once for a connection, which goes to the address that passed", async () => {
    const listed = await startServer();
    // Nothing listens on this port at 127.0.0.2, so only the checked address can answer.
    const addressOf = (count) => (count === 1 ? ["127.0.0.2", "127.0.0.1"] : "127.0.0.2");
    const script = `${status} http://a.test:${listed.port}`;

    const { stdout, lookups } = await sh(`${script}; ${script}`, { allow: ["a.test", listed.host], addressOf });

    expect([stdout, lookups.length, listed.requests.length]).toEqual(["200/000 403/000 ", 2, 1]);
  });

  test("a client that ignores the proxy reaches nothing, even an allowed host", async () => {
    const server = await startServer();
    const script = `curl -s --noproxy '*' ${server.url}; echo $?; tail -n +3 /proc/net/dev | cut -d: -f1 | grep -c eth`;

    expect((await sh(script, { allow: [server.host] })).stdout).toBe("7\n0\n");
    expect(server.connections()).toBe(0);
  });

  test("a command still reaches a server that it starts itself", async () => {
    const serve = `require("http").createServer((_, r) => r.end("own")).listen(8080, "127.0.0.1", async () => {
      console.log(await (await fetch("http://127.0.0.1:8080")).text()); process.exit() })`;

    expect(await sh(`${process.execPath} -e '${serve}'`, { allow: ["a.test"] })).toMatchObject({
      stdout: "own\n",
      decisions: [],
    });
  });

  test("over plain HTTP a secret goes only to loopback, only to its port, and only in headers", async () => {
    const bodies = [];
    const listener = async (request, response) => response.end(void bodies.push((await request.toArray()).join("")));
    const [own, other] = [await startServer({ listener }), await startServer()];
    const urls = [own.url, other.url, `http://api.test:${other.port}`];
    const script = urls.map((url) => `curl -s -u "$API_TOKEN:" -d "$API_TOKEN" "${url}/?$API_TOKEN"`).join(";");

    await sh(script, { allow: ["127.0.0.1", "api.test"], secretHosts: [own.host, "api.test"] });

    expect(own.requests).toMatchObject([{ url: `/?${placeholder}`, authorization: `Basic ${btoa(`${token}:`)}` }]);
    expect(bodies).toEqual([placeholder]);
    expect(other.requests).toMatchObject(Array(2).fill({ authorization: `Basic ${btoa(`${placeholder}:`)}` }));
  });

  test("a connection whose decision cannot be recorded is not made", async () => {
    const server = await startServer();
    const onDecision = () => Promise.reject(new Error("The store is gone."));

    expect((await sh(`${status} ${server.url}`, { allow: [server.host], onDecision })).stdout).toBe("500/000 ");
    expect(server.connections()).toBe(0);
  });

  test.each(["socat", "Node"])("the relay of %s carries many connections at once", async (relay) => {
    const server = await startServer();
    if (relay === "Node") {
      const withoutSocat = project();
      symlinkSync("/usr/bin/bwrap", join(withoutSocat, "bwrap"));
      vi.stubEnv("PATH", withoutSocat);
    }
    const script = `curl -s -Z --parallel-immediate "${server.url}/[1-40]" | wc -c; cat /proc/*/comm | grep -c -m1 socat`;

    const { stdout } = await sh(script, { allow: [server.host] });

    expect(stdout).toBe(`${40 * "reached".length}\n${relay === "socat" && existsSync("/usr/bin/socat") ? 1 : 0}\n`);
  });
});

describe.runIf(hasBubblewrap)("behind the operator's own proxy", () => {
  async function setUp() {
    const server = await startServer();
    const upstream = await startUpstream({ "api.test": server.url });
    for (const [name, value] of Object.entries(upstream.env)) vi.stubEnv(name, value);
    const workspace = project();
    const certificate = readFileSync(upstream.env.NODE_EXTRA_CA_CERTS, "utf8");
    writeFileSync(join(workspace, "ca.pem"), certificate);
    trust(certificate);
    return { server, upstream, settings: { allow: ["api.test"], workspace } };
  }

  test("allowed hosts go through it, others never reach it, and the command does not get its password", async () => {
    const { upstream, settings } = await setUp();
    const script = `for url in http://api.test https://api.test https://other.test; do ${status} --cacert ca.pem $url; done`;

    const { stdout } = await sh(`${script}; env | grep -c ann:`, { ...settings, trustProxy: true });

    expect(stdout).toBe("200/000 200/200 000/403 0\n");
    expect(upstream.asked).toEqual(["GET api.test", "CONNECT api.test"]);
  });

  test.each([
    ["a name, whose address cannot be checked", {}, "web.trustProxy"],
    ["a secret's host", { trustProxy: true, secretHosts: ["api.test"] }, "A secret cannot be sent through"],
  ])("%s is refused by name", async (_what, more, why) => {
    const { upstream, settings } = await setUp();

    const { decisions, lookups } = await sh(`${status} https://api.test`, { ...settings, ...more });

    expect(decisions).toMatchObject([{ rule: "network.proxy", reason: expect.stringContaining(why) }]);
    expect(decisions[0].reason).toContain(`${upstream.origin} that HTTPS_PROXY names`);
    expect([upstream.asked, lookups]).toEqual([[], []]);
  });

  test("a host in NO_PROXY is reached directly, and its address is checked", async () => {
    const { server, upstream, settings } = await setUp();
    vi.stubEnv("NO_PROXY", "corp.test api.test");

    const { decisions } = await sh(`${status} http://api.test:${server.port}`, { ...settings, trustProxy: true });

    expect([decisions[0].rule, upstream.asked]).toEqual(["network.private", []]);
  });

  test("a SOCKS proxy is refused, and not passed by", async () => {
    vi.stubEnv("HTTPS_PROXY", "socks5://127.0.0.1:1");

    await expect(sh("true", { allow: [] })).rejects.toThrow("HTTPS_PROXY is not the address of an HTTP or HTTPS proxy");
  });
});
