// Makes work/, starts the two servers on loopback, and runs the command that it is given with a fresh token.
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { gitHost, registry } from "./servers.ts";

async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const work = join(import.meta.dirname, "work");
const served = join(import.meta.dirname, "served");
for (const folder of [work, served]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}

const GIT_TOKEN = process.env.GIT_TOKEN ?? randomBytes(16).toString("hex");
const PACKAGE_HOST = await serve(registry(served));
const GIT_HOST = await serve(gitHost(served, GIT_TOKEN));

const git = (...args: string[]): string => execFileSync("git", args, { cwd: work, encoding: "utf8" });
writeFileSync(join(work, "package.json"), '{ "name": "app", "private": true }\n');
writeFileSync(join(work, ".gitignore"), "node_modules\n.npmrc\n");
const npmSettings = [`registry=http://${PACKAGE_HOST}`, "audit=false", "update-notifier=false"];
writeFileSync(join(work, ".npmrc"), npmSettings.join("\n"));
git("init", "-q", "-b", "main");
git("config", "user.name", "Example agent");
git("config", "user.email", "agent@example.com");
git("config", "credential.helper", '!f() { echo username=agent; echo "password=$GIT_TOKEN"; }; f');
git("remote", "add", "origin", `http://${GIT_HOST}/app.git`);

const [program = "", ...args] = process.argv.slice(2);
const env = { ...process.env, GIT_TOKEN, PACKAGE_HOST, GIT_HOST };
const [exitCode] = await once(spawn(program, args, { env, stdio: "inherit" }), "exit");
const pushed = git("--git-dir", join(served, "app.git"), "log", "--all", "--format=%s").trim();
console.error(`The git host has: ${pushed || "no commit"}`);
process.exit(exitCode ?? 1);
