import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/total.js";

test("total", () => {
  assert.equal(total(4, 3), 12);
});
