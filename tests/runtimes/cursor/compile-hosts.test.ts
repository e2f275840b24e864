// `network.allow` as Cursor's `sandbox.json`.
import { execFile, spawnSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { defaultPolicy } from "@reins/core";
import cursor from "@reins/runtime-cursor";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { matchesHost } from "../../../packages/authority/src/host-names.ts";
import { project } from "../../support/cli.ts";
import { echo, policyWith, testHost } from "../../support/host.ts";
import { needs } from "../../support/services.ts";
import { shellArguments } from "./agent-loop.ts";
import { hasNamespaces } from "./namespace.ts";
import { startStandIn } from "./stand-in.ts";
import { answer, namespace, sdkFolder } from "./support.ts";

const file = ".cursor/sandbox.json";
const online = policyWith({ approval: "full-auto", network_access: true });

async function compile(out: string, allow?: string[], policy = online) {
  const { host } = await testHost(echo, { policy, network: allow && { allow } });
  const { fields, files } = await host.compilePolicy("cursor", { out });
  return { ...fields.find(({ field }) => field === "network.allow"), changed: files.filter(({ changed }) => changed) };
}

const jsonIn = (folder: string, path = file) => JSON.parse(readFileSync(join(folder, path), "utf8"));

test("hosts are written in one spelling, and what Cursor would widen or refuse is left out by name", async () => {
  const out = project();

  const { fidelity, note } = await compile(out, ["A.Test.", "*.BÜCHER.test", "c.test:443", "*", "0:0::1", "a.test"]);

  expect(jsonIn(out).networkPolicy).toEqual({
    default: "deny",
    allow: ["a.test", "*.xn--bcher-kva.test"],
    deny: ["xn--bcher-kva.test"],
  });
  expect(fidelity).toBe("not expressible");
  expect(note).toContain('"sandbox.json Only"');
  expect(note).toContain("left out: c.test:443, *, [::1].");
  expect(jsonIn(out, ".cursor/cli.json").permissions.deny).toEqual(expect.arrayContaining(["Shell(*)", "WebFetch(*)"]));
});

test("the user's own entries stay and are reported, and the policy's go when the list does", async () => {
  const own = { type: "insecure_none", networkPolicy: { allow: ["own.test"], deny: ["bad.test"] } };
  const out = project({ [file]: own });

  expect((await compile(out, ["*.a.test"])).note).toMatch(/own networkPolicy.allow stays.*"insecure_none" stays/);
  expect((await compile(out, ["*.a.test"])).changed).toEqual([]);
  await compile(out);

  expect(jsonIn(out)).toEqual(own);
  expect(jsonIn(out, ".cursor/cli.json").permissions.deny).not.toContain("Shell(*)");
});

test("a wildcard's domain is not denied where the user allows it", async () => {
  const out = project({ [file]: { networkPolicy: { allow: ["a.test", "*.b.test"] } } });

  await compile(out, ["*.a.test", "*.x.b.test", "*.c.test"]);

  expect(jsonIn(out).networkPolicy.deny).toEqual(["c.test"]);
});

test("the user's default is replaced aloud, and turning the network off keeps the denial", async () => {
  const out = project({ [file]: { networkPolicy: { default: "allow" } } });

  expect((await compile(out, ["a.test"])).note).toContain('default "allow" becomes "deny"');
  await compile(out, undefined, policyWith({ network_access: false }));

  expect(jsonIn(out).networkPolicy).toEqual({ default: "deny", allow: [], deny: [] });
});

test("no list makes no file, and a policy without shell opens no host", async () => {
  const out = project();

  await compile(out);
  expect(existsSync(join(out, file))).toBe(false);

  await compile(out, ["a.test"], policyWith({ network_access: true, tools: ["read", "web_fetch"] }));
  expect(jsonIn(out).networkPolicy).toEqual({ default: "deny", allow: [], deny: [] });
});

test.each(["utf8", "utf16le"] as const)(
  "a file saved again as %s with a byte order mark is mended",
  async (encoding) => {
    const out = project();
    await compile(out, ["a.test"]);
    const text = readFileSync(join(out, file), "utf8");
    writeFileSync(join(out, file), `\ufeff${text}`, encoding);

    expect((await compile(out, ["a.test"])).changed).toEqual([{ path: file, changed: true }]);
    expect(readFileSync(join(out, file), "utf8")).toBe(text);
  },
);

test("by Cursor's rules, the file allows just the names that the list allows on every port", async () => {
  const name = fc.array(fc.constantFrom("a", "b"), { minLength: 1, maxLength: 3 }).map((labels) => labels.join("."));
  const entry = fc
    .tuple(fc.constantFrom("", "*."), name, fc.constantFrom("", "", ":443"))
    .map((parts) => parts.join(""));
  const cursorMatches = (pattern: string, host: string) =>
    pattern.startsWith("*.") ? `.${host}`.endsWith(pattern.slice(1)) : pattern === host;

  await fc.assert(
    fc.asyncProperty(fc.array(entry, { maxLength: 6 }), name, async (list, hostname) => {
      const { files } = await cursor({}).compilePolicy(defaultPolicy, async () => undefined, list);
      const { allow, deny } = JSON.parse(files[file]).networkPolicy;
      const isIn = (patterns: string[]) => patterns.some((pattern) => cursorMatches(pattern, hostname));

      expect(isIn(allow) && !isIn(deny)).toBe(list.some((pattern) => matchesHost(pattern, { hostname, port: 80 })));
    }),
    { seed: 1, numRuns: 200 },
  );
});

// The SDK does not start its sandbox without `rg`.
const canSandbox = hasNamespaces && needs("ripgrep", spawnSync("rg", ["--version"]).status === 0);

test.runIf(canSandbox)("the real SDK reads the file, and gives the list to its sandbox", async () => {
  // Stands in for `cursorsandbox`, which is not installed. It is started with `--policy FILE`.
  const home = project({ helper: '#!/bin/sh\ncp "$2" "$(dirname "$0")/policy.json"\n' });
  chmodSync(join(home, "helper"), 0o755);
  const cwd = project();
  await compile(cwd, ["a.test", "*.b.test"]);
  const service = await startStandIn(namespace, async (turn) => {
    // Field 9 asks for the sandbox, and 12 would skip the step that reads the project's file.
    await turn.execute(2, { ...shellArguments("true"), 9: { 1: 2 }, 12: false });
    answer(turn);
  });
  onTestFinished(service.close);
  const local = { cwd, settingSources: [], sandboxOptions: { enabled: true, binaryPath: join(home, "helper") } };
  const script = `require(${JSON.stringify(sdkFolder)}).Agent
  .prompt("Go.", ${JSON.stringify({ model: { id: "composer-2" }, local })})
  .then(() => process.exit());`;
  const [program, ...args] = namespace.inside([process.execPath, "-e", script]);

  await promisify(execFile)(program, args, { cwd, env: { PATH: process.env.PATH, HOME: home, ...service.env } });

  expect(jsonIn(home, "policy.json").networkPolicy).toEqual({
    version: 1,
    default: "deny",
    allow: ["a.test", "*.b.test"],
    deny: ["b.test"],
  });
});
