import { parseOptions } from "@reins/core";
import type { ArtifactLimits } from "@reins/engine";
import { z } from "zod";
import { expand } from "./environment.ts";
import { importPackage } from "./packages.ts";
import type { Settings } from "./settings.ts";
import type { OpenedStore } from "./store.ts";

const mebibyte = 1024 * 1024;
const count = z.int().positive();
const limitsSchema = z.strictObject({
  maxFiles: count.default(100),
  // An export holds each file as one line of base64, and a string cannot be much longer than this.
  maxBytes: count.max(256 * mebibyte).default(64 * mebibyte),
  maxRunFiles: count.default(1000),
  maxRunBytes: count.default(512 * mebibyte),
});

interface Artifacts {
  limits: ArtifactLimits;
  /** Wraps the store so that its blobs go wherever the configuration says. */
  wrapStore(storage: OpenedStore): OpenedStore;
}

export async function openArtifacts({ config, baseDir }: Settings): Promise<Artifacts> {
  const { type, ...own } =
    typeof config.artifacts === "object" ? config.artifacts : { type: config.artifacts ?? "store" };
  if (type === "store")
    return { limits: parseOptions("artifacts", limitsSchema, own), wrapStore: (storage) => storage };

  // One section of the configuration holds both the limits and the S3 options.
  const { limits = [], options = [] } = Object.groupBy(Object.entries(own), ([key]) =>
    Object.hasOwn(limitsSchema.shape, key) ? "limits" : "options",
  );
  const { withS3Blobs } = await importPackage("@reins/artifacts", baseDir);
  return {
    limits: parseOptions("artifacts", limitsSchema, Object.fromEntries(limits)),
    wrapStore(storage) {
      const given = expand(Object.fromEntries(options), "`artifacts`") as Parameters<typeof withS3Blobs>[1];
      const store = withS3Blobs(storage.store, given);
      return {
        ...storage,
        store,
        description: `${storage.description}, blobs in ${store.location}`,
        checkBlobs: store.check,
      };
    },
  };
}
