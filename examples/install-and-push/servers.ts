// Stand-ins for a package registry and a git host. npm and git are real, and so is git's own server program.
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";

/** An npm registry with one package, `greet`. Its files are made in `folder`. */
export function registry(folder: string): RequestListener {
  const manifest = { name: "greet", version: "1.0.0" };
  mkdirSync(join(folder, "package"), { recursive: true });
  writeFileSync(join(folder, "package/package.json"), JSON.stringify(manifest));
  writeFileSync(join(folder, "package/index.js"), 'module.exports = (name) => "Hello, " + name;\n');
  const tarball = execFileSync("tar", ["-czf", "-", "package"], { cwd: folder });

  return (request, response) => {
    if (request.url === "/greet.tgz") return void response.end(tarball);
    if (request.url !== "/greet") return void response.writeHead(404).end();
    const scheme = "encrypted" in request.socket ? "https" : "http";
    const version = { ...manifest, dist: { tarball: `${scheme}://${request.headers.host}/greet.tgz` } };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ name: "greet", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } }));
  };
}

/** A git host with one empty repository, `app.git` in `folder`. It wants the token as the password. */
export function gitHost(folder: string, token: string): RequestListener {
  execFileSync("git", ["init", "-q", "--bare", "-b", "main", join(folder, "app.git")]);

  return async (request, response) => {
    const credentials = Buffer.from(request.headers.authorization?.replace("Basic ", "") ?? "", "base64").toString();
    if (!credentials.endsWith(`:${token}`)) {
      return void response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    }

    const [path, query = ""] = String(request.url).split("?");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "agent",
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: request.headers["content-type"],
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "inherit"] });
    // For a request with no body, the program may have ended before its input is closed.
    request.pipe(backend.stdin).on("error", () => {});
    const reply = await buffer(backend.stdout);
    const endOfHeaders = reply.indexOf("\r\n\r\n");
    const contentType = /^Content-Type: (.*)/im.exec(reply.toString("utf8", 0, endOfHeaders))?.[1] ?? "text/plain";
    response.writeHead(200, { "content-type": contentType }).end(reply.subarray(endOfHeaders + 4));
  };
}
