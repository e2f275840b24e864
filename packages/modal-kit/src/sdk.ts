import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type ModalClient, type ModalSandbox, type ModalSandboxSpec, messageOf, ReinsError } from "@reins/core";
import type * as Sdk from "modal";
import { answered, requestMs } from "./deadlines.ts";

async function loadSdk(projectDir: string): Promise<typeof Sdk> {
  const fromProject = async (): Promise<typeof Sdk> =>
    import(pathToFileURL(createRequire(join(projectDir, "package.json")).resolve("modal")).href);
  const sdk = await import("modal").catch(fromProject).catch(() => undefined);
  if (sdk?.ModalClient) return sdk;
  // The registry's `latest` is an unrelated package of the same name.
  throw new ReinsError("INVALID_INPUT", "Modal's SDK is not installed.", {
    hint: "Run `npm install modal@0.11.2`, with the version.",
  });
}

async function asking<Value>(what: string, request: () => Promise<Value>): Promise<Value> {
  try {
    return await request();
  } catch (cause) {
    if (ReinsError.is(cause)) throw cause;
    throw new ReinsError("MODAL_FAILED", `Modal could not ${what}: ${messageOf(cause)}`, {
      hint: "Check MODAL_TOKEN_ID and MODAL_TOKEN_SECRET, and the image and secrets that the configuration names.",
      cause,
    });
  }
}

function wholeSeconds(ms: number | undefined): number | undefined {
  return ms === undefined ? undefined : Math.ceil(ms / 1000) * 1000;
}

function narrow(sandbox: Sdk.Sandbox): ModalSandbox {
  return {
    id: sandbox.sandboxId,
    exec: (argv, options = {}) =>
      asking("start a command", async () => {
        const timeoutMs = wholeSeconds(options.timeoutMs);
        const started = await sandbox.exec(argv, { ...options, timeoutMs, mode: "binary" });
        const { stdin, stdout, stderr } = started;
        return { stdin, stdout, stderr, wait: () => asking("wait for a command", () => started.wait()) };
      }),
    makeDirectory: (path) =>
      asking(`make ${path}`, () => sandbox.filesystem.makeDirectory(path, { createParents: true })),
    writeFile: (path, content) => asking(`write ${path}`, () => sandbox.filesystem.writeBytes(content, path)),
    readFile: (path) => asking(`read ${path}`, () => sandbox.filesystem.readBytes(path)),
    listFiles: (path) => asking(`list ${path}`, () => sandbox.filesystem.listFiles(path)),
    terminate: () => asking("end a Sandbox", () => sandbox.terminate()),
    detach: () => sandbox.detach(),
  };
}

async function create(client: Sdk.ModalClient, spec: ModalSandboxSpec): Promise<Sdk.Sandbox> {
  const { cpu, memoryMiB, blockNetwork } = spec;
  const mounts = Object.entries(spec.volumes ?? {});
  const lookups = Promise.all([
    client.apps.fromName(spec.app, { createIfMissing: true }),
    /^im-\w+$/.test(spec.image) ? client.images.fromId(spec.image) : client.images.fromRegistry(spec.image),
    Promise.all((spec.secrets ?? []).map((name) => client.secrets.fromName(name))),
    Promise.all(mounts.map(async ([path, name]) => [path, await client.volumes.fromName(name)] as const)),
  ]);
  // These build nothing, so they show early that Modal is out of reach.
  const [app, image, secrets, volumes] = await answered("create a Sandbox", requestMs, lookups);
  return client.sandboxes.create(app, image, {
    // Said outright, so that the image's own CMD is never what runs.
    command: ["sleep", String(Math.ceil(spec.timeoutMs / 1000))],
    ...{ secrets, volumes: Object.fromEntries(volumes), blockNetwork },
    ...{ cpu, cpuLimit: cpu, memoryMiB, memoryLimitMiB: memoryMiB },
    ...{ timeoutMs: wholeSeconds(spec.timeoutMs), idleTimeoutMs: wholeSeconds(spec.idleTimeoutMs) },
  });
}

/**
 * The official SDK, loaded at the first request from beside this package or from `projectDir`. It finds its own
 * credentials: `MODAL_TOKEN_ID` and `MODAL_TOKEN_SECRET`, or `~/.modal.toml`.
 */
export function modalClient({ projectDir = process.cwd() }: { projectDir?: string } = {}): ModalClient {
  let opening: Promise<{ sdk: typeof Sdk; client: Sdk.ModalClient }> | undefined;
  const open = (): NonNullable<typeof opening> =>
    (opening ??= loadSdk(projectDir).then((sdk) => ({ sdk, client: new sdk.ModalClient() })));
  return {
    create: (spec) => asking("create a Sandbox", async () => narrow(await create((await open()).client, spec))),
    find: (id) =>
      asking("find a Sandbox", async () => {
        const { sdk, client } = await open();
        try {
          // `fromId` asks the service nothing.
          const sandbox = await client.sandboxes.fromId(id);
          return (await sandbox.poll()) === null ? narrow(sandbox) : undefined;
        } catch (error) {
          if (error instanceof sdk.NotFoundError) return undefined;
          throw error;
        }
      }),
    async close() {
      (await opening?.catch(() => undefined))?.client.close();
    },
  };
}
