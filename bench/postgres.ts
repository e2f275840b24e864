// One throw-away Postgres server on loopback, with its default settings, so every commit is synced.
import { statfsSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { type Postgres, startPostgres } from "../tests/support/services.ts";

/** TMPFS_MAGIC, from statfs(2). */
const inMemory = 0x01021994;
const requireFromStore = createRequire(new URL("../packages/stores/postgres/package.json", import.meta.url));

/** Started at its first use. It stops when this process exits. */
let starting: Promise<Postgres> | undefined;

async function start(): Promise<Postgres> {
  if (statfsSync(tmpdir()).type === inMemory) {
    throw new Error(`${tmpdir()} is in memory, where a sync costs nothing. Set TMPDIR to a folder on a disk.`);
  }
  return startPostgres();
}

async function execute(url: string, statement: string): Promise<void> {
  const { Client } = requireFromStore("pg");
  const client = new Client(url);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** Gives `work` the URL of an empty database, which is dropped afterwards. */
export async function withDatabase<Value>(work: (url: string) => Promise<Value>): Promise<Value> {
  starting ??= start();
  const { url } = await starting;
  await execute(url, "CREATE DATABASE bench");
  // Or this run would share the disk with the writing of what came before it.
  await execute(url, "CHECKPOINT");
  try {
    return await work(new URL("/bench", url).href);
  } finally {
    await execute(url, "DROP DATABASE bench WITH (FORCE)");
  }
}
