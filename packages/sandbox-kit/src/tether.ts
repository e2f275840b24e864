/** For Reins's own helper scripts, which must never run a program that an agent could have written. */
export const systemPath = "/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin";

/** Ends the program's session and descendants, and last its process group, to which the watcher itself belongs. */
const endTree = `
self=$(exec sh -c 'echo $PPID')
kill -KILL $(ps -A -o pid= -o ppid= -o sess= | awk -v root=$$ -v self=$self '
  { parent[$1] = $2; session[$1] = $3 }
  END {
    for (pid in parent)
      for (at = pid; at in parent && at > 1 && at != self; at = parent[at])
        if (at == root || session[at] == root) { print pid; break }
  }')
kill -s KILL -- -$$`;

/**
 * A command line for `runProcess` that runs the shell script `onRelease` when the call ends or the host dies, however
 * it dies. Both close descriptor 3. In the script, `$$` is the program. By default it ends the program's whole tree.
 */
export function tether(argv: string[], onRelease: string = endTree): string[] {
  // The watcher is forked twice, so that the program has no child that it did not start. The program stays in the
  // foreground, since a shell makes background jobs ignore SIGINT for good.
  const script = `
( (trap '' HUP TERM; PATH=${systemPath}; read -r _ <&3; ${onRelease}) >/dev/null 2>&1 & )
echo >&3
exec "$@" 3<&-`;
  return ["/bin/sh", "-c", script, "sh", ...argv];
}
