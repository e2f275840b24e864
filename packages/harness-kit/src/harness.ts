import type { ContinuedRuntime, RuntimeOptions, TaskResult } from "@reins/core";
import type { ModelNames } from "./model.ts";
import type { HarnessProcess } from "./process.ts";
import type { Relay } from "./relay.ts";

// A harness is a vendor's agent program, such as Claude Code, that calls its own model. Reins starts it with its own
// tools switched off, and serves it the governed ones.

export type Environment = Record<string, string>;

/** Who pays for the model, and how the harness proves it. */
export interface Account {
  payer: "login" | "key";
  /** Variables that carry the credential. */
  env?: Environment;
  /** The user's credential files, by the path under the private home at which each is linked. */
  links?: Record<string, string>;
}

/** One start of a harness. Whatever it starts or writes is gone when the task ends. */
export interface Session extends Relay {
  options: RuntimeOptions;
  account: Account;
  /** The harness's own name for the model. */
  model: string;
  /** The private home. */
  home: string;
  /** The empty folder in which the harness runs. It never sees the workspace. */
  cwd: string;
  /** Writes a file under the private home, and gives its absolute path. */
  write(path: string, content: string): Promise<string>;
  start(args: string[], env?: Environment): HarnessProcess;
}

/** Everything in which one command-line harness differs from another. */
export interface Harness extends ModelNames {
  /** Its key under `runtimes` in the host's configuration. */
  name: string;
  program: string;
  /** The npm package that installs the program. */
  package: string;
  testedVersion: string;
  /** The API that a provider must serve for this harness, in words that complete "It speaks only …". */
  api?: string;
  /** Variables that the adapter sets to isolate the harness, which `env` may not replace. */
  reserved?: string[];
  /** Variables that hold an API key. The first is the one that the harness reads. */
  keyVariables: [string, ...string[]];
  /** The variable from which the harness reads extra certificate authorities, if that is not `NODE_EXTRA_CA_CERTS`. */
  authoritiesVariable?: string;
  /** How to log in, as a sentence with no full stop. */
  loginHint: string;
  /** The user's own login, if there is one. Only looks at files and variables, since it runs before every run. */
  login?(configured: Environment): Promise<Account | undefined>;
  /** Machine-wide settings that outrank the adapter's: a file with matching content, or a folder that is not empty. */
  managed?(configured: Environment): { path: string; matching?: RegExp }[];
  /** Starts the harness, relays what it does to the session, and gives its answer. */
  drive(session: Session): Promise<TaskResult>;
  compilePolicy?: ContinuedRuntime["compilePolicy"];
}
