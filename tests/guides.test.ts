// Follows each guide as its reader would: saves its files, types its commands, and compares what they print.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { project, repository } from "./support/cli.ts";
import { filesOf, projectFrom } from "./support/docs.ts";
import { follow } from "./support/follow.ts";

const guides = [
  { name: "embedding.md", installsPackages: true, exitCodes: [0, 0] },
  { name: "first-agent.md", installsPackages: false, exitCodes: [0, 0, 0, 2] },
  { name: "network-and-labels.md", installsPackages: false, exitCodes: [0, 0, 0, 2, 3, 0, 0] },
  { name: "product-chat.md", installsPackages: true, exitCodes: [0] },
  { name: "tools-and-approvals.md", installsPackages: false, exitCodes: [3, 0, 0, 0, 0, 0] },
];

test.each(guides)("the guide $name prints what it shows", async ({ name, installsPackages, exitCodes }) => {
  const page = `docs/guides/${name}`;
  const cwd = installsPackages ? projectFrom(page) : project(filesOf(page));
  expect(await follow(page, cwd)).toEqual(exitCodes);
});

test("the coder's page prints what it shows", async () => {
  vi.stubEnv("XDG_STATE_HOME", project());
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await follow("docs/coder.md", project(filesOf("docs/coder.md")))).toEqual([0, 3, 3, 0]);
});

test("every guide is followed", () => {
  // These have tests of their own in tests/workspace.
  const followed = ["ci.md", "five-fixes.md", ...guides.map(({ name }) => name)];
  expect(readdirSync(join(repository, "docs/guides")).sort()).toEqual(followed.sort());
});
