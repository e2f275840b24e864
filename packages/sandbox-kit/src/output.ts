export interface OutputBuffer {
  add(chunk: Uint8Array): void;
  read(): { text: string; truncated: boolean };
}

/** Keeps the start and the end of a stream, `maxBytes` in all, and marks what it leaves out between them. */
export function outputBuffer(maxBytes: number): OutputBuffer {
  const headSize = Math.ceil(maxBytes / 2);
  const tailSize = maxBytes - headSize;
  const head: Uint8Array[] = [];
  let tail: Uint8Array[] = [];
  let tailBytes = 0;
  let total = 0;
  const lastBytes = (): Buffer => Buffer.concat(tail).subarray(Math.max(0, tailBytes - tailSize));

  return {
    add(chunk) {
      const room = Math.max(0, headSize - total);
      total += chunk.length;
      if (room > 0) head.push(chunk.subarray(0, room));
      if (chunk.length <= room) return;
      tail.push(chunk.subarray(room));
      tailBytes += chunk.length - room;
      if (tailBytes <= 2 * tailSize) return;
      tail = [lastBytes()];
      tailBytes = tailSize;
    },
    read() {
      if (total <= maxBytes) return { text: Buffer.concat([...head, ...tail]).toString(), truncated: false };
      // Either cut may fall inside a character.
      const start = Buffer.concat(head)
        .toString()
        .replace(/\uFFFD$/, "");
      const end = lastBytes()
        .toString()
        .replace(/^\uFFFD{1,3}/, "");
      return { text: `${start}\n[${total - maxBytes} bytes left out]\n${end}`, truncated: true };
    },
  };
}
