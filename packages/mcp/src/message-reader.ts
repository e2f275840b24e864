import { type JSONRPCMessage, parseJSONRPCMessage } from "@modelcontextprotocol/client";
import { messageSizeGuard } from "./limits.ts";

export interface MessageSink {
  message(message: JSONRPCMessage): void;
  /** A line that is not a message, such as a banner or a log record. */
  noise(line: string): void;
}

const newline = 0x0a;

/**
 * Splits a server's standard output into messages, one a line.
 * Throws at a line that has over `maxBytes` or too many values.
 */
export function messageReader(maxBytes: number, sink: MessageSink): (chunk: Buffer) => void {
  let pieces: Buffer[] = [];
  let checkSize = messageSizeGuard(maxBytes);

  function append(piece: Buffer): void {
    checkSize(piece);
    pieces.push(piece);
  }

  function endLine(): void {
    const line = Buffer.concat(pieces).toString().trim();
    pieces = [];
    checkSize = messageSizeGuard(maxBytes);
    const message = messageIn(line);
    if (message) sink.message(message);
    else if (line !== "") sink.noise(line);
  }

  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(newline); end !== -1; end = chunk.indexOf(newline, start)) {
      append(chunk.subarray(start, end));
      endLine();
      start = end + 1;
    }
    append(chunk.subarray(start));
  };
}

/** A message is never looked for inside other text: a log line may quote a reply that was meant for someone else. */
function messageIn(line: string): JSONRPCMessage | undefined {
  try {
    // Many serializers write `"error": null` beside a result.
    const fields = Object.entries(JSON.parse(line)).filter(([, value]) => value !== null);
    return parseJSONRPCMessage(Object.fromEntries(fields));
  } catch {
    return undefined;
  }
}
