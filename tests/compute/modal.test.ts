import { modalCompute } from "@reins/compute-modal";
import { createHost } from "@reins/host";
import { fakeModal } from "@reins/modal-kit/testing";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { command } from "../support/cli.ts";
import { hasPostgres, needs, type Postgres, startPostgres } from "../support/services.ts";
import { configured, conform, gate, manifestOf } from "./support.ts";

describe.skipIf(!needs("Postgres", hasPostgres))("on the Modal fake", () => {
  let postgres: Postgres;
  const fakes = [];
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(async () => {
    for (const fake of fakes) for (const id of fake.running()) await (await fake.find(id))?.terminate();
    await postgres.stop();
  });

  /** The client has no model and no Actions, and the image learns of the store only from a Secret. */
  async function open(config, options = {}) {
    const images = { agents: configured({ ...config, store: `\${DATABASE_URL}` }) };
    const client = fakeModal({ images, secrets: { database: { DATABASE_URL: postgres.url } } });
    fakes.push(client);
    const settings = { image: "agents", secrets: ["database"], command: [...command, "worker", "--stdio"] };
    const host = await createHost({ store: postgres.url, compute: modalCompute({ client, ...settings, ...options }) });
    return { host, client };
  }

  describe("the contract", () => {
    conform({ streams: true, isolated: true, open: async (config) => (await open(config)).host });
  });

  test("a suspended run holds no Sandbox, and Modal is given no credential", async () => {
    const { host, client } = await open({}, { cpu: 2, timeout: "1h" });
    onTestFinished(() => host.close());
    expect((await (await host.run(manifestOf(gate))).result()).status).toBe("suspended");
    await expect.poll(client.running, { timeout: 30_000 }).toEqual([]);
    expect(client.specs).toMatchObject([{ image: "agents", cpu: 2, timeoutMs: 3_600_000, blockNetwork: false }]);
    expect(JSON.stringify(client.specs)).not.toContain(new URL(postgres.url).password);
  });

  test.each([{ image: "typo" }, { command: ["no-such-program"] }])(
    "%j leaves no run and no Sandbox",
    async (options) => {
      const { host, client } = await open({}, options);
      onTestFinished(() => host.close());
      await expect(host.run(manifestOf(gate), { runId: "none" })).rejects.toMatchObject({ code: "MODAL_FAILED" });
      await expect(host.get("none")).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
      expect(client.running()).toEqual([]);
    },
  );

  test("tools that change files are refused, on a resume too, unless the workspace is shared", async () => {
    const writing = manifestOf(gate, {
      id: "fix",
      type: "tool",
      tool: "edit",
      input: { path: "a", old: "b", new: "c" },
    });
    const { host } = await open({});
    const shared = await open({}, { sharedWorkspace: true });
    onTestFinished(() => Promise.all([host.close(), shared.host.close()]));
    const refusal = /"fix" can change files with edit.*sharedWorkspace/;
    await expect(host.run(writing)).rejects.toThrow(refusal);
    const { status, runId } = await (await shared.host.run(writing)).result();
    expect(status).toBe("suspended");
    await expect(host.resume(runId)).rejects.toThrow(refusal);
  });

  test("a worktree is refused, and is not what the hint advises", async () => {
    const { host, client } = await open({});
    onTestFinished(() => host.close());
    await expect(host.run(manifestOf(gate), { worktree: true })).rejects.toThrow("cannot make worktrees");
    const writing = manifestOf({ id: "fix", type: "tool", tool: "write", input: { path: "a", content: "" } });
    await expect(host.run(writing)).rejects.toMatchObject({ problems: [{ hint: expect.stringMatching(/^Instead/) }] });
    expect(client.specs).toEqual([]);
  });
});
