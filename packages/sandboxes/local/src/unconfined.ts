import type { Sandbox } from "@reins/core";
import { endingWithHost, runProcess } from "@reins/sandbox-kit";
import { launch } from "./launch.ts";

/** For `sandbox: none`. Limits time, output and memory and ends the process tree, but confines nothing. */
export function unconfined(): Sandbox {
  return {
    name: "none",
    check: async () => [],
    exec: (request) =>
      launch(request, async (prepared, { cwd }) => {
        const { result } = await runProcess({ ...prepared, argv: endingWithHost(prepared.argv), cwd });
        return result;
      }),
  };
}
