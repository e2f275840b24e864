import { parseOptions } from "@reins/core";
import type { ArtifactLimits } from "@reins/engine";
import { z } from "zod";
import { adapterChoice } from "./adapter-choice.ts";
import { expand } from "./environment.ts";
import { importPackage } from "./packages.ts";
import type { Settings } from "./settings.ts";
import type { OpenedStore } from "./store.ts";

const mebibyte = 1024 * 1024;
const count = z.int().positive();
/** `maxFiles` and `maxBytes` bound the files that one `code` step leaves. The other two bound those of a whole run. */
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
  const { type, options: section } = adapterChoice(config.artifacts, "store");
  if (type === "store")
    return { limits: parseOptions("artifacts", limitsSchema, section), wrapStore: (storage) => storage };

  // One section of the configuration holds both the limits and the S3 options.
  const { limits = [], options = [] } = Object.groupBy(Object.entries(section), ([key]) =>
    Object.hasOwn(limitsSchema.shape, key) ? "limits" : "options",
  );
  const { withS3Blobs } = await importPackage("@reins/artifacts", baseDir);
  return {
    limits: parseOptions("artifacts", limitsSchema, Object.fromEntries(limits)),
    wrapStore(storage) {
      const s3Options = expand(Object.fromEntries(options), "`artifacts`") as Parameters<typeof withS3Blobs>[1];
      const store = withS3Blobs(storage.store, s3Options);
      return {
        ...storage,
        store,
        description: `${storage.description}, blobs in ${store.location}`,
        checkBlobs: store.check,
      };
    },
  };
}
