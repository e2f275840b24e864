// Runs that earlier versions stored. If one stops opening, mend the code: never write a fixture again.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.ts";
import { hasPostgres, needs, startPostgres } from "../support/services.ts";
import { run } from "./installed.ts";
import { notes, runId, storedRunHost } from "./stored-run.ts";

const fixtures = join(import.meta.dirname, "fixtures/runs");

function copy(path) {
  const target = join(project(), "copy");
  cpSync(path, target, { recursive: true });
  return target;
}

// The webhook is in the past. It is allowed only so that the definition passes its check.
const open = (store) => storedRunHost(store, { webhooks: { allow: ["http://127.0.0.1:*/hook"] } });

const formats = {
  SQLite: (set) => open(`sqlite:${copy(join(set, "reins.db"))}`),
  "a file store": (set) => open(`file:${copy(join(set, "files"))}`),
  async "an exported file"(set) {
    const opened = await open("memory:");
    await opened.host.import(join(set, "exported.jsonl"));
    return opened;
  },
  async Postgres(set) {
    const { url, stop } = await startPostgres();
    onTestFinished(stop);
    await run("psql", ["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", join(set, "postgres.sql"), url]);
    return open(url);
  },
};
const usable = Object.keys(formats).filter((format) => format !== "Postgres" || needs("Postgres", hasPostgres));

describe.each(readdirSync(fixtures))("a run that %s suspended", (version) => {
  test.each(usable)("in %s opens, lists its events and resumes, repeating nothing", async (format) => {
    const { host, work } = await formats[format](join(fixtures, version));
    onTestFinished(() => host.close());
    expect(await host.runs()).toMatchObject([{ id: runId, name: "stored-run", status: "suspended" }]);

    const events = await Array.fromAsync(host.events(runId));
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    expect(events.at(-1)).toMatchObject({ type: "run.suspended", reason: "approval" });
    expect(events.find(({ type, stepId }) => type === "step.completed" && stepId === "notes").output).toBe(notes);
    expect(Buffer.from(await host.artifact(runId, "report.txt")).toString()).toBe("kept\n");

    const pending = await host.approvals(runId);
    expect(pending).toMatchObject([{ input: { id: "c" } }]);
    await host.approve(pending[0].id);
    const refunds = ["a", "b", "c"].map((id) => `find ${id}, refund ${id}`);
    expect(await (await host.resume(runId)).result()).toMatchObject({
      status: "completed",
      output: { notes, answer: "Yes.", hook: "received", tool: "find first", child: "<Greet Leeds.>", refunds },
    });
    expect(work.sort()).toEqual(["model: Refund b (3)", "refund b", "refund c"]);
  });
});
