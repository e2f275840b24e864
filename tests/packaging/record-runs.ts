/**
 * Stores one suspended run in each format, as a new set of fixtures. It needs Postgres, with pg_dump.
 * Usage: node --conditions=@reins/source tests/packaging/record-runs.ts NAME
 */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { fileStore } from "@reins/store-file";
import { postgresStore } from "@reins/store-postgres";
import { sqliteStore } from "@reins/store-sqlite";
import { startPostgres } from "../support/services.ts";
import { manifestOf, runId, storedRunHost } from "./stored-run.ts";

const folder = join(
  import.meta.dirname,
  "fixtures/runs",
  process.argv[2] ?? assert.fail("Name the set by its version."),
);
// This fails if the set exists: a stored run that was written again would guard nothing.
mkdirSync(folder);

const receiver = createServer((_request, response) => response.end("received"));
await new Promise((listening) => receiver.listen(0, "127.0.0.1", listening));
const webhook = `http://127.0.0.1:${receiver.address().port}/hook`;

const place = JSON.stringify({ workspace: "/project", home: "/home/ada" });
const moved = (commit) => ({
  ...commit,
  records: commit.records.map((record) => record.replace(/\{"workspace":"[^"]*","home":"[^"]*"\}/, place)),
});

/** A lease names the machine, and an attempt its folders. Neither belongs in a fixture. */
const anonymous = (store) => ({
  ...store,
  create: (run, claim, first) => store.create(run, { ...claim, holder: "recorder" }, moved(first)),
  append: (lease, commit) => store.append(lease, moved(commit)),
  acquire: (id, claim, replacing) => store.acquire(id, { ...claim, holder: "recorder" }, replacing),
});

async function record(store) {
  const { host } = await storedRunHost(anonymous(store), { webhooks: { allow: [webhook] } });
  const first = await (await host.run(manifestOf(webhook), { runId, variables: { place: "Leeds" } })).result();
  await host.approve(first.approvals[0].id, { by: "ada", note: "Yes." });
  const second = await (await host.resume(runId)).result();
  assert.equal(second.approvals?.length, 2, JSON.stringify(second));
  // One answer is left in the inbox, and the other approval stays pending.
  await host.approve(second.approvals.find(({ input }) => input.id === "b").id, { by: "ada" });
  const exported = (await Array.fromAsync(host.export(runId))).join("");
  for (const path of [process.cwd(), homedir(), tmpdir()])
    assert.ok(!exported.includes(`"${path}`), `It names ${path}.`);
  await host.close();
  await store.close();
  return exported;
}

await record(fileStore(join(folder, "files")));
writeFileSync(join(folder, "exported.jsonl"), await record(sqliteStore(join(folder, "reins.db"))));

const postgres = await startPostgres();
await record(postgresStore(postgres.url));
const dump = execFileSync("pg_dump", ["--no-owner", "--no-privileges", "--inserts", postgres.url], {
  encoding: "utf8",
});
// Without comments and psql's own commands, it is plain SQL that names no server.
writeFileSync(
  join(folder, "postgres.sql"),
  dump.replace(/^(--|\\(un)?restrict ).*\n/gm, "").replace(/\n{3,}/g, "\n\n"),
);
await postgres.stop();
receiver.close().closeAllConnections();
