/** The `PATH` for Reins's own shell scripts, which must never run a program that an agent could have written. */
export const systemPath = "/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin";

/** Kills the program's session and descendants. Its process group comes last, because this script is in that group. */
const killProcessTree = `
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
 * Ties a program's life to the host's. Wraps `argv`, for `runProcess`, so that a watcher process waits beside it for
 * descriptor 3 to close. That happens when the call ends or the host dies, however it dies. The watcher then runs the
 * shell script `onRelease`, in which `$$` is the program. The default script kills the program's whole process tree.
 */
export function endingWithHost(argv: string[], onRelease: string = killProcessTree): string[] {
  // The watcher is forked twice, so that the program has no child that it did not start. The program stays in the
  // foreground, since a shell makes background jobs ignore SIGINT for good.
  const script = `
( (trap '' HUP TERM; PATH=${systemPath}; read -r _ <&3; ${onRelease}) >/dev/null 2>&1 & )
echo >&3
exec "$@" 3<&-`;
  return ["/bin/sh", "-c", script, "sh", ...argv];
}
