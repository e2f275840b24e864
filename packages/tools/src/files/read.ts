import { type FileHandle, lstat } from "node:fs/promises";
import { ReinsError, type Tool, type ToolContext, type ToolOutput } from "@reins/core";
import { imageType } from "@reins/core/internal";
import { z } from "zod";
import { defineBuiltIn, pathSchema, type ToolsetSetup } from "../define.ts";
import { joinLines, remark, textFor } from "../text.ts";
import { diskPath } from "./borrowed.ts";
import { folderText, listFolder } from "./folder.ts";
import { withFile, withFileErrors } from "./open.ts";
import { type ByteSource, type PageRequest, readExactly, readPage } from "./page.ts";
import { pageText } from "./page-text.ts";
import { authorizedLocation, pathFacts } from "./paths.ts";
import { isBinary, isPdf, sniffBytes } from "./sniff.ts";

const artifactPrefix = "artifact:";
const maxImageBytes = 5 * 1024 * 1024;

/** An image, or a file that is not shown. */
const descriptionText = textFor(
  z.object({ path: z.string(), totalBytes: z.number(), mediaType: z.string().optional(), note: z.string().optional() }),
  ({ path, totalBytes, mediaType = "binary", note }) =>
    joinLines(`[${path}: ${mediaType}, ${totalBytes} bytes]`, remark(note)),
);

export function readTool({ confinement, maxOutputBytes }: ToolsetSetup): Tool {
  return defineBuiltIn({
    name: "read",
    description:
      "Read a text file, an image, a PDF's text or an artifact of this run (artifact:<id>), or list a folder. Each " +
      "line is shown after its number and a |, which are not in the file. Long text comes in pages. A program gets " +
      "only text files, whole and unnumbered.",
    realm: "files",
    kind: "read",
    input: z.strictObject({
      path: pathSchema.describe("Relative to the workspace, or absolute."),
      offset: z.int().min(0).optional().describe("The first line to read, counting from 1."),
      limit: z.int().min(1).optional().describe("The most lines to read."),
      byteOffset: z.int().min(0).optional().describe("Start at this byte, as when going on within a very long line."),
    }),
    inspect: ({ path }) => (path.startsWith(artifactPrefix) ? {} : pathFacts(confinement, path, "read")),
    toText: (result) => pageText(result) ?? folderText(result) ?? descriptionText(result),
    async run(request, context) {
      const { path } = request;
      const maxBytes = Math.min(maxOutputBytes, context.constraints.maxOutputBytes ?? Infinity);
      const read = (source: ByteSource): Promise<ToolOutput> => readSource(source, request, maxBytes, context);
      if (path.startsWith(artifactPrefix)) return read(await artifactSource(path, context));
      const location = await authorizedLocation(confinement, path, "read", context);
      const onDisk = diskPath(confinement, location.real);
      const stats = await withFileErrors(path, () => lstat(onDisk));
      if (stats.isDirectory() && !context.exact) {
        return { output: await withFileErrors(path, async () => listFolder(confinement, location, request)) };
      }
      return withFile(onDisk, path, (file, { size }) => read(fileSource(file, size)));
    },
  });
}

async function readSource(
  source: ByteSource,
  request: PageRequest,
  maxBytes: number,
  context: ToolContext,
): Promise<ToolOutput> {
  const head = await source.read(0, sniffBytes);
  const mediaType = imageType(head);
  // With byteOffset, a step or a program asks for a page as a model would get it.
  if (context.exact && request.byteOffset === undefined) {
    if (mediaType || isBinary(head)) throw notText(request.path);
    return { output: await readExactly(source, request, context) };
  }

  if (isPdf(head) && !context.exact) {
    const { pdfText } = await import("./pdf.ts");
    const text = await pdfText(source, request.path, context.signal);
    return { output: await readPage(bufferSource(text), request, maxBytes, context) };
  }

  const metadata = { path: request.path, totalBytes: source.size };
  if (mediaType && source.size > maxImageBytes) {
    return {
      output: { ...metadata, mediaType, note: `An image over ${maxImageBytes} bytes is not shown. Scale it down.` },
    };
  }
  if (mediaType) {
    const data = (await source.read(0, source.size)).toString("base64");
    return { output: { ...metadata, mediaType }, media: [{ type: "image", data, mediaType }] };
  }
  if (isBinary(head)) {
    const note = "A binary file is not shown as text. Nor is UTF-16: only UTF-8 is read.";
    return { output: { ...metadata, binary: true, note } };
  }
  return { output: await readPage(source, request, maxBytes, context) };
}

function notText(path: string): ReinsError {
  return new ReinsError("NOT_UTF8", `${path} is not UTF-8 text: it is an image, a binary file or UTF-16.`, {
    hint: "Convert it with a command, such as `iconv -f utf-16 -t utf-8` or `base64`. For its size and kind, pass byteOffset: 0.",
  });
}

function fileSource(file: FileHandle, size: number): ByteSource {
  return {
    size,
    async read(position, length) {
      const buffer = Buffer.allocUnsafe(length);
      let filled = 0;
      while (filled < length) {
        const { bytesRead } = await file.read(buffer, filled, length - filled, position + filled);
        if (bytesRead === 0) break;
        filled += bytesRead;
      }
      return buffer.subarray(0, filled);
    },
  };
}

async function artifactSource(path: string, context: ToolContext): Promise<ByteSource> {
  const content = await context.readArtifact(path.slice(artifactPrefix.length));
  if (!content) {
    throw new ReinsError("FILE_NOT_FOUND", `This run has no ${path}.`, { hint: "Use the id exactly as it was given." });
  }
  return bufferSource(Buffer.from(content.buffer, content.byteOffset, content.byteLength));
}

function bufferSource(bytes: Buffer): ByteSource {
  return { size: bytes.length, read: async (position, length) => bytes.subarray(position, position + length) };
}
