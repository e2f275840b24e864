// Just enough of protobuf's wire format to take a message apart and put it together again.

export type Field =
  | { number: number; type: "varint"; value: bigint }
  | { number: number; type: "bytes" | "fixed32" | "fixed64"; value: Buffer };

const wireTypes = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 };
const maxFieldNumber = 2 ** 29 - 1;

/** Throws on anything malformed, since another decoder might read such bytes differently. */
export function decodeFields(message: Buffer): Field[] {
  let position = 0;

  function take(length: number): Buffer {
    if (length > message.length - position) throw new Error("A field is cut short.");
    position += length;
    return message.subarray(position - length, position);
  }

  function varint(): bigint {
    let value = 0n;
    for (let shift = 0n; shift < 70n; shift += 7n) {
      const byte = take(1).readUInt8();
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw new Error("A number has more than ten bytes.");
  }

  function field(): Field {
    const tag = varint();
    const number = Number(tag >> 3n);
    if (number < 1 || number > maxFieldNumber) throw new Error("A field's number is out of range.");
    switch (Number(tag & 7n)) {
      case wireTypes.varint:
        return { number, type: "varint", value: varint() };
      case wireTypes.bytes:
        return { number, type: "bytes", value: take(Number(varint())) };
      case wireTypes.fixed32:
        return { number, type: "fixed32", value: take(4) };
      case wireTypes.fixed64:
        return { number, type: "fixed64", value: take(8) };
      default:
        throw new Error("A field has an unknown wire type.");
    }
  }

  const fields: Field[] = [];
  while (position < message.length) fields.push(field());
  return fields;
}

export function encodeFields(fields: Field[]): Buffer {
  return Buffer.concat(
    fields.flatMap((field) => {
      const tag = encodeVarint(BigInt(field.number * 8 + wireTypes[field.type]));
      if (field.type === "varint") return [tag, encodeVarint(field.value)];
      if (field.type === "bytes") return [tag, encodeVarint(BigInt(field.value.length)), field.value];
      return [tag, field.value];
    }),
  );
}

function encodeVarint(value: bigint): Buffer {
  const bytes: number[] = [];
  let rest = value;
  for (; rest >= 0x80n; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(rest)]);
}

/** The bytes of a field. If its number occurs twice, the last one wins, as in every protobuf decoder. */
export function bytesAt(fields: Field[], number: number): Buffer | undefined {
  const field = fields.findLast((candidate) => candidate.number === number);
  return field?.type === "bytes" ? field.value : undefined;
}

export function integerAt(fields: Field[], number: number): number | undefined {
  const field = fields.findLast((candidate) => candidate.number === number);
  return field?.type === "varint" ? Number(field.value) : undefined;
}

/** The fields of a nested message. One that is absent has none. */
export function messageAt(fields: Field[], number: number): Field[] {
  return decodeFields(bytesAt(fields, number) ?? Buffer.alloc(0));
}
