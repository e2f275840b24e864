import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { modalClient } from "../src/index.ts";
import { fakeModal } from "../src/testing.ts";

const spec = { app: "reins-tests", image: "node:24-slim", blockNetwork: true, timeoutMs: 120_000 };
const hasToken = Boolean(process.env.MODAL_TOKEN_ID);

for (const [name, open, skip] of [
  ["the fake", fakeModal, false],
  ["Modal itself (needs MODAL_TOKEN_ID)", modalClient, !hasToken],
] as const) {
  test.skipIf(skip)(`${name} runs a command on files and input, and is not found once ended`, async () => {
    const client = open();
    const sandbox = await client.create(spec);
    await sandbox.writeFile("/job/in.txt", Buffer.from("file, "));
    const command = await sandbox.exec(["sh", "-c", "cat in.txt - | tee out.txt; exit 3"], { workdir: "/job" });
    const input = command.stdin.getWriter();
    await input.write(Buffer.from("input"));
    await input.close();

    expect([await text(command.stdout), await command.wait()]).toEqual(["file, input", 3]);
    expect(await sandbox.listFiles("/job")).toContainEqual(expect.objectContaining({ name: "out.txt", size: 11 }));
    expect((await client.find(sandbox.id))?.id).toBe(sandbox.id);
    await sandbox.terminate();
    await expect.poll(() => client.find(sandbox.id), { timeout: 30_000 }).toBeUndefined();
    await client.close();
  });
}
