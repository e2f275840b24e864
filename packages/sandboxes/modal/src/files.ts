import { type ModalProcess, type ModalSandbox, messageOf, ReinsError, type SandboxFile } from "@reins/core";

export const stepFolder = "/step";
const longestName = 4096;

type Sink = (chunk: Uint8Array) => void;

/** Closes a command's input, passes on its output, and gives its exit code. */
export async function drain(command: ModalProcess, stdout: Sink, stderr: Sink): Promise<number> {
  const pass = async (stream: ReadableStream<Uint8Array>, sink: Sink): Promise<void> => {
    for await (const chunk of stream) sink(chunk);
  };
  // The command may have ended already.
  command.stdin.close().catch(() => {});
  try {
    return (await Promise.all([command.wait(), pass(command.stdout, stdout), pass(command.stderr, stderr)]))[0];
  } catch (cause) {
    if (ReinsError.is(cause)) throw cause;
    throw new ReinsError("MODAL_FAILED", `A command's output was lost on the way from Modal: ${messageOf(cause)}`, {
      hint: "Resume the run, or give the step a `retry`.",
    });
  }
}

function tooMuch(what: string): ReinsError {
  return new ReinsError("OUTPUT_LIMIT", `The output folder holds more than ${what}.`, {
    hint: "Write fewer or smaller files there, or raise `artifacts.maxFiles` or `artifacts.maxBytes` for the host. Add `type: store` if `artifacts` has no type.",
  });
}

function unreadable(why: string): ReinsError {
  return new ReinsError("OUTPUT_UNREADABLE", `The output folder could not be read: ${why}.`, {
    hint: "Leave its files readable, give them UTF-8 names, and use an image that has find and cat.",
  });
}

/** The step's code had the run of the Sandbox, so what comes back is bounded here, whatever sizes it reports. */
async function outputOf(sandbox: ModalSandbox, argv: string[], maxBytes: number, bound: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  const keep: Sink = (chunk) => {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooMuch(bound);
    chunks.push(chunk);
  };
  const exitCode = await drain(await sandbox.exec(argv, { workdir: stepFolder }), keep, () => {});
  if (exitCode !== 0) throw unreadable(`${argv[0]} exited with ${exitCode}`);
  return Buffer.concat(chunks);
}

/** The regular files under `output/`, sorted by name. `find` follows no link, not even one in the folder's place. */
export async function fetchOutput(
  sandbox: ModalSandbox,
  { maxFiles, maxBytes }: { maxFiles: number; maxBytes: number },
): Promise<SandboxFile[]> {
  const find = ["find", ".", "-path", "./output/*", "-type", "f", "-print0"];
  const listing = await outputOf(sandbox, find, maxFiles * longestName, `${maxFiles} files`);
  const paths = listing.toString().split("\0").slice(0, -1).sort();
  if (paths.length > maxFiles) throw tooMuch(`${maxFiles} files`);
  const files: SandboxFile[] = [];
  let room = maxBytes;
  for (const path of paths) {
    const name = path.slice("./output/".length);
    if (!path.startsWith("./output/") || name.split("/").some((part) => /^\.{0,2}$/.test(part))) {
      throw unreadable("find named a file outside it");
    }
    const content = new Uint8Array(await outputOf(sandbox, ["cat", path], room, `${maxBytes} bytes`));
    room -= content.length;
    files.push({ name, content });
  }
  return files;
}
