import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import type { Approval, HostConfigInput, Json, ManifestInput, RunEvent } from "@reins/core";
import { startModelServer } from "./model-server.ts";
import type { Script } from "./script.ts";

export interface SuiteRun {
  id: string;
  events(): AsyncIterable<RunEvent>;
  result(): Promise<{
    status: string;
    output?: Json;
    reason?: string;
    error?: { code: string };
    approvals?: Approval[];
  }>;
  cancel(): Promise<void>;
  interrupt(): void;
}

interface Attempting {
  inDoubt?: "retry" | "skip" | "fail";
  budget?: { maxTotalTokens?: number };
  ask?(approval: Approval): Promise<{ approved: boolean; by?: string }>;
}

/** The part of `@reins/host`'s `Host` that the suite uses. */
export interface SuiteHost {
  run(manifest: ManifestInput, options?: Attempting & { detach?: boolean }): Promise<SuiteRun>;
  resume(runId: string, options?: Attempting): Promise<SuiteRun>;
  recover(): Promise<SuiteRun[]>;
  approve(approvalId: string): Promise<unknown>;
  get(runId: string): Promise<{ status: string; abandoned: boolean }>;
  events(runId: string, options?: { after?: number }): AsyncIterable<RunEvent>;
  close(): Promise<void>;
}

export interface ComputeSubject {
  /** `createHost`. The suite runs the same manifests inline, and compares. */
  createHost(config: HostConfigInput): Promise<SuiteHost>;
  /**
   * Gives a client whose workers have this configuration, with a store and a compute added. It is plain JSON, and
   * names only loopback addresses and absolute paths. Called once; the suite closes the host.
   */
  open(config: HostConfigInput): Promise<SuiteHost>;
  /** Live text and questions reach the client. */
  streams: boolean;
  /** Workers are processes of their own, and one that dies is replaced. */
  isolated: boolean;
}

/** What the suite's server does with an Action's call: answers it, keeps it waiting, or kills its process. */
export type Reaction = "answer" | "hold" | "kill";

export interface ComputeFixture {
  host: SuiteHost;
  inline: SuiteHost;
  /** The idempotency key of each call that the suite's server has had under a tag. */
  calls(tag: string): string[];
  /** Answers the calls that are held under a tag. */
  release(tag: string): void;
  close(): Promise<void>;
}

function actionsAt(url: string): string {
  return `const action = (name, kind, recovery) => ({
  name, kind, recovery, description: "Reaches the suite's server.", realm: "world", input: { type: "object" },
  async run(input, { idempotencyKey, signal }) {
    if (input.noisy) process.stdout.write('{"type":"done"}\\n@noise.{"type":');
    const reply = await fetch(${JSON.stringify(url)}, { method: "POST", signal, body: JSON.stringify({ ...input, idempotencyKey }) });
    if ((await reply.text()) === "kill") process.kill(process.pid, "SIGKILL");
    return { reached: input.tag };
  },
});
export default [action("world.look", "read", "retry"), action("world.put", "write", "idempotent"), action("world.send", "write", "ask")];
`;
}

const script: Script = ({ prompt, tools, turn }) => {
  if (prompt === "refuse") return { status: 400, text: "Refused." };
  if (tools.length > 0 && turn === 1) return { calls: [{ name: "world__look", input: { tag: "model" } }] };
  return `Answer to: ${prompt}`;
};

export async function openComputeFixture(subject: ComputeSubject): Promise<ComputeFixture> {
  const keys = new Map<string, string[]>();
  const held = new Map<string, () => void>();
  const { createServer } = await import("node:http");
  const server = createServer(async (request, response) => {
    const call = (await json(request).catch(() => ({}))) as {
      tag: string;
      reactions?: Reaction[];
      idempotencyKey: string;
    };
    const earlier = keys.get(call.tag) ?? [];
    keys.set(call.tag, [...earlier, call.idempotencyKey]);
    const reaction = call.reactions?.[earlier.length] ?? "answer";
    if (reaction === "hold") held.set(call.tag, () => response.end("answer"));
    else response.end(reaction);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model = await startModelServer(script);
  const folder = await mkdtemp(join(tmpdir(), "reins-compute-suite-"));
  const actions = join(folder, "actions.mjs");
  await writeFile(actions, actionsAt(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
  const config: HostConfigInput = {
    providers: { scripted: { type: "openai-compatible", baseUrl: model.url } },
    models: { default: "scripted/model" },
    actions,
    rules: [{ tool: "world.*", decision: "allow" }],
  };
  const hosts: SuiteHost[] = [];
  async function close(): Promise<void> {
    server.close().closeAllConnections();
    await Promise.all([...hosts, model].map((each) => each.close()));
    await rm(folder, { recursive: true, force: true });
  }
  try {
    const inline = await subject.createHost({ ...config, store: "memory:" });
    hosts.push(inline);
    const host = await subject.open(config);
    hosts.push(host);
    return { host, inline, close, calls: (tag) => keys.get(tag) ?? [], release: (tag) => held.get(tag)?.() };
  } catch (error) {
    await close();
    throw error;
  }
}
