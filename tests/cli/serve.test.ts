import { expect, test } from "vitest";
import { project, reins, start } from "../support/cli.ts";

test("serve takes a run through an approval in worker processes, with the token it was given", async () => {
  const steps = [{ id: "gate", type: "approval", prompt: "Go on?" }];
  const cwd = project({ "agent.yaml": { schemaVersion: "1.0", name: "gated", steps } });
  const token = "a-token-of-the-test";
  const serving = start(["serve", "--compute", "process"], { cwd, env: { REINS_TOKEN: token } });
  let address = "";
  await serving.waitFor(({ stdout }) => {
    address = stdout;
    return address.endsWith("\n");
  });
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const api = async (path, body) =>
    (
      await fetch(new URL(`/api/${path}`, address), {
        headers,
        method: body ? "POST" : "GET",
        body: JSON.stringify(body),
      })
    ).json();

  const { id } = await api("runs", { manifest: "agent.yaml" });
  const { approvals } = await api(`runs/${id}/result`);
  await api(`approvals/${approvals[0].id}/approve`, { response: "Yes" });

  expect(await api(`runs/${id}/result`)).toMatchObject({ status: "completed", output: { response: "Yes" } });
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=a-token-of-the-test\n$/);
});

test.each(["serve", "mcp --http"])("%s refuses a port that cannot exist", async (command) => {
  expect(await reins([...command.split(" "), "--port", "70000"], { cwd: project() })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("65535"),
  });
});
