// One measured run: `node child.js MODULE TASK SIZE FILE [DATABASE]`. The clock starts once the subject's imports have loaded.
import { existsSync, readFileSync } from "node:fs";
import { scriptedModel } from "./work.js";

const [module, task, size, file, database] = process.argv.slice(2);
const subject = await import(module);
const start = performance.now();
const result = await subject[task]({ size: Number(size), file, database, model: scriptedModel(Number(size)) });
const ms = performance.now() - start;

/** Reads a counter from Linux's /proc, in bytes. Node's own figure for peak memory would include the parent's. */
function counter(source, name, unit) {
  const path = `/proc/self/${source}`;
  if (!existsSync(path)) return undefined;
  return Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(readFileSync(path, "utf8"))?.[1]) * unit;
}

// A task gives its output, or `{ output, ms }` if only part of it is to be timed.
const measured = { ms, written: counter("io", "write_bytes", 1), peak: counter("status", "VmHWM", 1024) };
console.log(JSON.stringify({ ...measured, ...(typeof result === "string" ? { output: result } : result) }));
process.exit();
