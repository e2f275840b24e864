import type { RunContext } from "../context/frame.ts";
import type { Scope } from "../journal/scope.ts";

export interface TextStream {
  write(scope: Scope, text: string): void;
  /** Says that the text is whole. A reply that breaks off is never ended, as it may break off within a secret. */
  end(): void;
}

/** Publishes a reply as it arrives. A secret comes in pieces, so what may be the start of one waits for the next. */
export function textStream(run: RunContext): TextStream {
  let held = "";
  let latest: Scope | undefined;
  return {
    write(scope, text) {
      const pending = held + text;
      const ready = pending.length - run.services.secrets.unfinishedLength(pending);
      held = pending.slice(ready);
      latest = scope;
      if (ready > 0) run.delta(scope, pending.slice(0, ready));
    },
    end() {
      if (latest && held) run.delta(latest, held);
      held = "";
    },
  };
}
