import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useAction } from "../data/hooks.ts";
import { hasToken, setToken, signIn } from "../data/session.ts";
import { Empty, ErrorMessage } from "../parts/common.tsx";

const wrongToken = "That token is wrong, or from an earlier start of the server. Use the address that it printed last.";

export function SignIn(): JSX.Element {
  const [refused, setRefused] = useState(hasToken());
  const { error, run } = useAction();
  function onSubmit(event: JSX.TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    setToken(String(new FormData(event.currentTarget).get("token")));
    setRefused(false);
    void run(async () => {
      const accepted = await signIn();
      setRefused(!accepted);
    });
  }
  return (
    <form class="locked" onSubmit={onSubmit}>
      <Empty icon="approval" title="This page needs its token">
        Open the address that <code>reins serve</code> printed, or paste it here.
      </Empty>
      <div class="actions">
        <input
          name="token"
          type="password"
          aria-label="Token"
          placeholder="Address or token"
          autocomplete="off"
          required
        />
        <button type="submit" class="button primary">
          Open
        </button>
      </div>
      <ErrorMessage message={error ?? (refused ? wrongToken : undefined)} />
    </form>
  );
}
