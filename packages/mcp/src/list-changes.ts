import type { Client } from "@modelcontextprotocol/client";

export interface ListChanges {
  /** Grows whenever the server's tools may have changed. */
  count(): number;
  /** Counts a write as a possible change, since the notification may arrive after the result of the call. */
  noteWrite(): void;
}

/** Follows `notifications/tools/list_changed` on a connected client. */
export function watchListChanges(client: Client, timeout: number): ListChanges {
  let count = 0;
  const markChanged = (): void => {
    count++;
  };
  client.setNotificationHandler("notifications/tools/list_changed", markChanged);

  const canChange = client.getServerCapabilities()?.tools?.listChanged === true;
  // In the newer protocol, notices come only through a subscription. While there is none, no list is trusted.
  let missesNotices = canChange && client.getProtocolEra() === "modern";

  async function subscribe(): Promise<void> {
    const subscription = await client.listen({ toolsListChanged: true }, { timeout });
    missesNotices = !subscription.honoredFilter.toolsListChanged;
    markChanged();
    await subscription.closed;
    missesNotices = true;
  }
  if (missesNotices) subscribe().catch(() => undefined);

  return {
    count() {
      if (missesNotices) markChanged();
      return count;
    },
    noteWrite() {
      if (canChange) markChanged();
    },
  };
}
