import assert from "node:assert/strict";
import { test } from "node:test";
import { expiry } from "../src/expiry.js";

test("expiry", () => {
  assert.equal(expiry(1000, "2s"), 3000);
});
