import { load } from "../load-unbash.cjs";

let parser: typeof import("unbash") | undefined;

/** Loaded at the first command, since it takes longer to load than all the rest of a run's tools. */
export function bashParser(): typeof import("unbash") {
  parser ??= load() as typeof import("unbash");
  return parser;
}
