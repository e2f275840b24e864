import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../../../../tests/support/cli.ts";
import { workflowBundle } from "../src/bundle.ts";

test("the workflow is bundled once, with no warning, and then read from where it was kept", async () => {
  const warnings = [];
  const note = ({ message }) => warnings.push(message);
  process.on("warning", note);
  onTestFinished(() => void process.off("warning", note));
  const folder = join(project(), "cache");
  expect(await workflowBundle(project(), folder)).toContain("reinsAttempt");
  expect(warnings).toEqual([]);
  expect(process.noDeprecation).toBeFalsy();

  const files = readdirSync(folder);
  expect(files).toHaveLength(1);
  writeFileSync(join(folder, files[0]), "kept");
  expect(await workflowBundle(project(), folder)).toBe("kept");
});

test("it is bundled even if it cannot be kept", async () => {
  const cwd = project({ file: "" });
  expect(await workflowBundle(cwd, join(cwd, "file/cache"))).toContain("reinsAttempt");
});
