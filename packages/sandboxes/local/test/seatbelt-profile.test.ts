// Only the text of the profile is checked here, on any system.
import { expect, test } from "vitest";
import { seatbeltProfile } from "../src/seatbelt-profile.ts";

const layout = {
  writable: true,
  masked: [{ path: '/w/a/say "hi"\\', isFolder: false }],
  locked: ["/w/policy.yaml"],
  pinned: ["/w/a"],
  placeholders: [{ path: "/w/link", link: "policy.yaml" }],
};
const lines = ({ network = false, writable = true, scratch = false }) =>
  seatbeltProfile(
    { workspace: "/w", network },
    { ...layout, writable },
    { own: ["/t/own"], shared: ["/t"], scratch },
  ).split("\n");
const writing = '(allow file-read-data file-write* (subpath "/w"))';

test("it denies by default, and the denials of paths come after the grant that they narrow", () => {
  const profile = lines({});
  expect(profile.slice(0, 2)).toEqual(["(version 1)", "(deny default)"]);
  expect(profile.slice(profile.indexOf(writing) + 1)).toEqual([
    '(deny file-write-unlink (literal "/w"))',
    '(deny file-write-unlink (literal "/w/a"))',
    '(deny file-write-unlink (literal "/w/link"))',
    '(deny file-write* file-link (subpath "/w/policy.yaml"))',
    '(deny file-read-data file-write* file-link (subpath "/w/a/say \\"hi\\"\\\\"))',
  ]);
});

test("a read-only or scratch command gets no writing in the workspace", () => {
  expect(lines({ writable: false })).not.toContain(writing);
  expect(lines({ scratch: true })).not.toContain(writing);
  expect(lines({ scratch: true })).toContain('(deny file-read-data (subpath "/w"))');
});

test.each(["com.apple.SecurityServer", "com.apple.bsd.dirhelper", "com.apple.ocspd"])(
  "%s, which TLS needs, is reachable only with the network",
  (service) => {
    const reaches = (options) => lines(options).includes(`(allow mach-lookup (global-name "${service}"))`);
    expect([{}, { network: true }, { network: true, scratch: true }].map(reaches)).toEqual([false, true, false]);
  },
);

test("the network is granted only when it is on, and never to a scratch command", () => {
  const online = (options) => lines(options).some((line) => line.includes("network-"));
  expect([{}, { network: true }, { network: true, scratch: true }].map(online)).toEqual([false, true, false]);
});
