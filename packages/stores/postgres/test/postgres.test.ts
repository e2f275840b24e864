import { storeSuite } from "@reins/testkit";
import { Client } from "pg";
import { afterAll, beforeAll, describe, test } from "vitest";
import { hasPostgres, needs, startPostgres } from "../../../../tests/support/services.ts";
import { postgresStore } from "../src/index.ts";

describe.runIf(needs("Postgres", hasPostgres))("on a real server", () => {
  let server;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server?.stop());

  async function sql(url, text) {
    const client = new Client(url);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }

  /** The URL of a store in a schema of its own. */
  async function urlOf(name) {
    await sql(server.url, `CREATE SCHEMA IF NOT EXISTS ${name}`);
    return `${server.url}?options=-csearch_path%3D${name}`;
  }

  const subject = { open: async (name) => postgresStore(await urlOf(name)), shared: true, watches: true };
  for (const { name, run } of storeSuite(subject)) test(name, run);
});
