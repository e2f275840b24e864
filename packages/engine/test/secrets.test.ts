import { expect, test } from "vitest";
import { seeded } from "../../../tests/support/choices.ts";
import { createSecrets } from "../src/journal/secrets.ts";
import { parseExactly } from "../src/language/exact-json.ts";
import { textStream } from "../src/task/text-stream.ts";

/** Secrets are in capitals and the text is not, so any capital that is left is a leak. */
function sample(seed) {
  const { below, pick, some } = seeded(seed);
  const keys = [0, 1].map(() => Array.from({ length: 8 + below(12) }, () => pick([..."QZ"])).join(""));
  const secrets = createSecrets();
  for (const key of keys) secrets.add(key);
  const text = some(12, () => pick([`${pick(keys)} `, "word ", "é\n"])).join("");
  const cuts = [0, ...some(6, () => below(text.length)), text.length].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, index) => ({ start: cuts[index], end }));
  return { secrets, text, pieces };
}

test("a piece of a text shows nothing of a secret and all of the rest, wherever it is cut", () => {
  for (let seed = 1; seed <= 300; seed++) {
    const { secrets, text, pieces } = sample(seed);
    const shown = pieces.map(({ start, end }) =>
      secrets.redact(text.slice(start, end), { before: text.slice(0, start), after: text.slice(end) }),
    );
    expect(shown.join("").replaceAll("[redacted]", ""), `seed ${seed}`).toBe(text.replace(/[QZ]/g, ""));
  }
});

test("a streamed text shows nothing of a secret and all of the rest, however it arrives", () => {
  for (let seed = 1; seed <= 300; seed++) {
    const { secrets, text, pieces } = sample(seed);
    let shown = "";
    const stream = textStream({ services: { secrets }, delta: (_scope, piece) => (shown += secrets.redact(piece)) });
    for (const { start, end } of pieces) stream.write({}, text.slice(start, end));
    stream.end();
    expect(shown.replaceAll("[redacted]", ""), `seed ${seed}`).toBe(text.replace(/[QZ]/g, ""));
  }
});

test("one line of a private key is a secret too", () => {
  const line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7";
  const secrets = createSecrets();
  secrets.add(`-----BEGIN PRIVATE KEY-----\n${line}\n-----END PRIVATE KEY-----`);
  expect(secrets.redact(`2: ${line}`)).toBe("2: [redacted]");
});

test("every whole number in JSON keeps its digits", () => {
  const { below, some } = seeded(7);
  for (let round = 0; round < 300; round++) {
    const digits = `${1 + below(9)}${some(24, () => below(10)).join("")}`;
    const { value } = parseExactly(`{"a\\"${digits}": [-${digits}, "${digits}", 0.${digits}]}`);
    const [number, text, fraction] = value[`a"${digits}`];
    expect([String(number), text, fraction]).toEqual([`-${digits}`, digits, Number(`0.${digits}`)]);
  }
});
