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

/** Ends standard error if the kernel killed something for its memory, which not every engine reports. */
export const outOfMemoryMark = "[out of memory]";

export interface Mount {
  source: string;
  target: string;
  writable: boolean;
}

/** A scratch folder with what is mounted over other things. Its empty `output/` covers folders. */
export function standInsFor({ gitExclude }: Layout): NonNullable<ExecRequest["scratch"]> {
  const files = [
    { name: "empty", content: new Uint8Array() },
    { name: "exclude", content: Buffer.from(gitExclude?.content ?? "") },
  ];
  return { files, maxFiles: 0, maxBytes: 0 };
}

/** Adds the stand-in that nobody may search, since the container holds no capability. */
export async function addForbiddenFolder(standIns: string): Promise<void> {
  await mkdir(join(standIns, "forbidden"), { mode: 0 });
}

/** The rest of the machine is not in the container at all. */
export function workspaceMounts(workspace: string, layout: Layout, standIns: string): Mount[] {
  const bind = (path: string, writable: boolean): Mount => ({ source: path, target: path, writable });
  const cover = (target: string, name: string): Mount => ({ source: join(standIns, name), target, writable: false });
  const masked = layout.masked.filter(({ path }) => contains(workspace, path));
  const folderFor = (path: string): string => (layout.tracked?.includes(path) ? "forbidden" : "output");
  return [
    bind(workspace, layout.writable),
    ...layout.pinned.map((path) => bind(path, true)),
    ...layout.locked.map((path) => (path === layout.gitExclude?.path ? cover(path, "exclude") : bind(path, false))),
    // Not a tmpfs, into which Podman would copy what it covers.
    ...masked.map(({ path, isFolder }) => cover(path, isFolder ? folderFor(path) : "empty")),
  ].sort((a, b) => a.target.length - b.target.length);
}

/** The option is read as a line of CSV, so a comma in a file's name would otherwise begin another field. */
function mountOption({ source, target, writable }: Mount): string {
  const fields = ["type=bind", `source=${source}`, `target=${target}`, ...(writable ? [] : ["readonly"])];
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
  return [
    ...["--label=reins.sandbox", "--pull=never", "--interactive", "--log-driver=none", "--no-healthcheck"],
    ...["--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--stop-signal=KILL"],
    `--user=${rootless ? "0:0" : `${process.getuid?.()}:${process.getgid?.()}`}`,
    ...(network === undefined ? [] : [`--network=${network}`]),
    ...[`--memory=${memory}`, `--memory-swap=${memory}`, `--cpus=${settings.cpus}`],
    ...[`--pids-limit=${settings.processes}`],
    ...proxyVariables.map((name) => `--env=${name}=`),
    ...(cwd === "/tmp" ? [] : ["--tmpfs=/tmp:rw,exec,nosuid,nodev,mode=1777"]),
    ...mounts.map(mountOption),
    ...[`--workdir=${cwd}`, "--entrypoint=/bin/sh", (language && settings.images[language]) ?? settings.image],
    ...["-s", "--", ...argv],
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
