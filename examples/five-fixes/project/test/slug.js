import assert from "node:assert/strict";
import { test } from "node:test";
import { slug } from "../src/slug.js";

test("slug", () => {
  assert.equal(slug("Big Red Kettle"), "big-red-kettle");
  assert.equal(slug(" Kettle "), "kettle");
});
