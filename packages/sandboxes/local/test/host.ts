// A host for tests to kill. It runs one request, and prints what the command printed.
import { localSandbox, unconfined } from "../src/index.ts";

const [name, json = ""] = process.argv.slice(2);
const sandbox = name === "none" ? unconfined() : localSandbox();
console.log("starting");
const { stdout } = await sandbox.exec({ ...JSON.parse(json), signal: new AbortController().signal });
process.stdout.write(stdout);
