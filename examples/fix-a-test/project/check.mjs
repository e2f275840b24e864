import assert from "node:assert/strict";
import { total } from "./total.mjs";

assert.equal(total([{ price: 4, quantity: 3 }]), 12);
console.log("ok");
