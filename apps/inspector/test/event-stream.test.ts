import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readEventStream } from "../page/data/event-stream.ts";

const texts = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("data: x", "\n\nevent: failure", "é😀"));
const failure = { code: "STORE_FAILED", message: "The store is gone." };

test("a stream gives the same events and failure however its bytes are split", async () => {
  const holdsFor = async (sentTexts, chunkSize, fails) => {
    const sent = sentTexts.map((text) => ({ type: "text.delta", text }));
    const messages = sent.map((event, index) => `${index % 2 ? `id: ${index}\n` : ""}data: ${JSON.stringify(event)}`);
    const last = fails ? `event: failure\ndata: ${JSON.stringify(failure)}` : "event: end\ndata: {}";
    const bytes = Buffer.from(`${[": still here", ...messages, last].join("\n\n")}\n\n`);
    const chunks = [];
    for (let start = 0; start < bytes.length; start += chunkSize) chunks.push(bytes.subarray(start, start + chunkSize));

    const batches = await Array.fromAsync(readEventStream(ReadableStream.from(chunks)));

    expect(batches.flatMap(({ events }) => events)).toEqual(sent);
    expect(batches.flatMap((batch) => batch.failure ?? [])).toEqual(fails ? [failure] : []);
  };
  const property = fc.asyncProperty(fc.array(texts), fc.integer({ min: 1, max: 200 }), fc.boolean(), holdsFor);
  await fc.assert(property, { seed: 15, numRuns: 50 });
});
