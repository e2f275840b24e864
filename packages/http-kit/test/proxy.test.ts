import * as fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { networkEnvironment, proxyFor, proxyPasswords } from "../src/index.ts";

const proxy = "http://proxy.test:8080";
const isProxied = (url, NO_PROXY = "") =>
  proxyFor(new URL(url), { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY }) !== undefined;
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 13, numRuns: 500 });

afterEach(() => vi.unstubAllEnvs());

test("each scheme has its own variable, and lower case wins", () => {
  const env = { HTTPS_PROXY: "http://upper.test", https_proxy: "lower.test:3128", http_proxy: " " };
  expect(proxyFor(new URL("https://far.test"), env).url.href).toBe("http://lower.test:3128/");
  expect(proxyFor(new URL("http://far.test"), env)).toBeUndefined();
  expect(proxyFor(new URL("https://far.test"), { ...env, no_proxy: "far.test" })).toBeUndefined();
});

test.each([
  "localhost",
  "LOCALHOST.",
  "app.localhost",
  "127.8.9.1",
  "2130706433",
  "[::1]",
  "[::ffff:127.0.0.1]",
  "0.0.0.0",
])("%s is loopback, and direct", (host) => expect(isProxied(`http://${host}:8080`)).toBe(false));

test.each([
  ["corp.test", "https://git.corp.test", "https://notcorp.test"],
  [".corp.test", "https://corp.test", "https://corp.test.far.test"],
  ["a.test, *.CORP.test b.test", "https://git.corp.test", "https://c.test"],
  ["corp.test:443", "https://corp.test", "http://corp.test"],
  ["192.0.2.0/25", "http://192.0.2.127", "http://192.0.2.128"],
  ["192.0.2.1:81,2.1", "http://192.0.2.1:81", "http://192.0.2.1"],
  ["2001:db8::1", "http://[2001:db8:0::1]", "http://[2001:db8::2]"],
  ["[2001:db8::1]:81", "http://[2001:db8::1]:81", "http://[2001:db8::1]"],
  ["2001:db8::/64,192.0.2.0/33", "http://[2001:db8::9]", "http://192.0.2.0"],
])("NO_PROXY=%s covers %s, and not %s", (list, covered, other) => {
  expect(isProxied(covered, list)).toBe(false);
  expect(isProxied(other, list)).toBe(true);
});

test("NO_PROXY=* covers everything", () => expect(isProxied("https://far.test", "*")).toBe(false));

test("no list makes loopback proxied, or hides the entry after it", async () => {
  await check(fc.string({ unit: fc.constantFrom(..."01af:./[]*, %") }), (list) => {
    expect(isProxied("http://127.0.0.1", list)).toBe(false);
    expect(isProxied("http://[2001:db8::1]", `${list},2001:db8::1`)).toBe(false);
  });
});

test("a block covers exactly the addresses that share its prefix", async () => {
  await check(fc.nat(255), fc.nat(255), fc.integer({ min: 24, max: 32 }), (first, other, bits) => {
    const isInside = first >> (32 - bits) === other >> (32 - bits);
    expect(isProxied(`http://192.0.2.${other}`, `192.0.2.${first}/${bits}`)).toBe(!isInside);
  });
});

test("a password is never shown and can always be redacted, however it is written", async () => {
  const filler = fc.string({ unit: fc.constantFrom(..."a1@:/?#% \\") });
  await check(fc.constantFrom("http://", "socks5://", ""), filler, filler, (scheme, before, after) => {
    const password = `${before}hunter2${after}`;
    const env = { HTTPS_PROXY: `${scheme}ann:${password}@proxy.test:8080` };
    let shown = "";
    try {
      shown = proxyFor(new URL("https://far.test"), env).description;
    } catch (error) {
      shown = `${error.message} ${error.hint}`;
    }
    expect(shown).toMatch(/^the proxy http:\/\/proxy\.test:8080 that|^HTTPS_PROXY is not the address/);
    expect(shown).not.toContain("hunter2");
    expect(proxyPasswords(env).some((known) => known.includes("hunter2"))).toBe(true);
  });
});

test("a child's own proxy replaces the inherited one in both cases, and loopback is added to its exceptions", () => {
  for (const name of Object.keys(networkEnvironment())) vi.stubEnv(name, undefined);
  expect(networkEnvironment()).toEqual({});
  vi.stubEnv("https_proxy", "http://inherited.test");
  vi.stubEnv("no_proxy", "corp.test");
  const direct = "corp.test,127.0.0.1,localhost,::1";

  expect(networkEnvironment({ HTTPS_PROXY: proxy, OTHER: "1" })).toEqual({
    HTTPS_PROXY: proxy,
    NO_PROXY: direct,
    no_proxy: direct,
  });
});

test("a password that is an ordinary word is a secret only in its place", () => {
  expect(proxyPasswords({ HTTPS_PROXY: "http://ann:password@proxy.test:8080" })).toEqual([":password@"]);
});
