import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { folder, here, reference } from "./support.ts";

const client = `${process.execPath} --conditions=@reins/source ${here("fixtures/conformance-client.ts")}`;

test.each(["initialize", "tools_call", "sse-retry", "auth/client-credentials-basic"])(
  "the official conformance scenario %s passes",
  { timeout: 60_000, retry: 2 }, // sse-retry measures the delay of a reconnection, which a busy machine can stretch.
  async (scenario) => {
    const args = [reference("conformance"), "client", "--command", client, "--scenario", scenario];
    const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { cwd: folder() });
    expect(stdout + stderr).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
  },
);
