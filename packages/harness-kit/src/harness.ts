import type { ContinuedRuntime, RuntimeOptions, TaskResult } from "@reins/core";
import type { ModelNames } from "./model.ts";
import type { HarnessProcess } from "./process.ts";
import type { Relay } from "./relay.ts";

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

/** All that tells one command-line harness from another. */
export interface Harness extends ModelNames {
  /** Its key under `runtimes` in the host's configuration. */
  name: string;
  program: string;
  /** The npm package that installs the program. */
  package: string;
  testedVersion: string;
  /** What a provider must serve for it, in words that fit "It speaks only …". */
  api?: string;
  /** Variables that the adapter sets to isolate the harness, which `env` may not replace. */
  reserved?: string[];
  /** Variables that hold an API key. The first is the one that the harness reads. */
  keyVariables: [string, ...string[]];
  /** The variable from which it reads further certificate authorities, if that is not `NODE_EXTRA_CA_CERTS`. */
  authoritiesVariable?: string;
  loginHint: string;
  /** The user's own login, if there is one. Only looks at files and variables, since it runs before every run. */
  login?(configured: Environment): Promise<Account | undefined>;
  /** Machine-wide settings that outrank the adapter's: a file with matching content, or a folder that is not empty. */
  managed?(configured: Environment): { path: string; matching?: RegExp }[];
  drive(session: Session): Promise<TaskResult>;
  compilePolicy?: ContinuedRuntime["compilePolicy"];
}
