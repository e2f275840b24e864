import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { defineAgent } from "@reins/host";
import { sqliteStore } from "@reins/store-sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { loginStore } from "../../packages/host/src/logins/files.ts";
import { project, reins, repository, start } from "../support/cli.ts";
import { fullAuto, manifest, testHost } from "../support/host.ts";
import { hasS3, s3Keys, startS3 } from "../support/s3.ts";
import { hasPostgres, needs, startPostgres } from "../support/services.ts";
import { startInboxServer } from "./inbox-server.ts";

// Each tenant's name is also in all of its text, so one search of the disk finds either.
const [gone, kept] = ["TENANT_GONE", "TENANT_KEPT"];

/** The files that hold a text, in their name or their bytes. */
function filesWith(text, ...folders) {
  const entries = folders.flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }));
  return entries
    .map((entry) => [join(entry.parentPath, entry.name), entry.isFile()])
    .filter(([path, isFile]) => path.includes(text) || (isFile && readFileSync(path).includes(text)))
    .map(([path]) => path);
}

function privateFolders(files) {
  const [folder, state] = [project(files), project()];
  vi.stubEnv("XDG_STATE_HOME", state);
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(folder);
  onTestFinished(() => {
    cwd.mockRestore();
    vi.unstubAllEnvs();
  });
  return [folder, state];
}

const script = ({ prompt, messages }) =>
  messages.at(-1).role === "user" ? { calls: [{ name: "report", input: { text: prompt } }] } : prompt;
// Its result is long enough to become a blob and an artifact.
const agent = defineAgent({
  instruction: "Help.",
  tools: { report: { kind: "write", run: ({ text }) => `${text} `.repeat(4000) } },
});
const quotas = ["tenant", "principal", "host"].map((per) => ({ per, period: "1d", maxTotalTokens: 1e9 }));
const waiting = (text) => manifest([{ id: "sign", type: "approval", prompt: text }]);

/** Leaves a conversation of two runs, a grant, a sign-in, counters, and a waiting run with a signal in its inbox. */
async function populate(host, tenant) {
  const view = host.forTenant(tenant);
  await loginStore(process.cwd(), "mail", { id: "local", tenant }).write(tenant);
  const ask = async () => ({ approved: true, always: true, by: tenant });
  await view.generate(agent, tenant, { ask, runId: `${tenant}-1` });
  await view.generate(agent, tenant, { continue: "last" });
  const { runId } = await (await view.run(waiting(tenant))).result();
  await view.signal(runId, "note", tenant).catch(() => view.send(runId, tenant));
}

async function stateOf(view) {
  const runs = await view.runs();
  const exports = await Promise.all(runs.map(({ id }) => Array.fromAsync(view.export(id))));
  return { runs, exports, grants: await view.grants(), quotas: await view.quotas() };
}

async function eraseOneOfTwo(store, artifacts) {
  const { host } = await testHost(script, { store, artifacts, quotas });
  for (const tenant of [gone, kept]) await populate(host, tenant);
  const before = await stateOf(host.forTenant(kept));
  return async () => {
    const erased = await host.forTenant(gone).erase();
    expect(erased).toEqual({ runs: Array(3).fill(expect.any(String)), grants: 1, values: 2, warnings: [] });
    expect(JSON.stringify(await stateOf(host))).not.toContain(gone);
    expect(await stateOf(host.forTenant(kept))).toEqual(before);
    expect(await host.forTenant(gone).erase()).toEqual({ runs: [], grants: 0, values: 0, warnings: [] });
  };
}

test.each(["sqlite:.reins/runs.db", "file:.reins/runs", "memory:"])(
  "no byte of a tenant is left in %s",
  async (store) => {
    const folders = privateFolders();
    const erase = await eraseOneOfTwo(store);
    expect(filesWith(gone, ...folders)).not.toEqual([]);
    await erase();
    expect(filesWith(gone, ...folders)).toEqual([]);
  },
);

test.runIf(needs("Postgres", hasPostgres))("nor in the files of Postgres's tables", async () => {
  privateFolders();
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const { Client } = createRequire(join(repository, "packages/stores/postgres/package.json"))("pg");
  async function tablesWith(text) {
    const client = new Client(postgres.url);
    await client.connect();
    await client.query("CHECKPOINT");
    const { rows } = await client.query("SHOW data_directory");
    await client.end();
    return filesWith(text, join(rows[0].data_directory, "base"));
  }

  const erase = await eraseOneOfTwo(postgres.url);
  expect(await tablesWith(gone)).not.toEqual([]);
  await erase();
  expect(await tablesWith(gone)).toEqual([]);
});

