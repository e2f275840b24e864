import { createServer } from "node:http";
import { defaultPolicy } from "@reins/core";
import { createHost } from "@reins/host";
import { scriptedModel } from "@reins/testkit";
import { onTestFinished } from "vitest";

export const echo = ({ prompt }) => `<${prompt}>`;

export const policyWith = (runtime) => ({ ...defaultPolicy, runtime: { ...defaultPolicy.runtime, ...runtime } });
export const fullAuto = policyWith({ approval: "full-auto" });

export const manifest = (steps, rest = {}) => ({ schemaVersion: "1.0", steps, ...rest });
export const prompt = (id, text, rest = {}) => ({ id, type: "prompt", prompt: text, ...rest });

/** A host in memory with a scripted model, closed when the test ends. */
export async function testHost(script = echo, options = {}) {
  const model = scriptedModel(script);
  const host = await createHost({ store: "memory:", models: { default: model }, ...options });
  onTestFinished(() => host.close());
  const finish = async (started) => {
    const run = await started;
    const events = await Array.fromAsync(run.events());
    return { ...(await run.result()), events, warnings: run.warnings };
  };
  return {
    host,
    model,
    prompts: () => model.requests.map((request) => request.prompt),
    run: (definition, runOptions) => finish(host.run(definition, runOptions)),
    resume: (runId, resumeOptions) => finish(host.resume(runId, resumeOptions)),
  };
}

export const ofType = (events, type) => events.filter((event) => event.type === type);

/** A webhook receiver on loopback. `reply` gives `{ status, headers, body }`, or never settles. */
export async function startReceiver(reply = () => ({})) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await Array.fromAsync(request).catch(() => [])).toString();
    const { method, url, headers } = request;
    const received = { method, url, headers, text, key: headers["idempotency-key"], body: text && JSON.parse(text) };
    requests.push(received);
    const { status = 200, headers: own = {}, body = { ok: true } } = (await reply(received, requests.length)) ?? {};
    response.writeHead(status, {
      "content-type": typeof body === "string" ? "text/plain" : "application/json",
      ...own,
    });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, requests, webhooks: { allow: [`${url}/*`] } };
}
