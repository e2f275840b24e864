// The manual's lists of events and error codes. `npm run snapshots` rewrites them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../../scripts/workspace.ts";
import { codesIn, describedCodes, errorTables, productSource } from "./errors-page.ts";
import { commonFields, eventsTable } from "./events-page.ts";

/** The part of a page that is written by hand. */
function introductionOf(page) {
  return /^[\s\S]*<!-- The rest is generated .*-->\n/.exec(readFileSync(page, "utf8"))[0];
}

test("the events page is current", async () => {
  const page = join(repository, "docs/events.md");
  const introduction = introductionOf(page);
  expect(commonFields.filter((name) => !introduction.includes(`\`${name}\``))).toEqual([]);
  await expect(`${introduction}\n${eventsTable()}`).toMatchFileSnapshot(page);
});

test("error-meanings.ts describes each code in the source once, and no other", () => {
  const source = productSource();
  const codes = codesIn(source);
  expect(codes).toContain("INVALID_INPUT");
  expect({
    undescribed: codes.filter((code) => !describedCodes.includes(code)),
    unused: describedCodes.filter((code) => !source.includes(`"${code}"`)),
    repeated: describedCodes.filter((code, at) => describedCodes.indexOf(code) !== at),
  }).toEqual({ undescribed: [], unused: [], repeated: [] });
});

test("the errors page is current", async () => {
  const page = join(repository, "docs/errors.md");
  await expect(`${introductionOf(page)}\n${errorTables()}`).toMatchFileSnapshot(page);
});
