import type { Transport } from "@modelcontextprotocol/client";
import { isJsonObject } from "@reins/core";

/**
 * The SDK refuses a server over any odd field in its reply to `initialize`, such as a missing version. So it is given
 * only the fields that Reins uses. Call this before the client connects.
 */
export function simplifyHandshake(transport: Transport): void {
  const start = transport.start.bind(transport);
  // The client sets its handler just before it starts the transport.
  transport.start = () => {
    const deliver = transport.onmessage;
    let isFirstReply = true;
    transport.onmessage = (message, extra) => {
      if (!isFirstReply || !("result" in message)) return deliver?.(message, extra);
      isFirstReply = false;
      deliver?.({ ...message, result: essentialFields(message.result) }, extra);
    };
    return start();
  };
}

function essentialFields({ protocolVersion, capabilities }: Record<string, unknown>): Record<string, unknown> {
  const { tools, resources } = isJsonObject(capabilities) ? capabilities : {};
  const listChanged = isJsonObject(tools) && tools.listChanged === true;
  return {
    protocolVersion,
    capabilities: { ...(tools ? { tools: { listChanged } } : {}), ...(resources ? { resources: {} } : {}) },
    serverInfo: { name: "", version: "" },
  };
}
