import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * With this in their environment, the Node processes that tests start share their compiled code. One that has a
 * temporary folder of its own would otherwise compile everything again.
 */
export const compileCache = { NODE_COMPILE_CACHE: join(tmpdir(), "node-compile-cache") };
