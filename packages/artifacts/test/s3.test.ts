import { createHash, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { memoryStore } from "@reins/store-memory";
import { storeSuite } from "@reins/testkit";
import { beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { hasS3, type S3Server, s3Keys, startS3 } from "../../../tests/support/s3.ts";
import { freePort, needs } from "../../../tests/support/services.ts";
import { withS3Blobs } from "../src/index.ts";
import { bucketUrl, optionsSchema } from "../src/options.ts";

const hashOf = (text) => createHash("sha256").update(text).digest("hex");
const blobs = (...texts) => new Map(texts.map((text) => [hashOf(text), Buffer.from(text)]));
const create = (store, id, held, release = true) =>
  store.create(
    { id, name: "test", createdAt: 1 },
    { holder: "test", ttlMs: 60_000 },
    { position: 0, records: ["{}"], blobs: held, state: { status: "completed", pending: [] }, release },
  );
const read = async (store, id, text) => Buffer.from(await store.blob(id, hashOf(text))).toString();

beforeEach(() => {
  for (const [name, value] of Object.entries({ ...s3Keys, AWS_SESSION_TOKEN: undefined })) vi.stubEnv(name, value);
});

describe.runIf(needs("rclone", hasS3))("on a real S3 server", () => {
  let s3: S3Server;
  beforeAll(async () => {
    s3 = await startS3();
    return s3.stop;
  });
  function setUp(more = {}, inner = memoryStore()) {
    const prefix = `tests/${randomUUID()}`;
    const store = withS3Blobs(inner, { endpoint: s3.endpoint, bucket: s3.bucket, prefix, ...more });
    return { store, inner, prefix, objects: () => s3.objects(prefix) };
  }

  for (const { name, run } of storeSuite({ open: () => setUp().store, watches: true, due: true, values: true }))
    test(name, run);

  test("a blob goes to the bucket and not to the store, and those from before stay readable", async () => {
    const { store, inner, objects } = setUp();
    await create(inner, "old", blobs("kept in the store"));
    await create(store, "a:b@c", blobs("kept in the bucket", ""));
    expect(objects()).toHaveLength(2);
    expect(await inner.blob("a:b@c", hashOf("kept in the bucket"))).toBeUndefined();
    expect(await read(store, "a:b@c", "kept in the bucket")).toBe("kept in the bucket");
    expect(await read(store, "a:b@c", "")).toBe("");
    expect(await read(store, "old", "kept in the store")).toBe("kept in the store");
  });

  test("an object that was changed or deleted is refused by name", async () => {
    const { store, objects, prefix } = setUp();
    await create(store, "run", blobs("true"));
    writeFileSync(objects()[0], "fake");
    await expect(read(store, "run", "true")).rejects.toThrow(/s3:\/\/runs\/tests\/.* no longer matches its hash/);
    const sharingThePrefix = setUp({ prefix }).store;
    await create(sharingThePrefix, "run");
    await sharingThePrefix.remove("run");
    await expect(read(store, "run", "true")).rejects.toMatchObject({
      code: "STORE_DAMAGED",
      message: expect.stringContaining("is missing"),
    });
  });

  test("removing a run deletes its objects alone, and none while it is held", async () => {
    const { store, objects } = setUp();
    await create(store, "run", blobs("one", "two"));
    await create(store, "run-2", blobs("one"), false);
    await expect(store.remove("run-2")).rejects.toMatchObject({ code: "RUN_BUSY" });
    await store.remove("run");
    expect(objects()).toEqual([expect.stringContaining("/run-2/")]);
  });

  test("a removal that the server refuses leaves the run to be removed again", async () => {
    const { store, objects } = setUp();
    await create(store, "run", blobs("one"));
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", "not-the-secret");
    await expect(store.remove("run")).rejects.toThrow(/403/);
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", s3Keys.AWS_SECRET_ACCESS_KEY);
    await store.remove("run");
    expect(objects()).toEqual([]);
  });

  test("a wrong key or bucket is named, and nothing is committed", async () => {
    await expect(setUp({ bucket: "absent" }).store.check()).rejects.toMatchObject({
      hint: expect.stringContaining("Create the bucket"),
    });
    vi.stubEnv("OTHER_SECRET", "not-the-secret");
    const { store } = setUp({ secretAccessKeyEnv: "OTHER_SECRET" });
    await expect(create(store, "run", blobs("one"))).rejects.toMatchObject({
      code: "STORE_UNAVAILABLE",
      message: expect.stringContaining("403 SignatureDoesNotMatch"),
      hint: expect.stringContaining("OTHER_SECRET"),
    });
    expect(await store.get("run")).toBeUndefined();
  });
});

describe("on a scripted server", () => {
  async function serve(reply, options = {}) {
    const requests = [];
    const server = createServer((request, response) => {
      requests.push(request.resume());
      const [status, body, headers] = reply(requests.length, request) ?? [];
      if (status) response.writeHead(status, headers).end(body);
    });
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    onTestFinished(() => void server.close().closeAllConnections());
    const endpoint = `http://127.0.0.1:${server.address().port}`;
    return { requests, store: withS3Blobs(memoryStore(), { endpoint, bucket: "runs", retries: 2, ...options }) };
  }

  test("a busy or silent server is tried again", async () => {
    const { store, requests } = await serve((count) => [[503], undefined, [200]][count - 1], { timeoutMs: 1500 });
    await create(store, "run", blobs("one"));
    expect(requests).toHaveLength(3);
  });

  test.each([
    [500, 3],
    [403, 1],
    [307, 1],
  ])("status %i is final after %i requests, and its body is not quoted", async (status, count) => {
    vi.stubEnv("AWS_SESSION_TOKEN", "session-token");
    const { store, requests } = await serve((_, { headers }) => [
      status,
      `<Code>Refused</Code><Message>${headers["x-amz-security-token"]}</Message>`,
      { location: "/elsewhere" },
    ]);
    await expect(create(store, "run", blobs("one"))).rejects.toThrow(new RegExp(`with ${status} Refused\\.$`));
    expect(requests.map(({ headers }) => headers["x-amz-security-token"])).toEqual(Array(count).fill("session-token"));
  });

  test("a listing is followed to its last page", async () => {
    const page = (text, next = "") => [200, `<Key>reins/run/${hashOf(text)}</Key>${next}`];
    const { store, requests } = await serve((_, { method, url }) => {
      if (method === "DELETE") return [204];
      return url.includes("token=a%2Bb")
        ? page("two")
        : page("one", "<NextContinuationToken>a+b</NextContinuationToken>");
    });
    await create(store, "run");
    await store.remove("run");
    const deleted = requests.filter(({ method }) => method === "DELETE").map(({ url }) => url);
    expect(deleted).toEqual(["one", "two"].map((text) => `/runs/reins/run/${hashOf(text)}`));
  });

  const gzipped = (mebibytes) => Buffer.concat(Array(mebibytes).fill(gzipSync(Buffer.alloc(2 ** 20))));

  test.each([200, 403])("an answer with status %i is refused once it is larger than any of S3's", async (status) => {
    const { store, requests } = await serve(() => [status, gzipped(9), { "content-encoding": "gzip" }]);
    await expect(store.check()).rejects.toThrow(`answered with ${status} and over 8 MiB`);
    await expect(create(store, "run", blobs("one"))).rejects.toThrow("over 8 MiB");
    expect(requests).toHaveLength(2);
  });

  test("a large object is read, but not one that unpacks without end", async () => {
    const large = "x".repeat(9 * 2 ** 20);
    const answers = [[200], [200, large], [200, gzipped(4000), { "content-encoding": "gzip" }]];
    const { store } = await serve((count) => answers[count - 1]);
    await create(store, "run", blobs(large));
    expect(await read(store, "run", large)).toHaveLength(large.length);
    await expect(read(store, "run", large)).rejects.toThrow("over 256 MiB");
  });

  test("an endpoint that answers everything with a web page is refused, and nothing is committed", async () => {
    const { store } = await serve(() => [200, "<!doctype html><title>Console</title>"]);
    await expect(store.check()).rejects.toThrow("200 and a web page");
    await expect(create(store, "run", blobs("one"))).rejects.toThrow("200 and a web page");
    expect(await store.get("run")).toBeUndefined();
  });

  test("a listing that never ends is given up, and the run stays", async () => {
    const { store } = await serve((count) => [200, `<NextContinuationToken>${count}</NextContinuationToken>`]);
    await create(store, "run");
    await expect(store.remove("run")).rejects.toThrow("over 1000 pages");
    expect(await store.get("run")).toBeDefined();
  }, 60_000);

  test("a server that is down is reported", async () => {
    const endpoint = `http://127.0.0.1:${await freePort()}`;
    await expect(withS3Blobs(memoryStore(), { endpoint, bucket: "runs", retries: 0 }).check()).rejects.toThrow(
      /ECONNREFUSED/,
    );
  });

  test("without credentials no run starts", async () => {
    vi.stubEnv("AWS_ACCESS_KEY_ID", undefined);
    await expect(create((await serve(() => [200])).store, "run")).rejects.toThrow(
      /AWS_ACCESS_KEY_ID, which is not set/,
    );
  });
});

test.each([
  [{}, /artifacts.bucket: This is required/],
  [{ bucket: "s3://runs" }, /name alone/],
  [{ bucket: "runs", secretAccessKey: "x" }, /Did you mean "secretAccessKeyEnv"/],
  [{ bucket: "runs", prefix: "a/../b" }, /artifacts.prefix/],
  [{ bucket: "runs", endpoint: "http://user:password@127.0.0.1" }, /without credentials/],
])("the options %j are refused", (options, message) => {
  expect(() => withS3Blobs(memoryStore(), options)).toThrow(message);
});

test.each([
  [{ bucket: "runs", region: "eu-west-1" }, "https://runs.s3.eu-west-1.amazonaws.com/"],
  [{ bucket: "my.runs" }, "https://s3.us-east-1.amazonaws.com/my.runs/"],
  [{ bucket: "runs", endpoint: "https://example.com/s3" }, "https://example.com/s3/runs/"],
  [{ bucket: "runs", endpoint: "https://example.com", pathStyle: false }, "https://runs.example.com/"],
])("the bucket of %j is at %s", (options, url) => {
  expect(bucketUrl(optionsSchema.parse(options)).href).toBe(url);
});
