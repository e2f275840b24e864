import assert from "node:assert/strict";
import { test } from "node:test";
import { cheapest } from "../src/cheapest.js";

test("cheapest", () => {
  assert.equal(cheapest([5, 2, 9]), 2);
});
