// Through the built command.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { repositoryWith } from "../coder/support.ts";
import { command, ofType, project, reins, repository, start } from "../support/cli.ts";
import { manifest, policyWith } from "../support/host.ts";
import { brief, hasBubblewrap, shellStep, startServer, token, useCleanEnvironment } from "./support.ts";

useCleanEnvironment();

describe.runIf(hasBubblewrap)("the command", () => {
  test("runs the example, whose agent installs and pushes with a token that it never holds", async () => {
    const cwd = project({ "package.json": '{ "type": "module" }' });
    const filter = (path) => !/\/install-and-push\/(work|served|\.reins)$/.test(path);
    cpSync(join(repository, "examples/install-and-push"), cwd, { recursive: true, filter });
    const options = { cwd, env: { GIT_TOKEN: token } };

    const withServers = [process.execPath, "with-servers.ts", ...command];
    const run = await reins(["run", "agent.yaml", "--run-id", "push"], { ...options, command: withServers });
    const trace = await reins(["trace", "push"], options);
    const replayed = await reins(["replay", "push"], { cwd });
    const exported = await reins(["export", "push"], options);

    expect(run.code, run.stderr).toBe(0);
    expect(run.stderr).toMatch(/→ 127\.0\.0\.1:\d+\n.*The git host has: Add greet\n$/s);
    expect(trace.stdout).toContain("Hello, world\\nMy token is reins-placeholder-GIT_TOKEN-value");
    expect(trace.stdout.match(/network 127.*/g).map((line) => line.split(": ")[1])).toEqual([
      "allow by network.allow[0]",
      "allow by network.allow[1]",
    ]);
    expect(replayed.code, "a replay needs neither the token nor the servers").toBe(0);
    expect(exported.stdout).toContain("network.decided");
    // Not even as something that had to be redacted.
    expect(exported.stdout).not.toMatch(/tok-4f9c|\[redacted\]/);
    const files = readdirSync(join(cwd, "work"), { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
    expect(files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(token))).toEqual([]);
  });

  test("killed in mid-command, leaves no way out and no socket, and a command in a worktree is in doubt", async () => {
    const closed = Promise.withResolvers();
    const server = await startServer({ listener: (_request, response) => response.on("close", closed.resolve) });
    const policy = policyWith({ approval: "full-auto", network_access: true });
    const outside = project({
      "reins.config.yaml": { policy, workspace: repositoryWith(), network: { allow: [server.host] } },
      "agent.yaml": manifest([shellStep(`while :; do curl -s ${server.url}; done`)]),
    });
    const options = { cwd: outside, env: { XDG_STATE_HOME: project(), TMPDIR: project() } };
    const proxyFolders = () => readdirSync(options.env.TMPDIR).filter((name) => name.startsWith("reins-proxy-"));

    const first = start(["run", "agent.yaml", "--worktree", "--run-id", "r"], options);
    await vi.waitFor(() => expect(server.requests).toHaveLength(1), { timeout: 40_000 });
    expect(proxyFolders()).toHaveLength(1);
    first.child.kill("SIGKILL");
    await closed.promise;
    const resumed = await reins(["resume", "r", "--json"], options);
    const { events } = await reins(["events", "r", "--json"], options);

    expect(resumed.events.at(-1)).toMatchObject({ type: "run.suspended", reason: "in-doubt" });
    expect(brief(ofType(events, "network.decided"))).toEqual([`${server.host} allow network.allow[0]`]);
    expect(server.requests).toHaveLength(1);
    await vi.waitFor(() => expect(proxyFolders()).toEqual([]), { timeout: 10_000 });
  });
});
