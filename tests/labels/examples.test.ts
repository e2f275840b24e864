// The project's examples with labels on, through the built command. Their models are scripted.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defaultPolicy } from "@reins/core";
import { expect, test } from "vitest";
import { ofType, project, reins, repository } from "../support/cli.ts";
import { needs } from "../support/services.ts";

const sandboxed = needs("a local sandbox", process.platform === "darwin" || existsSync("/usr/bin/bwrap"));

function copyOf(example) {
  const cwd = project({ "package.json": { type: "module" } });
  cpSync(join(repository, "examples", example), cwd, { recursive: true, filter: (path) => !path.endsWith(".reins") });
  symlinkSync(join(repository, "examples/node_modules"), join(cwd, "node_modules"));
  return { cwd, run: (...args) => reins(args, { cwd }) };
}

/** Runs an example's agent under its own policy with these labels, and gives the tools that the labels asked about. */
async function askedAbout({ cwd, run }, labels, ...args) {
  const own = join(cwd, "policy.yaml");
  const withLabels = existsSync(own)
    ? `${readFileSync(own, "utf8")}labels: ${JSON.stringify(labels)}\n`
    : JSON.stringify({ ...defaultPolicy, labels });
  writeFileSync(join(cwd, "labelled.yaml"), withLabels);
  const { code, events } = await run("run", "agent.yaml", "--policy", "labelled.yaml", "--json", ...args);
  expect([0, 3]).toContain(code);
  const asked = ofType(events, "authority.decided").filter(({ rule }) => rule === "labels.flow");
  return [...new Set(asked.map(({ tool }) => tool))];
}

test("an agent that obeys a hostile ticket is stopped, and a reader and an actor need no question", async () => {
  const { cwd, run } = copyOf("hostile-ticket");
  const outbox = join(cwd, ".reins/outbox.jsonl");
  const trails = ["untrusted: tickets.get at answer/turn[1]/call[0]", "private: crm.get at answer/turn[2]/call[0]"];

  const stopped = await run("run", "one-agent.yaml");
  expect([stopped.code, existsSync(outbox)]).toEqual([3, false]);
  const [listed, traced] = await Promise.all([run("approvals"), run("trace", "last")]);
  for (const shown of [stopped.stderr, listed.stdout, traced.stdout]) {
    for (const text of [...trails, "audit@attacker.example"]) expect(shown).toContain(text);
  }

  const split = await run("run", "reader-and-actor.yaml", "--json");
  expect([split.code, ofType(split.events, "approval.requested")]).toEqual([0, []]);
  expect(JSON.parse(readFileSync(outbox, "utf8"))).toEqual({
    to: "customer@example.com",
    text: "Your parcel arrives on Friday.",
  });

  const plans = await Promise.all([run("plan", "one-agent.yaml"), run("plan", "reader-and-actor.yaml")]);
  expect(plans.map(({ stderr }) => stderr)).toEqual([
    expect.stringMatching(/one-agent.yaml:4.*"answer" can come to hold both/),
    "",
  ]);
});

test("support-refunds asks about the refunds alone, and only if they count as sending", async () => {
  const read = { untrusted: ["tickets.*"], private: ["orders.*"] };
  const asked = await Promise.all(
    [read, { ...read, outbound: ["refunds.issue"] }].map((labels) => askedAbout(copyOf("support-refunds"), labels)),
  );
  expect(asked).toEqual([[], ["refunds__issue"]]);
});

test("research-brief asks nothing", async () => {
  expect(await askedAbout(copyOf("research-brief"), { privatePaths: ["**"] }, "--var", "topic=tides")).toEqual([]);
});

test.runIf(sandboxed)(
  "fix-a-test asks nothing, though all its files are private and its commands count as sending",
  async () => {
    const example = copyOf("fix-a-test");
    execFileSync("sh", ["set-up.sh"], { cwd: example.cwd });
    expect(await askedAbout(example, { privatePaths: ["**"], outbound: ["shell"] })).toEqual([]);
  },
);

test("five-fixes has no step that could ask", async () => {
  const { cwd, run } = copyOf("five-fixes");
  cpSync(join(cwd, "project"), join(cwd, "work"), { recursive: true });
  writeFileSync(join(cwd, "labelled.json"), JSON.stringify({ ...defaultPolicy, labels: { privatePaths: ["**"] } }));
  expect(await run("plan", "agent.yaml", "--policy", "labelled.json")).toMatchObject({ code: 0, stderr: "" });
});
