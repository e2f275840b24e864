import { existsSync } from "node:fs";
import { systemPath } from "./tether.ts";

/**
 * A command line that closes every descriptor above `last`, then runs `argv`. Node passes on whatever it inherited
 * beyond the first few, and an open pipe or socket works through any sandbox.
 */
export function closingDescriptors(argv: string[], last: number): string[] {
  const bash = systemPath
    .split(":")
    .map((folder) => `${folder}/bash`)
    .find((path) => existsSync(path));
  // Dash cannot name a descriptor above 9, so there the command fails to start. The options keep start-up files out.
  const shell = bash ? [bash, "--norc", "-p"] : ["/bin/sh"];
  const script = `for fd in /dev/fd/[0-9]*; do
  [ "\${fd##*/}" -le ${last} ] || eval "exec \${fd##*/}>&-"
done
exec "$@"`;
  return [...shell, "-c", script, "sh", ...argv];
}
