import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { type Artifact, type CodeStep, ReinsError, type SandboxFile } from "@reins/core";
import { redactText } from "../call/redaction.ts";
import { artifactsSeenFrom, saveArtifact } from "../context/artifacts.ts";
import type { Frame } from "../context/frame.ts";
import { hold, labelsOfArtifact } from "../context/labels.ts";
import { noticeOnce } from "../context/notices.ts";
import { readBlob } from "../journal/codec.ts";
import { sha256 } from "../journal/digest.ts";
import { cutResultsFolder, keys } from "../journal/keys.ts";

const mediaTypes: Record<string, string> = {
  ".csv": "text/csv",
  ".txt": "text/plain",
  ".md": "text/markdown",
  ".html": "text/html",
  ".json": "application/json",
  ".pdf": "application/pdf",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

/** Tool results that were too long to show are artifacts too, but they are no step's files. */
function isFile({ name }: Pick<Artifact, "name">): boolean {
  return !name.startsWith(cutResultsFolder);
}

/** The step holds the labels of every artifact that `inputFiles` could give it. */
export function holdInputLabels(frame: Frame): void {
  if (!frame.labels) return;
  for (const artifact of frame.run.journal.ledger.artifacts.filter(isFile)) {
    hold(frame, labelsOfArtifact(frame, artifact));
  }
}

/**
 * The artifacts of earlier steps, under `input/`. If two names conflict, as `a` and `a/b` do, the later artifact wins.
 */
export async function inputFiles(frame: Frame, step: CodeStep): Promise<SandboxFile[]> {
  const { run } = frame;
  const artifacts = artifactsSeenFrom(frame).filter(isFile).reverse();
  await frame.scope.flush();
  const files = new Map<string, SandboxFile>();
  const folders = new Set<string>();
  for (const { id, name } of artifacts) {
    const above = [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
    if (files.has(name) || folders.has(name) || above.some((folder) => files.has(folder))) continue;
    for (const folder of above) folders.add(folder);
    const content = await readBlob(run.services.store, run.id, id);
    if (run.root.peek(keys.redacted(id)) !== undefined) throw redactedInput(step, name);
    files.set(name, { name: `input/${name}`, content });
  }
  return [...files.values()];
}

function redactedInput({ id }: CodeStep, name: string): ReinsError {
  const message = `The code of "${id}" did not run: its input ${JSON.stringify(name)} holds [redacted] in place of a secret.`;
  return new ReinsError("REDACTED_VALUE", message, { hint: "Keep credentials out of output files." });
}

/** Keeps all of a step's files as artifacts, or none. */
export function saveFiles(frame: Frame, step: CodeStep, left: SandboxFile[]): void {
  if (left.length === 0) return;
  const { journal, services } = frame.run;
  const { maxRunFiles, maxRunBytes } = services.code.artifactLimits;
  const files = left.map((file) => withoutSecrets(frame, step, file));
  const sizes = [
    ...journal.ledger.artifacts.filter(isFile).map(({ size }) => size),
    ...files.map(({ content }) => content.length),
  ];
  const refuse = (bound: string, option: string): never => {
    throw new ReinsError("OUTPUT_LIMIT", `With those of "${step.id}", the run's artifacts would pass ${bound}.`, {
      hint: `Write less, or raise \`artifacts.${option}\` in the host configuration. Add \`type: store\` if \`artifacts\` has no type.`,
    });
  };
  if (sizes.length > maxRunFiles) refuse(`${maxRunFiles} files`, "maxRunFiles");
  if (sizes.reduce((sum, size) => sum + size) > maxRunBytes) refuse(`${maxRunBytes} bytes`, "maxRunBytes");
  for (const { name, content } of files) {
    saveArtifact(frame, name, mediaTypes[extname(name).toLowerCase()] ?? "application/octet-stream", content);
  }
}

/**
 * Redacts the host's secrets from a file's name and text. A binary file that holds one is refused, since redacting
 * would corrupt it.
 */
function withoutSecrets(frame: Frame, { id }: CodeStep, file: SandboxFile): SandboxFile {
  const { run } = frame;
  const name = run.services.secrets.redact(file.name);
  const refuse = (why: string, hint: string): never => {
    throw new ReinsError("CODE_FAILED", `The code of "${id}" left ${JSON.stringify(name)}, ${why}.`, { hint });
  };
  if (!isFile(file)) refuse(`but ${cutResultsFolder} is kept for tool results`, "Use another folder.");
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(file.content);
  const redacted = redactText(run, text);
  if (redacted === text) return { name, content: file.content };
  if (!isUtf8(file.content)) refuse("which holds one of the host's secrets", "Keep credentials out of output files.");
  const content = Buffer.from(redacted);
  run.root.child(keys.redacted(sha256(content))).mark({ type: "value", value: true });
  noticeOnce(frame, "warning", `The artifact ${JSON.stringify(name)} is kept with [redacted] in place of a secret.`);
  return { name, content };
}
