import { randomUUID } from "node:crypto";
import { basename, dirname, resolve } from "node:path";
import { ReinsError, type Store } from "@reins/core";
import { sqliteStore } from "@reins/store-sqlite";
import { expand } from "./environment.ts";
import { importPackage } from "./packages.ts";
import { defaultStore, storeFolder } from "./project-names.ts";
import type { Settings } from "./settings.ts";

export interface OpenedStore {
  store: Store;
  /** Where the store is, for messages. Never includes a password. */
  description: string;
  /** Tells it from the project's other stores. One that has no address gets a new identity each time it is opened. */
  identity: string;
  /** True if its runs are gone once it is closed. */
  isTemporary?: boolean;
  /** From how far away a worker can open the store. */
  reach: "process" | "machine" | "network";
  /** Its files and folders, which no agent may touch. */
  paths: string[];
  /** Present if its blobs are kept elsewhere. Rejects if they cannot be reached. */
  checkBlobs?(): Promise<void>;
  close(): Promise<void>;
}

/** The paths to hide from agents. A `.reins` folder belongs to the store, so the whole folder is hidden. */
async function pathsOf(store: Store): Promise<string[]> {
  // A wrapper that forwards every method may give a promise.
  const paths = (await store.paths?.()) ?? [];
  const outermost = paths.map((path) => (basename(dirname(path)) === storeFolder ? dirname(path) : path));
  return [...new Set(outermost.map((path) => resolve(path)))];
}

/** A store that the host opened, and so must close. */
async function ownedStore(store: Store, description: string, reach: OpenedStore["reach"]): Promise<OpenedStore> {
  return { store, description, identity: description, reach, paths: await pathsOf(store), close: () => store.close() };
}

export async function openStore({ config, options, baseDir }: Settings): Promise<OpenedStore> {
  if (typeof options.store === "object") {
    const paths = await pathsOf(options.store);
    const identity = paths[0] ?? randomUUID();
    return {
      store: options.store,
      description: "given in code",
      identity,
      reach: "process",
      paths,
      close: async () => {},
    };
  }

  const address = expand(config.store ?? `sqlite:${defaultStore}`, "The store");
  const [, scheme, rest = ""] = /^(\w+):(.*)$/.exec(address) ?? [];
  const path = resolve(baseDir, rest);
  if (scheme === "memory") {
    const { memoryStore } = await import("@reins/store-memory");
    const opened = await ownedStore(memoryStore(), "in memory", "process");
    return { ...opened, identity: randomUUID(), isTemporary: true };
  }
  if (scheme === "file" && rest) {
    const { fileStore } = await import("@reins/store-file");
    return ownedStore(fileStore(path), path, "machine");
  }
  if (scheme === "sqlite" && rest) return ownedStore(sqliteStore(path), path, "machine");
  if (scheme === "postgres" || scheme === "postgresql") {
    const { postgresStore } = await importPackage("@reins/store-postgres", baseDir);
    const url = URL.parse(address);
    const opened = await ownedStore(postgresStore(address), `Postgres at ${url?.host}`, "network");
    return { ...opened, identity: `${opened.description}${url?.pathname}` };
  }
  throw new ReinsError("INVALID_INPUT", `Unknown kind of store "${scheme ?? address}".`, {
    hint: "Use sqlite:FILE, memory:, file:DIR or postgres://…",
  });
}
