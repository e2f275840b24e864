import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { onTestFinished } from "vitest";
import { project } from "./cli.ts";

export const proxyPassword = "p@ss/of the:proxy";

/** A certificate for the made-up names, which is its own authority. */
function certificateFor(names: string[]) {
  const folder = project();
  const file = join(folder, "certificate.pem");
  const keyFile = join(folder, "key.pem");
  const alternatives = `subjectAltName=${names.map((name) => `DNS:${name}`).join(",")}`;
  const kind = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=proxy".split(" ");
  execFileSync("openssl", [...kind, "-addext", alternatives, "-out", file, "-keyout", keyFile], { stdio: "pipe" });
  return { file, cert: readFileSync(file), key: readFileSync(keyFile) };
}

/**
 * A proxy on loopback that wants a password, and inspects TLS. It knows only `routes`, from made-up names to the URLs of
 * plain servers on loopback, and refuses every other name. So nothing is looked up, and nothing leaves the machine.
 */
export async function startProxy(routes: Record<string, string>) {
  const asked: string[] = [];
  const sockets = new Set<Socket>();
  const certificate = certificateFor(Object.keys(routes));
  const credentials = `Basic ${Buffer.from(`ann:${proxyPassword}`).toString("base64")}`;
  const portOf = (name: string) => Number(new URL(routes[name]).port);

  function refusalOf({ method, headers }, { hostname }: URL) {
    asked.push(`${method} ${hostname}`);
    if (headers["proxy-authorization"] !== credentials) return 407;
    return Object.hasOwn(routes, hostname) ? undefined : 403;
  }

  const inspector = createTlsServer(certificate, (secure) => {
    const upstream = connect(portOf(String(secure.servername)), "127.0.0.1");
    sockets.add(upstream.on("error", () => secure.destroy()));
    secure.on("error", () => upstream.destroy());
    secure.pipe(upstream).pipe(secure);
  });
  const server = createServer((request, response) => {
    const url = new URL(String(request.url));
    const refusal = refusalOf(request, url);
    if (refusal) return void response.writeHead(refusal, { "content-type": "text/html" }).end("<h1>Refused</h1>");
    const { "proxy-authorization": _, ...headers } = request.headers;
    const target = { host: "127.0.0.1", port: portOf(url.hostname), path: url.pathname + url.search };
    const upstream = forward({ ...target, method: request.method, headers, agent: false }, (answer) => {
      answer.pipe(response.writeHead(Number(answer.statusCode), answer.headers));
    });
    request.pipe(upstream.on("error", () => response.destroy()));
  });
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  server.on("connect", (request, socket) => {
    const refusal = refusalOf(request, new URL(`https://${request.url}`));
    if (refusal) return void socket.end(`HTTP/1.1 ${refusal} Refused\r\n\r\n`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    inspector.emit("connection", socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });

  const origin = `http://127.0.0.1:${server.address().port}`;
  const urlWith = (password: string) => origin.replace("//", `//ann:${encodeURIComponent(password)}@`);
  const url = urlWith(proxyPassword);
  const env = {
    HTTPS_PROXY: url,
    HTTP_PROXY: url,
    NO_PROXY: "",
    https_proxy: "",
    http_proxy: "",
    no_proxy: "",
    NODE_EXTRA_CA_CERTS: certificate.file,
  };
  return { asked, origin, urlWith, env };
}
