import { messageOf, ReinsError } from "@reins/core";
import type { RunContext } from "../context/frame.ts";
import { Halt } from "../context/halt.ts";
import { noticeOnce } from "../context/notices.ts";
import type { FileLog } from "../context/workspace.ts";

export function fileLogOf(run: RunContext): FileLog {
  const { id, definition, services, journal, root } = run;
  return {
    runId: id,
    definition,
    store: services.store,
    secrets: services.secrets,
    records: journal.ledger.files,
    append(key, body) {
      journal.append({ key }, body);
    },
    addBlob: (content) => journal.addBlob(content),
    notice: (level, message) => noticeOnce({ run }, level, message),
    flush: () => root.flush(),
    fatal(cause) {
      if (cause instanceof Halt) throw cause;
      const error = ReinsError.is(cause) ? cause : new ReinsError("WORKSPACE_FAILED", messageOf(cause), { cause });
      throw new Halt({ type: "fatal", error });
    },
  };
}
