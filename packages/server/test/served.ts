import { createHost } from "@reins/host";
import { serve } from "@reins/server";
import { scriptedModel } from "@reins/testkit";
import { onTestFinished } from "vitest";
import { project } from "../../../tests/support/cli.ts";

export const manifestOf = (...steps) => ({ schemaVersion: "1.0", name: "test", steps });
export const ask = { id: "ask", type: "prompt", prompt: "Hello" };
export const gate = { id: "gate", type: "approval", prompt: "Go on?" };

/** A real host behind a real server, with a scripted model. */
export async function served({ script = ["Hi there."], files = {}, hostOptions = {}, ...options } = {}) {
  const root = project(files);
  const models = { default: scriptedModel(script) };
  const host = await createHost({ store: "memory:", workspace: root, models, ...hostOptions });
  const server = await serve(host, { root, ...options });
  onTestFinished(async () => {
    await server.close();
    await host.close();
  });
  const send = (path, init = {}) =>
    fetch(`${server.url}/api/${path}`, {
      ...init,
      headers: { authorization: `Bearer ${server.token}`, ...init.headers },
    });
  const read = async (response) => ({ status: response.status, body: await response.json() });
  const get = async (path) => read(await send(path));
  const post = async (path, body = {}) =>
    read(
      await send(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) }),
    );
  return { root, host, server, send, get, post };
}

/** The messages of an SSE response, each as its fields. */
export async function* messagesOf(response) {
  let unfinished = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const blocks = (unfinished + text).split("\n\n");
    unfinished = blocks.pop();
    for (const block of blocks) {
      const { data, ...fields } = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s)));
      if (data) yield { ...fields, data: JSON.parse(data) };
    }
  }
}
