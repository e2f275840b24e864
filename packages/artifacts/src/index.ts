export type { S3Options } from "./options.ts";
export { withS3Blobs } from "./store.ts";
