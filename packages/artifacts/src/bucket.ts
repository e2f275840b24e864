// A small S3 client: signed requests, with retries.
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, ReinsError, storeErrors } from "@reins/core";
import { httpFetch } from "@reins/http-kit";
import { AwsV4Signer } from "aws4fetch";
import { bucketUrl, credentialsOf, type S3Settings } from "./options.ts";

const firstDelayMs = 200;
const maxDelayMs = 5000;
const mebibyte = 1024 * 1024;
/** For any answer but an object. A page of a listing names 1,000 keys of at most 1 KiB each. */
const maxAnswerBytes = 8 * mebibyte;
/** S3 states an object's length, but a proxy may leave it out or compress the object. */
const maxUnsizedObjectBytes = 256 * mebibyte;
/** A million objects. A removal that stops here has deleted those, so repeating it goes on. */
const maxListPages = 1000;

const notS3Hint = "Check that `artifacts.endpoint` is an S3 server, and that no proxy rewrites its answers.";

/** Keys are relative to the prefix. Every failure is `STORE_UNAVAILABLE`. */
export interface Bucket {
  name: string;
  put(key: string, content: Uint8Array): Promise<void>;
  get(key: string): Promise<Uint8Array | undefined>;
  delete(key: string): Promise<void>;
  /** The names in a folder, a page at a time. */
  list(folder: string): AsyncGenerator<string[]>;
}

interface Reply {
  /** 0 if there was no answer. */
  status: number;
  /** Undefined if there was no answer, or it cannot be S3's. */
  body?: Buffer;
  /** S3's name for the error, or why there is no body. */
  code?: string;
  /** Set if the status does not say what to do, as when a proxy or a certificate stood in the way. */
  hint?: string;
}

export function sha256(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("hex");
}

function elementTexts(xml: Buffer, name: string): string[] {
  return [...xml.toString().matchAll(new RegExp(`<${name}>([^<]*)</${name}>`, "g"))].map(([, text = ""]) => text);
}

function isWebPage(body: Buffer): boolean {
  return /^\s*<(!doctype )?html/i.test(body.toString("utf8", 0, 100));
}

function isTransient({ status, code }: Reply): boolean {
  return [0, 408, 429, 500, 502, 503, 504].includes(status) || code === "RequestTimeout";
}

/** The length that the server states for an object. Compressed, it says nothing of the memory that is needed. */
function maxObjectBytes({ headers }: Response): number {
  const statedLength = headers.has("content-encoding") ? 0 : Number(headers.get("content-length"));
  return statedLength || maxUnsizedObjectBytes;
}

/** Undefined once the body passes `maxBytes`. Leaving the loop closes the connection. */
async function readAtMost({ body }: Response, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of body ?? []) {
    length += chunk.length;
    if (length > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function openBucket(settings: S3Settings): Bucket {
  const { prefix, region, retries, timeoutMs } = settings;
  const base = bucketUrl(settings);
  const name = `s3://${settings.bucket}/${prefix}`;
  const urlOf = (key: string): string => base + (prefix + key).split("/").map(encodeURIComponent).join("/");

  async function sendOnce(method: string, url: string, content?: Uint8Array): Promise<Reply> {
    // With the body's hash signed, the server refuses an upload that changed on the way.
    const hash = { "x-amz-content-sha256": sha256(content ?? "") };
    const signer = new AwsV4Signer({ ...credentialsOf(settings), method, url, region, service: "s3", headers: hash });
    const { headers } = await signer.sign();
    headers.set("accept-encoding", "identity");
    try {
      const signal = AbortSignal.timeout(timeoutMs);
      const sent = content as Uint8Array<ArrayBuffer> | undefined;
      const response = await httpFetch(url, { method, headers, body: sent, signal, redirect: "manual" });
      const isObject = response.ok && method === "GET" && !new URL(url).search;
      const maxBytes = isObject ? maxObjectBytes(response) : maxAnswerBytes;
      const body = await readAtMost(response, maxBytes);
      if (!body) return { status: response.status, code: `and over ${maxBytes / mebibyte} MiB`, hint: notS3Hint };
      // A server's web console answers 200 to anything, so an upload to it would seem to have been kept.
      if (response.ok && !isObject && isWebPage(body)) {
        return { status: response.status, code: "and a web page", hint: notS3Hint };
      }

      // The rest of an error's body may quote the request, and with it the session token.
      const code = response.ok ? undefined : elementTexts(body, "Code").find((text) => /^\w{1,60}$/.test(text));
      return { status: response.status, body, code };
    } catch (error) {
      const { name: kind, cause = error } = error as Error;
      const code = kind === "TimeoutError" ? `no answer in ${timeoutMs} ms` : messageOf(cause) || "no connection";
      return { status: 0, code, hint: ReinsError.is(cause) ? cause.hint : undefined };
    }
  }

  function failure(method: string, reply: Reply): ReinsError {
    const { status, code } = reply;
    const reason = status === 0 ? `failed (${code})` : `was answered with ${[status, code].filter(Boolean).join(" ")}`;
    return storeErrors.unavailable(name, `a ${method} to ${base.host} ${reason}`, reply.hint ?? hintFor(reply));
  }

  function hintFor(reply: Reply): string {
    if (isTransient(reply)) return "Check `artifacts.endpoint` and that the server is up, then try again.";
    if (reply.code === "NoSuchBucket") return "Create the bucket, or correct `artifacts.bucket`.";
    const keys = `${settings.accessKeyIdEnv} and ${settings.secretAccessKeyEnv}`;
    return `Check \`artifacts.region\`, ${keys}, and that the key may put, get, list and delete under the prefix.`;
  }

  /** Undefined for an object that does not exist. A key is its content's hash, so any request is safe to retry. */
  async function send(method: string, url: string, content?: Uint8Array): Promise<Buffer | undefined> {
    for (let tries = 0; ; tries++) {
      const reply = await sendOnce(method, url, content);
      if (reply.body && reply.status >= 200 && reply.status < 300) return reply.body;
      if (reply.code === "NoSuchKey" && method !== "PUT") return undefined;
      if (!isTransient(reply) || tries >= retries) throw failure(method, reply);
      const delayMs = Math.min(firstDelayMs * 2 ** tries, maxDelayMs);
      const jitter = 0.5 + Math.random() / 2;
      await sleep(delayMs * jitter);
    }
  }

  return {
    name,
    async put(key, content) {
      await send("PUT", urlOf(key), content);
    },
    get: (key) => send("GET", urlOf(key)),
    async delete(key) {
      await send("DELETE", urlOf(key));
    },
    async *list(folder) {
      const query = new URLSearchParams({ "list-type": "2", prefix: `${prefix}${folder}/`, delimiter: "/" });
      for (let pages = 0; pages < maxListPages; pages++) {
        const page = (await send("GET", `${base}?${query}`)) ?? Buffer.alloc(0);
        yield elementTexts(page, "Key").map((key) => key.slice(key.lastIndexOf("/") + 1));
        const [next] = elementTexts(page, "NextContinuationToken");
        if (!next || next === query.get("continuation-token")) return;
        query.set("continuation-token", next);
      }
      throw storeErrors.unavailable(name, `${base.host} lists over ${maxListPages} pages for one run`, notS3Hint);
    },
  };
}
