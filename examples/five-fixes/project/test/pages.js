import assert from "node:assert/strict";
import { test } from "node:test";
import { pages } from "../src/pages.js";

test("pages", () => {
  assert.equal(pages(21, 10), 3);
});
