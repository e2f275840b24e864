import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "./services.ts";

const path = `${join(import.meta.dirname, "../../.ci/tools/bin")}:${process.env.PATH}`;
const help = spawnSync("rclone", ["serve", "s3", "--help"], { env: { PATH: path }, encoding: "utf8" });

/** For `needs("rclone", hasS3)`. */
export const hasS3 = help.stdout?.includes("auth-key") ?? false;

export const s3Keys = { AWS_ACCESS_KEY_ID: "test-access-key", AWS_SECRET_ACCESS_KEY: "test-secret-key-0123456789" };

export interface S3Server {
  endpoint: string;
  bucket: string;
  /** The files that hold the objects under a prefix. */
  objects(prefix: string): string[];
  stop(): Promise<void>;
}

/** A real S3 server on loopback, which checks signatures against `s3Keys` and keeps one bucket in a temporary folder. */
export async function startS3(): Promise<S3Server> {
  const root = mkdtempSync(join(tmpdir(), "reins-s3-"));
  const bucket = "runs";
  mkdirSync(join(root, bucket));
  const address = `127.0.0.1:${await freePort()}`;
  const flags = ["--addr", address, "--auth-key", Object.values(s3Keys).join()];
  const server = spawn("rclone", ["serve", "s3", root, "--no-cleanup", ...flags], { env: { PATH: path, HOME: root } });
  const ended = once(server, "exit");
  await new Promise((listening, failed) => {
    let log = "";
    server.stderr.on("data", (chunk) => {
      log += chunk;
      if (log.includes(address)) listening(undefined);
    });
    ended.then(() => failed(new Error(`rclone ended: ${log}`)), failed);
  });
  return {
    endpoint: `http://${address}`,
    bucket,
    objects: (prefix) => globSync(join(root, bucket, prefix, "**")).filter((file) => statSync(file).isFile()),
    async stop() {
      server.kill("SIGKILL");
      await ended;
      rmSync(root, { recursive: true, force: true });
    },
  };
}
