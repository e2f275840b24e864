// The host's methods for what runs did to files. The code for git loads when one is first called.
import type { Host } from "../api/host.ts";
import type { Target } from "../changes/run-files.ts";
import type { HostView } from "./view.ts";

type Methods = Pick<Host, "changes" | "diff" | "undo" | "apply">;

export function changeMethods(view: HostView): Methods {
  const { parts, tenant, find, storeForStreaming } = view;

  async function targetOf(reference: string): Promise<Target> {
    const run = await find(reference);
    return { workspace: parts.files, store: storeForStreaming(run), run };
  }

  return {
    async changes(runId) {
      const { changesOfRun } = await import("../changes/methods.ts");
      return changesOfRun(await targetOf(runId));
    },

    async diff(runId, options) {
      const { diffRun } = await import("../changes/methods.ts");
      return diffRun(await targetOf(runId), options, tenant !== undefined);
    },

    async undo(runId, options) {
      const { undoRun } = await import("../changes/methods.ts");
      return parts.beforeClosing(undoRun(await targetOf(runId), options));
    },

    async apply(runId, options) {
      const { applyRun } = await import("../changes/methods.ts");
      return parts.beforeClosing(applyRun(await targetOf(runId), options));
    },
  };
}
