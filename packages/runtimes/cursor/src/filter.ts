import { allowedExecutors, refusedExecutors } from "./executors.ts";
import { bytesAt, decodeFields, encodeFields, type Field, integerAt, messageAt } from "./protobuf.ts";

/** What becomes of one message from Cursor's service. */
export interface Filtered {
  /** What the SDK is given in its place, if anything. */
  forward?: Buffer;
  /** Words from the service to the user, which the SDK would present as the model's. */
  notice?: string;
  /** The executor that was asked for, and will not run. */
  refused?: string;
  /** A tool that the service asks to run on its own side, although it was switched off. */
  ungoverned?: string;
}

// Field numbers in the messages of `agent.v1`.
const serverMessage = { update: 1, execute: 2, checkpoint: 3, blob: 4, abortExecution: 5, query: 7 };
const update = { textDelta: 1 };
const textDelta = { text: 1, isServerNotice: 2 };
const execution = { id: 1, executionId: 15 };
const query = { id: 1, mcpSignIn: 11 };

/** Tracing and options, which come beside an execution's arguments. */
const executionMetadata = [execution.id, execution.executionId, 19, 55, 57, 58, 59];
const queryNames = new Map([
  [2, "web_search"],
  [9, "web_fetch"],
  [12, "generate_image"],
]);

/**
 * Decides what becomes of one `AgentServerMessage`. A forwarded message is rebuilt from the fields that were checked,
 * with the one unchecked part last, so that the SDK's decoder cannot find a second request in it.
 */
export function filterMessage(message: Buffer): Filtered {
  const known: number[] = Object.values(serverMessage);
  const field = decodeFields(message).findLast(({ number }) => known.includes(number));
  if (!field) return {};
  if (field.type !== "bytes") throw new Error(`Field ${field.number} is not a message.`);
  switch (field.number) {
    case serverMessage.execute:
      return filterExecution(decodeFields(field.value));
    case serverMessage.query:
      return filterQuery(decodeFields(field.value));
    case serverMessage.update: {
      const delta = messageAt(decodeFields(field.value), update.textDelta);
      if (integerAt(delta, textDelta.isServerNotice)) return { notice: String(bytesAt(delta, textDelta.text) ?? "") };
    }
  }
  return { forward: encodeFields([field]) };
}

function filterExecution(fields: Field[]): Filtered {
  const ids = fields.filter(
    ({ number, type }) =>
      (number === execution.id && type === "varint") || (number === execution.executionId && type === "bytes"),
  );
  const allowed = fields.findLast(({ number, type }) => allowedExecutors.has(number) && type === "bytes");
  if (allowed) return { forward: nested(serverMessage.execute, [...ids, allowed]) };
  const asked = fields.findLast(({ number }) => !executionMetadata.includes(number))?.number ?? 0;
  return {
    // Given a request with no arguments, the SDK tells the service that it has no such executor.
    forward: nested(serverMessage.execute, ids),
    refused: refusedExecutors.get(asked) ?? `number ${asked}`,
  };
}

/**
 * A query asks for permission. The SDK grants most by itself, so only a sign-in, which it always declines, is
 * forwarded.
 */
function filterQuery(fields: Field[]): Filtered {
  const ids = fields.filter(({ number, type }) => number === query.id && type === "varint");
  const asked = fields.findLast(({ number }) => number !== query.id);
  if (asked?.number === query.mcpSignIn && asked.type === "bytes") {
    return { forward: nested(serverMessage.query, [...ids, asked]) };
  }
  const number = asked?.number ?? 0;
  return { ungoverned: queryNames.get(number) ?? `number ${number}` };
}

function nested(number: number, fields: Field[]): Buffer {
  return encodeFields([{ number, type: "bytes", value: encodeFields(fields) }]);
}
