import { existsSync } from "node:fs";
import { systemPath } from "./host-watcher.ts";

/**
 * A command line that closes every file descriptor above `last`, then runs `argv`. Node passes the descriptors that it
 * inherited on to its children, and an open pipe or socket would be a way out of any sandbox.
 */
export function closingDescriptors(argv: string[], last: number): string[] {
  const bash = systemPath
    .split(":")
    .map((folder) => `${folder}/bash`)
    .find((path) => existsSync(path));
  // Bash is preferred because dash cannot name a descriptor above 9: under dash, a command that inherits one fails to
  // start. The options stop bash from running start-up files.
  const shell = bash ? [bash, "--norc", "-p"] : ["/bin/sh"];
  const script = `for fd in /dev/fd/[0-9]*; do
  [ "\${fd##*/}" -le ${last} ] || eval "exec \${fd##*/}>&-"
done
exec "$@"`;
  return [...shell, "-c", script, "sh", ...argv];
}