test.runIf(needs("rclone", hasS3))("nor in a bucket", async () => {
  privateFolders();
  for (const [name, value] of Object.entries({ ...s3Keys, AWS_SESSION_TOKEN: undefined })) vi.stubEnv(name, value);
  const s3 = await startS3();
  onTestFinished(s3.stop);
  const objectsWith = (text) => s3.objects("erased").filter((file) => readFileSync(file).includes(text));

  const erase = await eraseOneOfTwo("memory:", {
    type: "s3",
    endpoint: s3.endpoint,
    bucket: s3.bucket,
    prefix: "erased",
  });
  expect(objectsWith(gone)).not.toEqual([]);
  await erase();
  expect(objectsWith(gone)).toEqual([]);
});

test("worktrees and snapshots go too, and an erasure that was cut short is finished by the next", async () => {
  const [folder, state] = privateFolders({ "README.md": "Hello." });
  const git = (...args) => execFileSync("git", args, { cwd: folder, encoding: "utf8" });
  git("init", "-q");
  git("add", "README.md");
  git("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false", "commit", "-qm", "Start");
  // Git compresses what it stores, so it is asked for the text.
  function snapshotText() {
    const objects = readdirSync(join(folder, ".reins/snapshots"), { recursive: true }).find((name) =>
      /(^|\/)objects$/.test(name),
    );
    const env = { ...process.env, GIT_OBJECT_DIRECTORY: join(folder, ".reins/snapshots", objects) };
    return execFileSync("git", ["cat-file", "--batch-all-objects", "--batch"], { cwd: folder, env, encoding: "utf8" });
  }

  const inner = sqliteStore(join(folder, ".reins/runs.db"));
  onTestFinished(() => inner.close());
  const store = { ...inner, listValues: vi.fn(inner.listValues) };
  const { host } = await testHost([], { store, policy: fullAuto, snapshots: true });
  for (const tenant of [gone, kept]) {
    const write = manifest([{ id: "a", type: "tool", tool: "write", input: { path: "note.txt", content: tenant } }]);
    const run = await host.forTenant(tenant).run(write, { worktree: true, runId: tenant });
    expect(await run.result()).toMatchObject({ status: "completed" });
  }
  expect(snapshotText()).toContain(gone);

  store.listValues.mockRejectedValueOnce(new Error("Cut short."));
  await expect(host.forTenant(gone).erase()).rejects.toThrow("Cut short.");
  expect(filesWith(gone, state)).not.toEqual([]);
  expect(await host.forTenant(gone).erase()).toMatchObject({ runs: [], warnings: [] });
  expect(filesWith(gone, folder, state)).toEqual([]);
  expect(snapshotText()).not.toContain(gone);

  await host.apply(kept);
  expect(readFileSync(join(folder, "note.txt"), "utf8")).toBe(kept);
});

test("the command stops a run that another process is working on", async () => {
  const cwd = project({
    "reins.config.ts": `import { writeFileSync } from "node:fs";
      import { setTimeout } from "node:timers/promises";
      const run = (_input, { signal }) => (writeFileSync("started", ""), setTimeout(600_000, null, { signal }));
      export default { actions: [{ name: "slow", kind: "read", run }] };`,
  });
  const program = `const host = await (await import(process.argv[1])).openHost();
    const steps = [{ id: "a", type: "tool", tool: "slow" }];
    const run = await host.forTenant("${gone}").run({ schemaVersion: "1.0", steps });
    console.log((await run.result()).status);
    await host.close();`;
  const command = [process.execPath, "--input-type=module", "--eval", program];
  const other = start([join(repository, "dist/host.js")], { cwd, command });
  await vi.waitUntil(() => existsSync(join(cwd, "started")), { timeout: 25_000 });

  expect(await reins(["erase", gone], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--confirm"),
  });
  expect(await reins(["erase", gone, "--confirm"], { cwd })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("1 run"),
  });
  await other.waitFor(({ stdout }) => stdout === "cancelled\n");
  expect(filesWith(gone, cwd)).toEqual([]);
});

test("each principal has an MCP session of its own credentials, and a tenant's end with it", async () => {
  const { url } = await startInboxServer();
  const credentials = vi.fn(async ({ principal }) => `token-${principal.id}-${principal.tenant}`);
  const connections = { mail: { url, auth: { type: "oauth", profile: "mail" } } };
  privateFolders();
  const { host, run } = await testHost([], { policy: fullAuto, connections, credentials });
  const read = manifest([{ id: "a", type: "tool", tool: "mail__inbox" }]);
  const principals = [
    { id: "ada", tenant: gone },
    { id: "bo", tenant: gone },
    { id: "ada", tenant: kept },
  ];
  const signedIn = () => credentials.mock.calls.map(([{ principal }]) => principal);

  for (const principal of [...principals, ...principals]) await run(read, { principal });
  expect(signedIn()).toEqual(principals);
  await host.forTenant(gone).erase();
  for (const principal of principals) await run(read, { principal });
  expect(signedIn().slice(3)).toEqual(principals.slice(0, 2));
});

test("the host itself erases nothing", async () => {
  const { host } = await testHost();
  await expect(host.erase()).rejects.toThrow("erase needs a tenant");
});
