// The `client` that an application may give the Modal adapters, in place of the SDK.

export interface ModalSandboxSpec {
  /** The Modal App that it is listed under, which is created if missing. */
  app: string;
  /** A tag in a public registry, or the id of a Modal Image (`im-…`). */
  image: string;
  /** Modal Secrets, by name. Their values become environment variables and never pass through this process. */
  secrets?: string[];
  /** Modal Volumes by name, under the paths at which to mount them. */
  volumes?: Record<string, string>;
  /** Cores. Both the reservation and the limit, as is `memoryMiB`. */
  cpu?: number;
  memoryMiB?: number;
  blockNetwork: boolean;
  /** Its longest life. Modal counts in seconds, so every time here is rounded up to one. */
  timeoutMs: number;
  /** Ends it once no command has run for this long, so that it does not outlive a client that died. */
  idleTimeoutMs?: number;
}

export interface ModalExecOptions {
  /** Absolute. */
  workdir?: string;
  env?: Record<string, string>;
  timeoutMs?: number;
}

export interface ModalProcess {
  stdin: WritableStream<Uint8Array>;
  stdout: ReadableStream<Uint8Array>;
  stderr: ReadableStream<Uint8Array>;
  /** The exit code, or 128 plus a signal's number. */
  wait(): Promise<number>;
}

export interface ModalFile {
  name: string;
  type: "file" | "directory" | "symlink";
  size: number;
}

/** Paths are absolute. Modal cannot signal one command: `terminate` is the only way to stop it early. */
export interface ModalSandbox {
  id: string;
  exec(argv: string[], options?: ModalExecOptions): Promise<ModalProcess>;
  /** Makes missing parents, as `writeFile` does. */
  makeDirectory(path: string): Promise<void>;
  writeFile(path: string, content: Uint8Array): Promise<void>;
  readFile(path: string): Promise<Uint8Array>;
  /** One folder's entries. */
  listFiles(path: string): Promise<ModalFile[]>;
  terminate(): Promise<void>;
  /** Closes the connection, and leaves the Sandbox running. */
  detach(): void;
}

/** All that Reins asks of Modal. Failures are `MODAL_FAILED`, or `INVALID_INPUT` if the SDK is not installed. */
export interface ModalClient {
  create(spec: ModalSandboxSpec): Promise<ModalSandbox>;
  /** The Sandbox with this id, if it is still running. */
  find(id: string): Promise<ModalSandbox | undefined>;
  close(): Promise<void>;
}
