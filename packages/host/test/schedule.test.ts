import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseSchedule } from "../src/triggers/schedule.ts";

const minuteMs = 60_000;
const dayMs = 86_400_000;

/** Days on which the clocks change: by an hour, by half an hour, and at midnight. */
const changes = [
  ["Europe/Berlin", "2030-03-31"],
  ["Europe/Berlin", "2030-10-27"],
  ["America/New_York", "2030-03-10"],
  ["America/New_York", "2030-11-03"],
  ["Australia/Lord_Howe", "2030-04-07"],
  ["Australia/Lord_Howe", "2030-10-06"],
  ["America/Havana", "2030-03-10"],
  ["America/Havana", "2030-11-03"],
] as const;

/** The wall clock in each quarter of an hour around that day, by Intl alone. */
const around = changes.map(([zone, day]) => {
  const format = new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short", timeStyle: "short" });
  const from = Date.parse(day) - 2 * dayMs;
  const times = Array.from({ length: 5 * 96 }, (_, index) => from + index * 15 * minuteMs);
  return { zone, day, from, walls: times.map((time) => ({ time, wall: format.format(time) })) };
});

function firings(schedule, from, to) {
  const times = [];
  for (let time = schedule.after(from); time <= to; time = schedule.after(time)) times.push(time);
  return times;
}

test("a fixed time fires once on the day when the clocks change, as soon as the wall clock has reached it", async () => {
  const hours = fc.uniqueArray(fc.constantFrom(0, 1, 2, 3, 14), { minLength: 1, maxLength: 2 });
  const property = fc.asyncProperty(
    fc.constantFrom(...around),
    hours,
    fc.constantFrom(0, 15, 30, 45),
    (change, list, minute) => {
      const { zone, day, walls } = change;
      const reached = (wall) => walls.find((each) => each.wall >= wall).time;
      const twoDigits = (number) => String(number).padStart(2, "0");
      const expected = new Set(list.map((hour) => reached(`${day} ${twoDigits(hour)}:${twoDigits(minute)}`)));

      const schedule = parseSchedule(`${minute} ${list.join(",")} * * *`, zone);
      const found = firings(schedule, reached(`${day} 00:00`) - 1, reached(`${day} 23:45`));
      expect(found).toEqual([...expected].toSorted());
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 200 });
});

test("a step keeps its pace through the change", () => {
  for (const { zone, walls } of around) {
    const times = walls.slice(96, 320).map(({ time }) => time);
    expect(firings(parseSchedule("*/15 * * * *", zone), times[0] - 1, times.at(-1))).toEqual(times);
  }
});

test("daemons that look at different moments agree on the latest firing", async () => {
  const patterns = fc.constantFrom("30 2 * * *", "0 1,2 * * *", "20 */30 * * * *", "0 0 * * 0");
  const offset = fc.integer({ min: dayMs, max: 3 * dayMs });
  const property = fc.asyncProperty(
    fc.constantFrom(...around),
    patterns,
    offset,
    offset,
    ({ zone, from }, pattern, a, b) => {
      const schedule = parseSchedule(pattern, zone);
      const earlier = from + Math.min(a, b);
      const later = from + Math.max(a, b);
      expect(schedule.latestBetween(earlier, later)).toBe(firings(schedule, earlier, later).at(-1));
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 60 });
});

test("the latest of ten years of seconds is found", () => {
  const now = Date.parse("2040-01-01T00:00:00.700Z");
  expect(parseSchedule("* * * * * *").latestBetween(Date.parse("2030-01-01"), now)).toBe(now - 700);
});
