import { globSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { project } from "../support/cli.ts";
import { startReceiver } from "../support/host.ts";
import { hasS3, type S3Server, s3Keys, startS3 } from "../support/s3.ts";
import { needs } from "../support/services.ts";
import { bash, canRunCode, stage } from "./support.ts";

const filesIn = (folder) => globSync(join(folder, "**")).filter((path) => statSync(path).isFile());
const write = bash("write", "seq 3 >output/numbers.csv");
const read = bash("read", 'cat "$AGENT_INPUT_DIRECTORY/numbers.csv"');

describe.runIf(canRunCode)("artifacts", () => {
  test("a link or `..` collects nothing from outside the output folder", async () => {
    const outside = project({ private: "private" });
    const links = `ln -s ${outside}/private file; ln -s ${outside} folder; ln -s .. up; echo x >../beside; echo x >kept`;
    const steps = [bash("links", `cd output; ${links}`), bash("swap", `rmdir output; ln -s ${outside} output`)];
    expect(await stage(steps).run()).toMatchObject({ code: 0, created: [{ name: "kept" }] });
  });

  test("a damaged artifact is given neither to a person nor to a later step", async () => {
    const gate = { id: "gate", type: "approval", prompt: "Go on?" };
    const { run, command, cwd } = stage([write, gate, read], { config: { store: "file:store" } });
    const { created, events } = await run();
    writeFileSync(
      filesIn(join(cwd, "store")).find((path) => path.includes(created[0].id)),
      "1\n2\n4\n",
    );
    const refused = { code: 1, stdout: "", stderr: expect.stringContaining(created[0].id) };
    expect(await command("artifacts", "run", "numbers.csv")).toMatchObject(refused);
    const { approval } = events.find(({ type }) => type === "approval.requested");
    expect(await command("approve", approval.id, "--resume")).toMatchObject(refused);
  });

  test("a secret in output, in a file or in a file's name is never recorded", async () => {
    const secret = "sk-test-0123456789abcdef";
    const make = `key=${secret.slice(0, 9)}; key+=${secret.slice(9)};`;
    const { run, command, cwd } = stage(
      [
        bash("text", `${make} echo "key: $key" | tee output/$key.txt`),
        bash("binary", `${make} printf '\\xff%s' $key >output/dump.bin`, { onError: "continue" }),
        bash("cut", `${make} printf '%s%01990d' $key 0 >&2; exit 1`),
      ],
      { config: { store: "file:store" }, env: { OPENAI_API_KEY: secret } },
    );
    const { stdout, stderr, created } = await run();
    expect(created).toMatchObject([{ name: "[redacted].txt" }]);
    expect(stdout).toContain("which holds one of the host's secrets");
    expect((await command("artifacts", "run", "[redacted].txt")).stdout).toBe("key: [redacted]\n");
    const recorded = filesIn(join(cwd, "store")).map((path) => readFileSync(path, "utf8"));
    expect([stdout, stderr, ...recorded].join()).not.toMatch(/sk-test-0123|789abcdef0000/);
  });

  test("a run whose upload fails is resumed once the server is back", async () => {
    let status = 503;
    const { url, requests } = await startReceiver(({ method }) => (method === "PUT" ? { status } : {}));
    const config = { artifacts: { type: "s3", endpoint: url, bucket: "runs", retries: 1 } };
    const { run, command } = stage([bash("write", "echo 1 | tee output/one")], { config, env: s3Keys });
    const { code, created, stdout, stderr } = await run();
    expect([code, created, stdout + stderr]).toEqual([1, [], expect.stringContaining("answered with 503")]);
    status = 200;
    expect(await command("resume", "run")).toMatchObject({ code: 0, stdout: "1\n" });
    expect(requests.filter(({ method }) => method === "PUT")).toHaveLength(3);
  });

  test.each([
    ["maxFiles", 1, 0],
    ["maxBytes", 5, 0],
    ["maxRunFiles", 3, 2],
    ["maxRunBytes", 11, 2],
  ])("past `%s` of %i, a step fails and keeps none of its files", async (bound, value, kept) => {
    const steps = ["first", "second"].map((id) => bash(id, "printf 123 | tee output/a >output/b"));
    const { error, created } = await stage(steps, { config: { artifacts: { type: "store", [bound]: value } } }).run();
    expect(error).toMatchObject({ code: "OUTPUT_LIMIT", hint: expect.stringContaining(`artifacts.${bound}`) });
    expect(created).toHaveLength(kept);
  });
});

test.each([
  [{ artifacts: "s3" }, "artifacts.bucket: This is required"],
  [{ artifacts: { type: "store", bucket: "runs" } }, "artifacts.bucket: There is no such option"],
  [{ sandbox: { type: "docker", imag: "x" } }, 'Did you mean "image"?'],
  [{ sandbox: { type: "modal", cpus: 0 } }, "sandbox.cpus"],
])("the configuration %j starts no run", async (config, message) => {
  expect(await stage([write], { config }).run()).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

describe.runIf(canRunCode && needs("rclone", hasS3))("artifacts in S3", () => {
  let s3: S3Server;
  beforeAll(async () => {
    s3 = await startS3();
    return s3.stop;
  });
  const inS3 = (prefix, env) => ({
    config: { artifacts: { type: "s3", endpoint: s3.endpoint, bucket: s3.bucket, prefix, maxFiles: 5 } },
    env: { ...s3Keys, ...env },
  });

  test("they are read by a later step, exported, imported and pruned", async () => {
    const [first, second] = ["first", "second"].map((prefix) => stage([write, read], inS3(prefix)));
    expect((await first.run()).output).toBe("1\n2\n3\n");
    expect(s3.objects("first").map((file) => readFileSync(file, "utf8"))).toEqual(["1\n2\n3\n"]);

    writeFileSync(join(second.cwd, "run.jsonl"), (await first.command("export", "run")).stdout);
    await Promise.all([second.command("import", "run.jsonl"), first.command("runs", "prune", "--older-than", "1ms")]);
    expect([s3.objects("first").length, s3.objects("second").length]).toEqual([0, 1]);
    expect((await second.command("artifacts", "run", "numbers.csv")).stdout).toBe("1\n2\n3\n");
  });

  test("a wrong key is found before the run starts", async () => {
    const { run } = stage([write], inS3("refused", { AWS_SECRET_ACCESS_KEY: "not-the-secret" }));
    expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining("SignatureDoesNotMatch") });
  });
});
