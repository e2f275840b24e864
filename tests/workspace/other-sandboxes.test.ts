// A sandbox that cannot keep a command in a worktree refuses by name, and runs everything else there.
import { fakeModal } from "@reins/modal-kit/testing";
import { beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import modalSandbox from "../../packages/sandboxes/modal/src/index.ts";
import { bash } from "../sandboxes/support.ts";
import { hasPodman, importImage, type TestImage } from "../support/containers.ts";
import { fullAuto, manifest, ofType, policyWith, prompt, testHost } from "../support/host.ts";
import { needs } from "../support/services.ts";
import { filesIn, repositoryWith, shell, temporaryStateFolder, write } from "./repository.ts";

const inWorktree = { worktree: true };

beforeEach(() => void temporaryStateFolder());

function inWorktreeTests(name, sandbox) {
  async function open(policy = fullAuto) {
    const workspace = repositoryWith({ "a.txt": "a" });
    const opened = await testHost(undefined, { workspace, policy, sandbox: sandbox(), snapshots: true });
    return { ...opened, workspace };
  }

  const steps = [write("new", "b.txt", "b"), shell("command", "touch c.txt")];
  test.each([
    ["a run", manifest(steps), inWorktree],
    ["a sub-run", manifest([{ id: "inner", type: "sub-run", worktree: true, manifest: manifest(steps) }]), {}],
  ])("refuses %s that has a command in a worktree, before it starts", async (_kind, definition, options) => {
    const { host, run, workspace } = await open();

    const refusal = `The sandbox "${name}" cannot run commands in a worktree.`;
    await expect(run(definition, { runId: "refused", ...options })).rejects.toThrow(refusal);

    await expect(host.get("refused")).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
    expect(filesIn(workspace)).toEqual({ "a.txt": "a" });
  });

  test("runs code steps and file tools there, once the policy has no `shell`", async () => {
    const { run, workspace } = await open(policyWith({ approval: "full-auto", tools: ["write"] }));
    const offered = prompt("ask", "Hello.", { tools: ["shell", "write"] });

    const result = await run(manifest([offered, write("new", "b.txt", "b"), bash("say", "echo hi")]), inWorktree);

    expect(result).toMatchObject({ status: "completed", output: "hi\n" });
    expect(ofType(result.events, "workspace.changed")).toMatchObject([{ files: [{ path: "b.txt" }] }]);
    expect(filesIn(workspace)).toEqual({ "a.txt": "a" });
  });
}

describe("the Modal sandbox, on its fake,", () => inWorktreeTests("modal", () => modalSandbox({}, fakeModal())));

describe.runIf(needs("Podman", hasPodman))("the Docker sandbox", () => {
  let image: TestImage;
  beforeAll(() => {
    image = importImage();
    return image.remove;
  });

  inWorktreeTests("docker", () => {
    for (const [name, value] of Object.entries(image.env)) vi.stubEnv(name, value);
    return { type: "docker", ...image.options };
  });
});
