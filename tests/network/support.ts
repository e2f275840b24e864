// Every server here is on loopback, and every name is made up and answered by a resolver of the test's own.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { getCACertificates, setDefaultCACertificates } from "node:tls";
import { afterEach, beforeEach, onTestFinished, vi } from "vitest";
import { project } from "../support/cli.ts";
import { needs } from "../support/services.ts";

export const hasBubblewrap = process.platform === "linux" && needs("bubblewrap", existsSync("/usr/bin/bwrap"));
export const token = "tok-4f9c1e7a$&b2d85c30";
export const placeholder = "reins-placeholder-API_TOKEN-value";

/** Sets the secret, and keeps a proxy of the machine's own from being asked for a made-up name. */
export function useCleanEnvironment() {
  beforeEach(() => {
    for (const name of ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"]) {
      vi.stubEnv(name, undefined);
      vi.stubEnv(name.toLowerCase(), undefined);
    }
    vi.stubEnv("API_TOKEN", token);
  });
  afterEach(() => void vi.unstubAllEnvs());
}

/** A certificate that is its own authority, and that this process trusts until the test ends. */
export function trustedCertificate(names) {
  const folder = project();
  const file = join(folder, "certificate.pem");
  const alternatives = `subjectAltName=${names.map((name) => `DNS:${name}`).join(",")}`;
  const kind = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test".split(" ");
  execFileSync("openssl", [...kind, "-addext", alternatives, "-out", file, "-keyout", "key.pem"], {
    cwd: folder,
    stdio: "pipe",
  });
  const cert = readFileSync(file, "utf8");
  trust(cert);
  return { cert, key: readFileSync(join(folder, "key.pem")) };
}

export function trust(certificate) {
  const before = getCACertificates("default");
  setDefaultCACertificates([certificate]);
  onTestFinished(() => setDefaultCACertificates(before));
}

/** By default it answers "reached". `requests` has what it was sent, without the bodies. */
export async function startServer({ listener = (_request, response) => response.end("reached"), tls, address } = {}) {
  const requests = [];
  let connections = 0;
  const handle = (request, response) => {
    requests.push({ url: request.url, ...request.headers });
    listener(request, response);
  };
  const server = tls ? createTlsServer(tls, handle) : createServer(handle);
  server.on("connection", () => connections++);
  await once(server.listen(0, address ?? "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  const host = `${server.address().address}:${port}`;
  return { port, host, url: `http://${host}`, requests, connections: () => connections };
}

export const shellStep = (command, id = "sh") => ({ id, type: "tool", tool: "shell", input: { command } });
export const shellCall = (command) => ({ calls: [{ name: "shell", input: { command } }] });
export const brief = (decisions) => decisions.map(({ host, decision, rule }) => `${host} ${decision} ${rule}`);
