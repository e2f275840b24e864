import { execFile, execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

/** Whether tests that need `name` can run. Says why they are skipped; in CI, where nothing may skip, throws. */
export function needs(name: string, available: boolean): boolean {
  if (available) return true;
  if (process.env.CI === "true") throw new Error(`These tests need ${name}, which CI must provide.`);
  process.stderr.write(`Skipping the tests that need ${name}: it is not available on this machine.\n`);
  return false;
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const { port } = server.address() as AddressInfo;
  await new Promise((closed) => server.close(closed));
  return port;
}

const debianRoot = "/usr/lib/postgresql";
const debianFolders = existsSync(debianRoot)
  ? readdirSync(debianRoot).map((version) => join(debianRoot, version, "bin"))
  : [];
const postgresFolder = [...debianFolders, ...(process.env.PATH ?? "").split(delimiter)].find((folder) =>
  ["initdb", "pg_ctl", "postgres"].every((program) => existsSync(join(folder, program))),
);

/** For `needs("Postgres", hasPostgres)`. */
export const hasPostgres = postgresFolder !== undefined;

export interface Postgres {
  url: string;
  pid(): number;
  /** Ends the server as a crash would, and starts it again on the same port. */
  restart(): Promise<void>;
  /** Ends the server and deletes its data. */
  stop(): Promise<void>;
}

/** Starts a private cluster in a temporary folder, on a free loopback port. */
export async function startPostgres(): Promise<Postgres> {
  if (!postgresFolder) throw new Error("Postgres is not installed: initdb and pg_ctl were not found.");
  const folder = mkdtempSync(join(tmpdir(), "reins-postgres-"));
  const data = join(folder, "data");
  const password = randomBytes(12).toString("hex");
  writeFileSync(join(folder, "password"), password);

  // Postgres refuses to run as root.
  const idOf = (flag: string): number => Number(execFileSync("id", [flag, "postgres"], { encoding: "utf8" }));
  const user = process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
  if (user) for (const path of [folder, join(folder, "password")]) chownSync(path, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  const run = (program: string, ...args: string[]): Promise<unknown> =>
    promisify(execFile)(join(postgresFolder, program), ["-D", data, ...args], options);

  await run("initdb", "--username=reins", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync");
  const port = await freePort();
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''`;
  const start = (): Promise<unknown> => run("pg_ctl", "start", "--wait", "--log=log", "-o", settings);
  const halt = ["stop", "--wait", "--mode=immediate"];
  const stopNow = (): void => {
    process.off("exit", stopNow);
    if (existsSync(join(data, "postmaster.pid")))
      execFileSync(join(postgresFolder, "pg_ctl"), ["-D", data, ...halt], options);
    rmSync(folder, { recursive: true, force: true });
  };
  process.on("exit", stopNow);
  await start();

  return {
    url: `postgres://reins:${password}@127.0.0.1:${port}/postgres`,
    pid: () => Number.parseInt(readFileSync(join(data, "postmaster.pid"), "utf8"), 10),
    async restart() {
      await run("pg_ctl", ...halt);
      await start();
    },
    stop: async () => stopNow(),
  };
}
