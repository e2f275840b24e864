import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type ModalClient, type ModalSandbox, type ModalSandboxSpec, messageOf, ReinsError } from "@reins/core";
import type * as Sdk from "modal";
import { requestMs, withDeadline } from "./deadlines.ts";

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

async function withModalErrors<Value>(what: string, request: () => Promise<Value>): Promise<Value> {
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

function adaptSandbox(sandbox: Sdk.Sandbox): ModalSandbox {
  return {
    id: sandbox.sandboxId,
    exec: (argv, options = {}) =>
      withModalErrors("start a command", async () => {
        const timeoutMs = wholeSeconds(options.timeoutMs);
        const started = await sandbox.exec(argv, { ...options, timeoutMs, mode: "binary" });
        const { stdin, stdout, stderr } = started;
        return { stdin, stdout, stderr, wait: () => withModalErrors("wait for a command", () => started.wait()) };
      }),
    makeDirectory: (path) =>
      withModalErrors(`make ${path}`, () => sandbox.filesystem.makeDirectory(path, { createParents: true })),
    writeFile: (path, content) => withModalErrors(`write ${path}`, () => sandbox.filesystem.writeBytes(content, path)),
    readFile: (path) => withModalErrors(`read ${path}`, () => sandbox.filesystem.readBytes(path)),
    listFiles: (path) => withModalErrors(`list ${path}`, () => sandbox.filesystem.listFiles(path)),
    terminate: () => withModalErrors("end a Sandbox", () => sandbox.terminate()),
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
  // Lookups build no image, so their deadline can be short, and an unreachable Modal is reported early.
  const [app, image, secrets, volumes] = await withDeadline("create a Sandbox", requestMs, lookups);
  return client.sandboxes.create(app, image, {
    // Always given, so that the image's own CMD is never what runs.
    command: ["sleep", String(Math.ceil(spec.timeoutMs / 1000))],
    secrets,
    volumes: Object.fromEntries(volumes),
    blockNetwork,
    cpu,
    cpuLimit: cpu,
    memoryMiB,
    memoryLimitMiB: memoryMiB,
    timeoutMs: wholeSeconds(spec.timeoutMs),
    idleTimeoutMs: wholeSeconds(spec.idleTimeoutMs),
  });
}

/**
 * The official SDK, loaded at the first request from beside this package or from `projectDir`. It finds its own
 * credentials: `MODAL_TOKEN_ID` and `MODAL_TOKEN_SECRET`, or `~/.modal.toml`.
 */
export function modalClient({ projectDir = process.cwd() }: { projectDir?: string } = {}): ModalClient {
  let opening: Promise<{ sdk: typeof Sdk; client: Sdk.ModalClient }> | undefined;
  function open(): NonNullable<typeof opening> {
    opening ??= loadSdk(projectDir).then((sdk) => ({ sdk, client: new sdk.ModalClient() }));
    return opening;
  }
  return {
    create: (spec) =>
      withModalErrors("create a Sandbox", async () => {
        const { client } = await open();
        return adaptSandbox(await create(client, spec));
      }),
    find: (id) =>
      withModalErrors("find a Sandbox", async () => {
        const { sdk, client } = await open();
        try {
          // `fromId` makes no request, so only `poll` shows whether the Sandbox is running.
          const sandbox = await client.sandboxes.fromId(id);
          const exitCode = await sandbox.poll();
          return exitCode === null ? adaptSandbox(sandbox) : undefined;
        } catch (error) {
          if (error instanceof sdk.NotFoundError) return undefined;
          throw error;
        }
      }),
    async close() {
      const opened = await opening?.catch(() => undefined);
      opened?.client.close();
    },
  };
}
