import { domainToASCII } from "node:url";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decideHost, matchesHost, parseHostPattern } from "../src/index.ts";

const seeded = { seed: 19, numRuns: 300 };
const holds = async (...args) => await fc.assert(fc.property(...args), seeded);
const allows = (list, hostname, port = 443, address = undefined) =>
  decideHost(list, { hostname, port }, address).decision === "allow";

const label = fc.stringMatching(/^[a-zäéñ][a-z0-9äéñ]{0,6}$/);
const name = fc.array(label, { minLength: 1, maxLength: 3 }).map((labels) => `${labels.join(".")}.test`);
const port = fc.integer({ min: 1, max: 65_535 });
const spelling = fc
  .subarray([
    (text) => text.normalize("NFD"),
    (text) => domainToASCII(text),
    (text) => text.toUpperCase(),
    (text) => `${text}.`,
    (text) => text.replace(".", "。"),
  ])
  .map((changes) => (text) => changes.reduce((spelt, change) => change(spelt), text));

test("case, a final dot and either form of an international name spell one host", async () => {
  await holds(name, spelling, spelling, port, (host, inList, asked, number) => {
    expect(decideHost([inList(host)], { hostname: asked(host), port: number })).toMatchObject({
      decision: "allow",
      host: domainToASCII(host) + (number === 443 ? "" : `:${number}`),
    });
  });
});

test("an entry matches no name that only begins or ends like it", async () => {
  await holds(name, label, spelling, (host, extra, spell) => {
    for (const other of [`${extra}${host}`, `${host}${extra}`, `${host}.${extra}`]) {
      expect(allows([host, `*.${host}`], spell(other))).toBe(false);
    }
    for (const other of [`${extra}@${host}`, `${host}/${extra}`, `${host}#`]) expect(allows([host], other)).toBe(false);
    expect(allows([host], spell(`${extra}.${host}`))).toBe(false);
  });
});

test("a wildcard matches every name below its domain, and not the domain", async () => {
  await holds(name, name, spelling, spelling, (domain, below, inList, asked) => {
    expect(allows([`*.${inList(domain)}`], asked(`${below}.${domain}`))).toBe(true);
    expect(allows([`*.${inList(domain)}`], asked(domain))).toBe(false);
  });
});

test("an entry with a port matches that port alone", async () => {
  await holds(fc.oneof(name, fc.ipV4()), port, port, (host, listed, asked) => {
    expect(allows([`${host}:${listed}`], host, listed)).toBe(true);
    expect(allows([`${host}:${listed}`], host, asked)).toBe(listed === asked);
  });
});

test("every spelling of an address is that address", async () => {
  await holds(fc.ipV4(), (address) => {
    const number = address.split(".").reduce((sum, byte) => sum * 256 + Number(byte), 0);
    for (const spelt of [`${number}`, `0x${number.toString(16)}`, `::ffff:${address}`, `[::FFFF:${address}]`]) {
      expect([allows([address], spelt), allows([spelt], address)]).toEqual([true, true]);
      expect(allows(["*"], spelt)).toBe(allows(["*"], address));
    }
  });
  await holds(fc.ipV6(), port, (address, number) => {
    const compressed = new URL(`http://[${address}]`).hostname;
    for (const entry of [address, compressed, `[${address.toUpperCase()}]:${number}`]) {
      expect(allows([entry], compressed, number)).toBe(true);
    }
  });
});

test("the entry that a refusal suggests allows that host", async () => {
  await holds(fc.oneof(name, fc.ipV4(), fc.ipV6()), port, (host, number) => {
    const [, entry] = /add "(.*)"/.exec(decideHost([], { hostname: host, port: number }).reason);
    expect(allows([entry], host, number)).toBe(true);
  });
});

test("no text makes deciding throw, or puts anything but a host's characters in the reason", async () => {
  await holds(fc.string({ unit: "binary" }), fc.string(), (hostname, entry) => {
    expect(decideHost([entry], { hostname, port: 443 }).host).toMatch(/^[\w.:?[\]-]*$/);
  });
});

test.each(["", "https://a.test", "a.test/x", "u@a.test", "a.test:", "a.test:0", "a.test:65536", "a..test", ".a.test"])(
  "%j is not a host",
  (text) => {
    expect(parseHostPattern(text)).toBeUndefined();
    expect(matchesHost(text, { hostname: "a.test", port: 443 })).toBe(false);
  },
);

test.each(["a*.test", "a.*", "*a.test", "*.*.test", "*.", "*.0.1", "10.0.0.0/8", "fe80::1%eth0", "%61.test"])(
  "%j is not a pattern",
  (text) => expect(parseHostPattern(text)).toBeUndefined(),
);

// These addresses are only compared. Nothing is looked up or connected to.
test.each([
  [["a.test"], "a.test", "1.2.3.4", true],
  [["a.test"], "a.test", "10.0.0.5", false],
  [["a.test", "*"], "a.test", "::ffff:10.0.0.5", false],
  [["a.test", "10.0.0.5"], "a.test", "10.0.0.5", true],
  [["a.test", "10.0.0.5:8443"], "a.test", "10.0.0.5", false],
  [["10.0.0.5"], "a.test", "10.0.0.5", false],
  [["localhost"], "localhost", "::1", true],
  [["localhost"], "localhost", "10.0.0.5", false],
  [["*"], "localhost", "127.0.0.1", false],
  [["*.localhost"], "a.localhost", "127.0.0.1", false],
])("under %j, %s at %s is allowed: %s", (list, hostname, address, expected) => {
  expect(allows(list, hostname, 443, address)).toBe(expected);
});
