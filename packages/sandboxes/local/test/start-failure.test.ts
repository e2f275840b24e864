// Only the text is checked here: no AppArmor has loaded the profile.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { failedToStart } from "../src/start-failure.ts";
import { stage } from "./support.ts";

function hintFor(complaint, setting, program = "/usr/bin/bwrap") {
  const { at } = stage(setting === undefined ? {} : { setting });
  return failedToStart(complaint, program, at("setting")).hint;
}

const uidMap = "bwrap: setting up uid map: Permission denied";

test.each([
  uidMap,
  "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted",
  "bwrap: Creating new namespace failed: Permission denied",
])("under AppArmor's restriction, %j gets the steps that the docs give", (complaint) => {
  const page = readFileSync(join(import.meta.dirname, "../../../../docs/sandboxes.md"), "utf8");
  const steps = hintFor(complaint, "1\n").match(/(?<=`)[^`]*sudo[^`]*(?=`)/g);
  expect(steps).toHaveLength(2);
  expect(page).toContain(steps.join("\n"));
});

test("AppArmor is not blamed where it restricts nothing, or for another failure", () => {
  expect(hintFor(uidMap, "0\n")).not.toContain("AppArmor");
  expect(hintFor(uidMap, undefined)).not.toContain("AppArmor");
  expect(hintFor("bwrap: Can't find source path /gone", "1\n")).not.toContain("AppArmor");
});

test("the profile names the bwrap that was found, quoted for the shell", () => {
  const [echo] = /echo .*(?= \| sudo)/.exec(hintFor(uidMap, "1\n", "/opt/jo's tools/bwrap"));
  expect(execFileSync("sh", ["-c", echo], { encoding: "utf8" })).toContain(`profile bwrap "/opt/jo's tools/bwrap" `);
});
