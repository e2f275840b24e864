import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseDuration, parseTime } from "../src/language/time.ts";

const unitMs = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const options = { seed: 20 };

test("a duration is its amount times its unit", async () => {
  const property = fc.property(
    fc.nat(3650),
    fc.constantFrom(...Object.keys(unitMs)),
    fc.constantFrom("", " "),
    (amount, unit, gap) => {
      expect(parseDuration(`${amount}${gap}${unit}`)).toBe(amount * unitMs[unit]);
    },
  );
  await fc.assert(property, options);
});

test("a time is the same instant in every offset, and is refused without one", async () => {
  const instants = fc.integer({ min: 86_400_000, max: Date.UTC(9999, 0) });
  const property = fc.property(instants, fc.integer({ min: -14 * 60, max: 14 * 60 }), (instant, minutes) => {
    const local = new Date(instant + minutes * 60_000).toISOString().slice(0, -1);
    const offset = (minutes < 0 ? "-" : "+") + new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
    expect(parseTime(local + offset)).toBe(instant);
    expect(() => parseTime(local)).toThrow("has no offset");
  });
  await fc.assert(property, options);
});

test("any value gives a whole number or a refusal with a hint", async () => {
  const nearMisses = fc.stringMatching(
    /^-?\d{0,4}\.?\d? ?[a-zM]{0,2}$|^\d{4}-[01]\d-[0-3]\dT[0-2]\d:[0-6]\d(:[0-6]\d)?(Z|[+-]\d\d:\d\d)$/,
  );
  const property = fc.property(
    fc.oneof(fc.jsonValue(), nearMisses),
    fc.constantFrom(parseDuration, parseTime),
    (value, parse) => {
      let parsed: number;
      try {
        parsed = parse(value);
      } catch (error) {
        expect(error).toMatchObject({ code: "INVALID_INPUT", hint: expect.any(String) });
        return;
      }
      expect(Number.isSafeInteger(parsed)).toBe(true);
    },
  );
  await fc.assert(property, { ...options, numRuns: 500 });
});

test.each([
  [parseDuration, "30", "has no unit"],
  [parseDuration, "1M", "minutes or months"],
  [parseDuration, "2 months", "no fixed length"],
  [parseDuration, "1y", "no fixed length"],
  [parseDuration, "1h30m", "is not a duration"],
  [parseDuration, -1, "is not a duration"],
  [parseDuration, "3651d", "too long"],
  [parseTime, "01/02/2030", "is not an ISO time"],
  [parseTime, "2030-02-30T00:00:00Z", "is not a time that exists"],
  [parseTime, "2030-01-01T24:00:00Z", "is not a time that exists"],
])("%o refuses %j", (parse, value, message) => {
  expect(() => parse(value)).toThrow(message);
});
