import { createSecrets } from "@reins/engine";
import { expect, test } from "vitest";
import { seeded } from "../../../tests/support/choices.ts";
import { createTokens } from "../src/setup/tokens.ts";

const never = new Promise(() => {});

/** A session that obtains one token and closes. */
async function visit(tokens, owner, token) {
  const closed = Promise.resolve();
  tokens.collect(owner, "a test", closed)(token);
  await closed;
}

test("many users add nothing to another's secrets, and only the latest idle ones are remembered", async () => {
  const tokens = createTokens(createSecrets());
  const running = tokens.secretsFor({ id: "busy" }, never);
  await visit(tokens, { id: "busy" }, "made-up-busy");
  for (let user = 0; user < 1500; user++) await visit(tokens, { id: `u${user}` }, `made-up-${user}`);
  const counts = Array.from({ length: 1500 }, (_, user) => tokens.secretsFor({ id: `u${user}` }).list().length);
  expect(counts).toEqual([...Array(500).fill(0), ...Array(1000).fill(1)]);
  expect(running.list().map(({ plain }) => plain)).toEqual(["made-up-busy"]);
  expect(tokens.secretsFor({ id: "busy" })).toBe(running);
});

test.each([{ id: "ann" }, undefined])("for %j, a token in use outlasts any number of others", async (owner) => {
  const { below } = seeded(3);
  const tokens = createTokens(createSecrets());
  const secrets = tokens.secretsFor({ id: "ann" }, never);
  tokens.collect(owner, "a test", never)("made-up-steady");
  const renew = tokens.collect(owner, "a test", never);
  for (let round = 0; round < 300; round++) {
    const token = `made-up-${round}-x`;
    if (below(2)) renew(token);
    else await visit(tokens, owner, token);
    expect(secrets.redact(`made-up-steady ${token}`)).toBe("[redacted] [redacted]");
    expect(secrets.list().length).toBeLessThanOrEqual(35);
  }
});
