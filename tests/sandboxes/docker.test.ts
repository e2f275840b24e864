import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { policy } from "../cli/fixtures.ts";
import { ofType } from "../support/cli.ts";
import { hasPodman, importImage, processesWith, type TestImage } from "../support/containers.ts";
import { needs } from "../support/services.ts";
import { bash, patiently, stage } from "./support.ts";

describe.runIf(needs("Podman and a static busybox", hasPodman))("sandbox: docker", () => {
  let image: TestImage;
  beforeAll(() => {
    image = importImage();
    return image.remove;
  });
  const inContainers = (steps, files) => {
    const sandbox = { type: "docker", ...image.options, memoryMiB: 64 };
    return stage(steps, { config: { sandbox, policy: policy({ approval: "full-auto" }) }, env: image.env, files });
  };
  const shell = (command) => ({ id: "shell", type: "tool", tool: "shell", input: { command } });

  test("code steps pass files on, the shell sees a masked workspace, and memory is limited", async () => {
    const steps = [
      bash("write", "cp /image-name output/name"),
      bash("read", 'cat "$AGENT_INPUT_DIRECTORY/name"'),
      shell("cat .en[v] open"),
      bash("grow", "tail /dev/zero"),
    ];
    const { events, error } = await inContainers(steps, { ".env": "secret", open: "open" }).run();
    const outputs = ofType(events, "step.completed").map(({ output }) => output);
    expect(outputs).toMatchObject(["", image.options.image, { stdout: "open" }]);
    expect([error.message, image.containers()]).toEqual([expect.stringContaining("ran out of memory"), []]);
  });

  test("after the host's kill -9 its files stay protected until the container is gone", async () => {
    const mark = `pid-${process.pid}-kept-trying`;
    const script = `: ${mark}; touch begun; while :; do mkdir -p .git; touch .git/made; sleep 0.02; done 2>/dev/null`;
    const { begin, cwd } = inContainers([shell(script)]);
    const { child } = begin();
    await vi.waitFor(() => expect(existsSync(join(cwd, "begun"))).toBe(true), patiently);
    child.kill("SIGKILL");
    await vi.waitFor(() => expect([processesWith(mark), image.containers()]).toEqual([[], []]), patiently);
    await vi.waitFor(() => expect(readdirSync(cwd)).not.toContain(".git"), patiently);
  });

  test("a host killed while its container is being made leaves none", async () => {
    const { child } = inContainers([bash("wait", "sleep 300")]).begin();
    const makers = () =>
      processesWith(image.options.image).filter((pid) => processesWith("--pull=never").includes(pid));
    await vi.waitFor(() => expect(makers()).not.toEqual([]), { ...patiently, interval: 5 });
    child.kill("SIGKILL");
    await vi.waitFor(() => expect([makers(), image.containers()]).toEqual([[], []]), patiently);
  });
});
