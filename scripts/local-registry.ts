import { execFile } from "node:child_process";
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import { promisify } from "node:util";
import type { Tarball } from "./pack.ts";

/**
 * Runs `npm install` in a folder as if the tarballs were published: the `@reins` scope is served from loopback, so npm
 * picks dependencies as it will for users. Everything else comes from the usual registry.
 */
export async function installPacked(tarballs: Tarball[], folder: string, names: string[]): Promise<void> {
  const server = createServer((request, response) => {
    const wanted = decodeURIComponent(request.url ?? "").slice(1);
    const found = tarballs.find(({ file, manifest }) => wanted === manifest.name || wanted === basename(file));
    response.setHeader("cache-control", "no-store");
    if (!found) {
      response.writeHead(404).end();
      return;
    }
    const { file, manifest, integrity } = found;
    if (wanted !== manifest.name) {
      createReadStream(file).pipe(response);
      return;
    }
    const dist = { integrity, tarball: `http://${request.headers.host}/${basename(file)}` };
    const { name, version } = manifest;
    response.setHeader("content-type", "application/json");
    response.end(
      JSON.stringify({ name, "dist-tags": { latest: version }, versions: { [version]: { ...manifest, dist } } }),
    );
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const scope = `--@reins:registry=http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  // A lock file would remember this port.
  const flags = ["--prefix", folder, "--no-package-lock", "--no-audit", "--no-fund", "--prefer-offline", scope];
  try {
    await promisify(execFile)("npm", ["install", ...flags, ...names], { cwd: folder });
  } finally {
    server.close().closeAllConnections();
  }
}
