import { createHost } from "@reins/host";
import { expect, onTestFinished, test } from "vitest";

test.each(["20.19.0", "22.17.1"])("a host on Node %s says which Node it needs", async (value) => {
  const real = Object.getOwnPropertyDescriptor(process.versions, "node");
  Object.defineProperty(process.versions, "node", { value });
  onTestFinished(() => void Object.defineProperty(process.versions, "node", real));

  await expect(createHost({ store: "memory:" })).rejects.toThrow(`needs Node 22.18 or later, and this is ${value}`);
});
