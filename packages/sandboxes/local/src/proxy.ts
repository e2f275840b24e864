// Connects a command to the host's proxy. The command has a network of its own, with nothing in it but loopback. A
// relay listens there, and passes each connection to the proxy's Unix socket.
import { realpathSync } from "node:fs";
import type { SandboxProxy } from "@reins/core";

/** Above the ports that Linux gives to outgoing connections, and none that a command's own server is likely to want. */
const port = 61080;
/** Each sandbox has a fresh `/dev`, so nothing is hidden by these, and no mount point is made on disk. */
const socketPath = "/dev/reins/proxy.sock";
const certificatesPath = "/dev/reins/certificates.pem";

/** curl reads only the lower-case `http_proxy`, and some programs only the upper case. */
const proxyVariables = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];
const certificateVariables = [
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "NODE_EXTRA_CA_CERTS",
  // A `cafile` in an npmrc would outrank the one above.
  "npm_config_cafile",
  "REQUESTS_CA_BUNDLE",
  "PIP_CERT",
  "CARGO_HTTP_CAINFO",
];

/** bubblewrap's options. They must come after the other mounts and variables, which they outrank. */
export function proxyOptions(proxy: SandboxProxy | undefined): string[] {
  if (!proxy) return [];
  const options = ["--ro-bind", proxy.socket, socketPath, "--setenv", "NODE_USE_ENV_PROXY", "1"];
  for (const name of proxyVariables) options.push("--setenv", name, `http://127.0.0.1:${port}`);
  for (const [name, value] of Object.entries(proxy.env)) options.push("--setenv", name, value);
  if (!proxy.certificates) return options;

  options.push("--ro-bind", proxy.certificates, certificatesPath);
  for (const name of certificateVariables) options.push("--setenv", name, certificatesPath);
  return options;
}

const nodeRelay = `
const net = require("node:net");
net.createServer({ allowHalfOpen: true }, (client) => {
  const proxy = net.connect({ path: "${socketPath}", allowHalfOpen: true });
  client.on("error", () => proxy.destroy());
  proxy.on("error", () => client.destroy());
  client.pipe(proxy).pipe(client);
}).listen(${port}, "127.0.0.1", () => console.log("listening on"));`;

/**
 * A command line that starts the relay, waits until it listens, and runs `argv`. The relay ends with the sandbox. It is
 * socat if that is installed, which starts several times faster than Node.
 */
export function withRelay(argv: string[], socat: string | undefined): string[] {
  const relay = socat
    ? `"$1" -d -d -t 60 TCP4-LISTEN:${port},bind=127.0.0.1,fork,nodelay,backlog=1024 UNIX-CONNECT:${socketPath}`
    : `NODE_OPTIONS= NODE_EXTRA_CA_CERTS= "$1" --input-type=commonjs -e '${nodeRelay}'`;
  // The relay is forked twice, so that the command has no child that it did not start. It goes on logging to the
  // closed pipe, so it ignores SIGPIPE. npm installs nothing while its cache is read-only, as the home folder is.
  const script = `
(trap '' PIPE; ${relay} </dev/null 2>&1 &) | (
  while read -r line; do
    case $line in *"listening on"*) exit 0 ;; esac
    said="$said $line"
  done
  echo "The relay to the host's proxy did not start:$said" >&2
  exit 125
) || exit
export npm_config_cache="\${npm_config_cache:-/tmp/npm-cache}"
shift
exec "$@"`;
  return ["/bin/sh", "-c", script, "sh", realpathSync(socat ?? process.execPath), ...argv];
}
