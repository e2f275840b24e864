import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { ExecRequest } from "@reins/core";
import { contains, imageEnvironment, type Layout } from "@reins/sandbox-kit";
import type { DockerSettings } from "./options.ts";

const mebibyte = 1024 * 1024;
/** Docker fills these in from its own configuration unless they are given, and a proxy's URL may hold a password. */
const proxyVariables = ["HTTP", "HTTPS", "FTP", "ALL", "NO"].flatMap((kind) => [
  `${kind}_PROXY`,
  `${kind.toLowerCase()}_proxy`,
]);

/** Added to standard error if the kernel killed a process for lack of memory, which not every engine reports. */
export const outOfMemoryMark = "[out of memory]";

export interface Mount {
  source: string;
  target: string;
  writable: boolean;
}

/** A scratch folder of files to mount over the paths that are hidden. Its empty `output/` is mounted over folders. */
export function maskFiles({ gitExclude }: Layout): NonNullable<ExecRequest["scratch"]> {
  const files = [
    { name: "empty", content: new Uint8Array() },
    { name: "exclude", content: Buffer.from(gitExclude?.content ?? "") },
  ];
  return { files, maxFiles: 0, maxBytes: 0 };
}

/** Adds the mask for folders that git tracks. The container has no capabilities, so not even root can search it. */
export async function addForbiddenFolder(masksFolder: string): Promise<void> {
  await mkdir(join(masksFolder, "forbidden"), { mode: 0 });
}

/** The workspace's mounts. Protected paths outside it need none, since they are not in the container at all. */
export function workspaceMounts(workspace: string, layout: Layout, masksFolder: string): Mount[] {
  const bind = (path: string, writable: boolean): Mount => ({ source: path, target: path, writable });
  const mask = (target: string, name: string): Mount => ({ source: join(masksFolder, name), target, writable: false });
  const masked = layout.masked.filter(({ path }) => contains(workspace, path));
  const folderFor = (path: string): string => (layout.tracked?.includes(path) ? "forbidden" : "output");
  return [
    bind(workspace, layout.writable),
    ...layout.pinned.map((path) => bind(path, true)),
    ...layout.locked.map((path) => (path === layout.gitExclude?.path ? mask(path, "exclude") : bind(path, false))),
    // Not a tmpfs, into which Podman would copy what it covers.
    ...masked.map(({ path, isFolder }) => mask(path, isFolder ? folderFor(path) : "empty")),
  ].sort((a, b) => a.target.length - b.target.length);
}

/** The option is read as a line of CSV, so a comma in a file's name would otherwise begin another field. */
function mountOption({ source, target, writable }: Mount): string {
  const fields = ["type=bind", `source=${source}`, `target=${target}`];
  if (!writable) fields.push("readonly");
  return `--mount=${fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(",")}`;
}

/** What follows `docker create`. */
export function createArguments(
  settings: DockerSettings,
  { argv, confinement, scratch, memoryBytes = Infinity, language }: ExecRequest,
  { mounts, cwd, rootless }: { mounts: Mount[]; cwd: string; rootless: boolean },
): string[] {
  const memory = Math.min(memoryBytes, settings.memoryMiB * mebibyte);
  const network = confinement.network && !scratch ? settings.network : "none";
  const user = rootless ? "0:0" : `${process.getuid?.()}:${process.getgid?.()}`;
  const image = (language && settings.images[language]) ?? settings.image;
  return [
    "--label=reins.sandbox",
    "--pull=never",
    "--interactive",
    "--log-driver=none",
    "--no-healthcheck",
    "--read-only",
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
    "--stop-signal=KILL",
    `--user=${user}`,
    ...(network === undefined ? [] : [`--network=${network}`]),
    `--memory=${memory}`,
    `--memory-swap=${memory}`,
    `--cpus=${settings.cpus}`,
    `--pids-limit=${settings.processes}`,
    ...proxyVariables.map((name) => `--env=${name}=`),
    ...(cwd === "/tmp" ? [] : ["--tmpfs=/tmp:rw,exec,nosuid,nodev,mode=1777"]),
    ...mounts.map(mountOption),
    `--workdir=${cwd}`,
    "--entrypoint=/bin/sh",
    image,
    // The shell reads `firstProcessScript` from standard input, and has the command as its arguments.
    "-s",
    "--",
    ...argv,
  ];
}

/**
 * The container's first process reads this from standard input, which keeps variables out of the list of processes.
 * It prints one byte to show that it started. When it ends, the kernel ends everything else in the container.
 */
export function firstProcessScript({ env }: ExecRequest): string {
  const variables = Object.entries({ HOME: "/tmp", TMPDIR: "/tmp", ...imageEnvironment(env) });
  const exports = variables.map(([name, value]) => `${name}='${value.replaceAll("'", "'\\''")}'`);
  return `{
    ulimit -c 0; unset ${proxyVariables.join(" ")}; export ${exports.join(" ")}
    printf .
    (exec "$@") </dev/null && exit
    code=$?
    grep -qs '^oom_kill [1-9]' /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control &&
      printf '${outOfMemoryMark}' >&2
    exit $code
  }\n`;
}
