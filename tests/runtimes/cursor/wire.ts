import { bytesAt, decodeFields, encodeFields, type Field } from "../../../packages/runtimes/cursor/src/protobuf.ts";

export { bytesAt, decodeFields, integerAt, messageAt } from "../../../packages/runtimes/cursor/src/protobuf.ts";

/** A protobuf message, written as its fields by number. A list is a repeated field. */
export type Message = { [number: number]: Value | Value[] | undefined };
type Value = string | number | boolean | Buffer | Message;

export function encode(message: Message): Buffer {
  const fields = Object.entries(message).flatMap(([key, values]) =>
    [values ?? []].flat().map((value) => fieldOf(Number(key), value)),
  );
  return encodeFields(fields);
}

function fieldOf(number: number, value: Value): Field {
  if (typeof value === "number" || typeof value === "boolean") return { number, type: "varint", value: BigInt(value) };
  if (typeof value === "string" || Buffer.isBuffer(value)) return { number, type: "bytes", value: Buffer.from(value) };
  return { number, type: "bytes", value: encode(value) };
}

/** The fields of the message at a path of field numbers. */
export function at(fields: Field[], ...path: number[]): Field[] {
  return path.reduce((outer, number) => decodeFields(bytesAt(outer, number) ?? Buffer.alloc(0)), fields);
}

export function repeatedAt(fields: Field[], number: number): Field[][] {
  return fields.filter((field) => field.number === number).map(({ value }) => decodeFields(value as Buffer));
}

export function textAt(fields: Field[], number: number): string {
  return String(bytesAt(fields, number) ?? "");
}

/** An object as the entries of a map of `google.protobuf.Value`. */
export function entriesOf(object: object): Message[] {
  return Object.entries(object).map(([key, value]) => ({ 1: key, 2: jsonValue(value) }));
}

function jsonValue(value: unknown): Message | Buffer {
  if (value === null) return { 1: 0 };
  if (typeof value === "string") return { 3: value };
  if (typeof value === "boolean") return { 4: value };
  if (Array.isArray(value)) return { 6: { 1: value.map(jsonValue) } };
  if (typeof value === "object") return { 5: { 1: entriesOf(value) } };
  const double = Buffer.alloc(8);
  double.writeDoubleLE(Number(value));
  return encodeFields([{ number: 2, type: "fixed64", value: double }]);
}
