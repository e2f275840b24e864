import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createHost } from "@reins/host";
import { onTestFinished } from "vitest";
import { project } from "../support/cli.ts";

export const calling = (name, input = {}) => ({ calls: [{ name, input }] });

export const action = (name, run, more = {}) => ({
  name,
  description: name,
  realm: "shop",
  kind: "read",
  input: { type: "object" },
  run,
  ...more,
});

/** Exports a run, and gives a way to replay it on a host that has no model, Action, connection or Expert. */
export async function exported(host, runId, options = {}) {
  const file = join(project(), "run.jsonl");
  writeFileSync(file, (await Array.fromAsync(host.export(runId))).join(""));
  const bare = await createHost({ store: "memory:", workspace: project(), ...options });
  onTestFinished(() => bare.close());
  return { file, bare, replay: (replayOptions?) => bare.replay(file, replayOptions) };
}

/** A copy of a definition with one piece of its JSON replaced. */
export function edited(definition, from, to) {
  const text = JSON.stringify(definition);
  if (!text.includes(from)) throw new Error(`The definition has no ${from}.`);
  return JSON.parse(text.replace(from, to));
}
