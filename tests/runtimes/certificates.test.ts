import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "../support/cli.ts";
import { deadEnd, engine, hasHarnesses, modelServer, runtimeOf, task } from "./support.ts";

/** TLS in front of a plain server. The authority is a certificate of its own, since Codex refuses a self-signed one. */
async function behindPrivateAuthority(url: string) {
  const cwd = project();
  const common = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
  const issue = (more: string) => execFileSync("openssl", `${common} ${more}`.split(" "), { cwd, stdio: "pipe" });
  issue("-subj /CN=authority -out ca.pem -keyout ca.key");
  const extensions = "-addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
  issue(`-subj /CN=server -CA ca.pem -CAkey ca.key ${extensions} -out server.pem -keyout server.key`);

  const identity = { cert: readFileSync(join(cwd, "server.pem")), key: readFileSync(join(cwd, "server.key")) };
  const server = createServer(identity, (secure) => {
    const plain = connect(Number(new URL(url).port), "127.0.0.1");
    secure.on("error", () => plain.destroy());
    plain.on("error", () => secure.destroy());
    secure.pipe(plain).pipe(secure);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { baseUrl: `https://127.0.0.1:${server.address().port}/v1`, authorityFile: join(cwd, "ca.pem") };
}

test.runIf(hasHarnesses)(
  "Codex reaches a provider with a private authority once that is trusted as the hint says",
  async () => {
    const { baseUrl, authorityFile } = await behindPrivateAuthority((await modelServer(["Done."])).url);
    const provider = { type: "openai-compatible", baseUrl, apiKey: "key-of-the-test" } as const;
    const runtime = runtimeOf("codex", { provider, env: (await deadEnd()).env });
    onTestFinished(() => void vi.unstubAllEnvs());

    const { hint } = await runtime.run(task(), engine().context).catch((error) => error);
    vi.stubEnv(/set (\w+) to a PEM file/.exec(hint)[1], authorityFile);

    expect(await runtime.run(task(), engine().context)).toMatchObject({ text: "Done." });
  },
);
