import { type ModalProcess, type ModalSandbox, messageOf, ReinsError, type SandboxFile } from "@reins/core";

export const stepFolder = "/step";
const maxPathBytes = 4096;

type Sink = (chunk: Uint8Array) => void;

/** Closes a command's input, passes on its output, and gives its exit code. */
export async function drain(command: ModalProcess, stdout: Sink, stderr: Sink): Promise<number> {
  const forward = async (stream: ReadableStream<Uint8Array>, sink: Sink): Promise<void> => {
    for await (const chunk of stream) sink(chunk);
  };
  // The command may have ended already.
  command.stdin.close().catch(() => {});
  try {
    const [exitCode] = await Promise.all([
      command.wait(),
      forward(command.stdout, stdout),
      forward(command.stderr, stderr),
    ]);
    return exitCode;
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

/**
 * A command's standard output. The limit is enforced here, since the step's code could have changed any program there.
 */
async function outputOf(sandbox: ModalSandbox, argv: string[], maxBytes: number, limitText: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  const collect: Sink = (chunk) => {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooMuch(limitText);
    chunks.push(chunk);
  };
  const command = await sandbox.exec(argv, { workdir: stepFolder });
  const exitCode = await drain(command, collect, () => {});
  if (exitCode !== 0) throw unreadable(`${argv[0]} exited with ${exitCode}`);
  return Buffer.concat(chunks);
}

/** The regular files under `output/`, sorted by name. `find` follows no link, not even one in the folder's place. */
export async function fetchOutput(
  sandbox: ModalSandbox,
  { maxFiles, maxBytes }: { maxFiles: number; maxBytes: number },
): Promise<SandboxFile[]> {
  const find = ["find", ".", "-path", "./output/*", "-type", "f", "-print0"];
  const listing = await outputOf(sandbox, find, maxFiles * maxPathBytes, `${maxFiles} files`);
  const paths = listing.toString().split("\0").slice(0, -1).sort();
  if (paths.length > maxFiles) throw tooMuch(`${maxFiles} files`);

  const files: SandboxFile[] = [];
  let bytesLeft = maxBytes;
  for (const path of paths) {
    const name = path.slice("./output/".length);
    if (!path.startsWith("./output/") || name.split("/").some((part) => /^\.{0,2}$/.test(part))) {
      throw unreadable("find named a file outside it");
    }
    const content = new Uint8Array(await outputOf(sandbox, ["cat", path], bytesLeft, `${maxBytes} bytes`));
    bytesLeft -= content.length;
    files.push({ name, content });
  }
  return files;
}
