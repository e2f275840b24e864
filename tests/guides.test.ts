// Follows each guide as its reader would: saves its files, types its commands, and compares what they print.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { command, project, reins, repository } from "./support/cli.ts";
import { filesOf, projectFrom, shownCommands } from "./support/docs.ts";

const quoted = (words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");

// These stand for a guide's set-up, which builds and installs Reins and would take minutes.
const setUp = `
  reins() { ${quoted(command)} "$@"; }
  node() { ${quoted([process.execPath, "--conditions=@reins/source"])} "$@"; }
  exec 2>&1
`;

/** Whether a printed line is the one on the page, where `…` stands for any text. */
function fits(printed, shown) {
  return new RegExp(`^${shown.split("…").map(RegExp.escape).join(".+")}$`).test(printed);
}

/** Runs the page's commands in order, and gives their exit codes. */
async function follow(page, cwd) {
  const exitCodes = [];
  let approvalId = "";
  for (const shown of shownCommands(page)) {
    const script = setUp + shown.command.replace("<id>", approvalId);
    const { code, stdout } = await reins(["-c", script], { command: ["bash"], cwd });
    approvalId = /reins approve (\S+)/.exec(stdout)?.[1] ?? approvalId;

    const expected = shown.output.replaceAll("<id>", approvalId).split("\n");
    const printed = stdout.split("\n").map((line, at) => (fits(line, expected[at] ?? "") ? expected[at] : line));
    expect(printed.join("\n"), shown.command).toBe(expected.join("\n"));
    exitCodes.push(code);
  }
  return exitCodes;
}

const guides = [
  { name: "embedding.md", installsPackages: true, exitCodes: [0, 0] },
  { name: "first-agent.md", installsPackages: false, exitCodes: [0, 0, 0, 2] },
  { name: "tools-and-approvals.md", installsPackages: false, exitCodes: [3, 0, 0, 0, 0, 0] },
];

test.each(guides)("the guide $name prints what it shows", async ({ name, installsPackages, exitCodes }) => {
  const page = `docs/guides/${name}`;
  const cwd = installsPackages ? projectFrom(page) : project(filesOf(page));
  expect(await follow(page, cwd)).toEqual(exitCodes);
});

test("every guide is followed", () => {
  expect(readdirSync(join(repository, "docs/guides")).sort()).toEqual(guides.map(({ name }) => name));
});
