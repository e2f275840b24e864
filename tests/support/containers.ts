import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const busybox = "/bin/busybox";

/** For `needs("Podman", hasPodman)`. `ldd` fails on a program that needs no libraries. */
export const hasPodman =
  spawnSync("podman", ["info"]).status === 0 &&
  spawnSync(busybox, ["true"]).status === 0 &&
  spawnSync("ldd", [busybox]).status !== 0;

export interface TestImage {
  /** For the Docker sandbox. */
  options: { command: string; image: string };
  /** What the process that uses it needs in its environment. */
  env: Record<string, string>;
  /** The containers that exist of it, running or not. */
  containers(): string[];
  remove(): void;
}

/** Imports an image of busybox, whose shell stands in for bash, so that no registry is needed. */
export function importImage(): TestImage {
  const folder = mkdtempSync(join(tmpdir(), "reins-image-"));
  const root = join(folder, "root");
  const archive = join(folder, "image.tar");
  const settings = join(folder, "containers.conf");
  const image = `localhost/reins-test:${randomUUID()}`;
  // By default Podman asks for higher limits than a virtual machine may have to give.
  writeFileSync(settings, '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=8192:8192"]\n');
  const env = { CONTAINERS_CONF: settings };
  const podman = (...args: string[]): string =>
    execFileSync("podman", args, { env: { ...process.env, ...env }, encoding: "utf8", stdio: "pipe" });

  mkdirSync(join(root, "bin"), { recursive: true });
  copyFileSync(busybox, join(root, busybox));
  const applets = execFileSync(busybox, ["--list"], { encoding: "utf8" }).trim().split("\n");
  for (const name of applets.filter((applet) => applet !== "busybox")) symlinkSync("busybox", join(root, "bin", name));
  writeFileSync(join(root, "bin/bash"), '#!/bin/sh\nexec sh "$@"\n', { mode: 0o755 });
  writeFileSync(join(root, "image-name"), image);
  execFileSync("tar", ["-C", root, "-cf", archive, "."]);
  podman("import", archive, image);

  return {
    options: { command: "podman", image },
    env,
    containers: () =>
      podman("ps", "--all", "--format", "{{.Image}} {{.Names}}")
        .split("\n")
        .filter((line) => line.startsWith(image)),
    remove() {
      podman("rmi", "--force", image);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** The ids of this machine's processes, in containers too, whose command line holds a text. */
export function processesWith(text: string): string[] {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(text);
    } catch {
      return false;
    }
  });
}
