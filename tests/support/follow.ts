// Types a page's commands as its reader would, and compares what they print.
import { expect } from "vitest";
import { command, reins } from "./cli.ts";
import { shownCommands } from "./docs.ts";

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
export async function follow(page, cwd, env) {
  const exitCodes = [];
  let approvalId = "";
  for (const shown of shownCommands(page)) {
    const script = setUp + shown.command.replace("<id>", approvalId);
    const { code, stdout } = await reins(["-c", script], { command: ["bash"], cwd, env });
    approvalId = /reins approve (\S+)/.exec(stdout)?.[1] ?? approvalId;

    const expected = shown.output.replaceAll("<id>", approvalId).split("\n");
    const printed = stdout.split("\n").map((line, at) => (fits(line, expected[at] ?? "") ? expected[at] : line));
    expect(printed.join("\n"), shown.command).toBe(expected.join("\n"));
    exitCodes.push(code);
  }
  return exitCodes;
}
