import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pdfOf, textPage } from "../../packages/tools/test/pdf-file.ts";
import { setUp } from "../cli/fixtures.ts";
import { project } from "../support/cli.ts";
import { fullAuto, manifest, ofType, policyWith, prompt, testHost } from "../support/host.ts";

const agent = manifest([prompt("work", "go", { tools: ["read", "edit"] })]);
const editing = (...texts) => ({
  calls: [{ name: "edit", input: { path: "a", edits: texts.map((text, at) => ({ old: String(at), new: text })) } }],
});

test("an application's authorize sees each of a list of edits, and one refusal stops them all", async () => {
  const workspace = project({ a: "0 1\n" });
  const authorize = ({ input }) => (input.new?.includes("eval") ? "deny" : "allow");
  const script = [editing("x", "eval()"), editing("x", "y"), "done"];
  const { run, model } = await testHost(script, { workspace, policy: fullAuto, authorize });
  await run(agent);
  expect(model.requests[1].results.at(-1).error.code).toBe("DENIED");
  expect(model.requests[2].results.at(-1).output).toBe("Edited a: 2 replacements.");
  expect(readFileSync(join(workspace, "a"), "utf8")).toBe("x y\n");
});

test("an approval of a list of edits holds only for the file as it was shown", async () => {
  const workspace = project({ a: "0 1\n" });
  const policy = policyWith({ approval: "manual" });
  const { host, run, resume } = await testHost([editing("x", "y"), "done"], { workspace, policy });
  const { runId, events } = await run(agent);
  const asked = (some) => ofType(some, "approval.requested").at(-1).approval;
  expect(asked(events).preview).toContain("-0 1\n+x y\n");

  writeFileSync(join(workspace, "a"), "0 mine 1\n");
  await host.approve(asked(events).id);
  const again = asked((await resume(runId)).events);
  expect(again.preview).toContain("-0 mine 1\n+x mine y\n");
  await host.approve(again.id);
  expect((await resume(runId)).status).toBe("completed");
  expect(readFileSync(join(workspace, "a"), "utf8")).toBe("x mine y\n");
});

test("the command reads a PDF with nothing else installed", async () => {
  const script = [{ calls: [{ name: "read", input: { path: "a.pdf" } }] }, "done"];
  const { cwd, run, server } = await setUp({ "agent.yaml": agent }, script);
  writeFileSync(join(cwd, "a.pdf"), pdfOf([textPage("Total: 42")]));
  expect((await run("run", "agent.yaml")).code).toBe(0);
  expect(server.requests.at(-1).results.at(-1).output).toBe("1|[Page 1 of 1]\n2|Total: 42");
});
