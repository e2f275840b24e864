export { type Hold, hold, type Placeholder } from "./hold.ts";
export { type Layout, planLayout } from "./layout.ts";
export { type OutputBuffer, outputBuffer } from "./output.ts";
export { contains } from "./paths.ts";
export { type ProcessRequest, type ProcessResult, runProcess } from "./process.ts";
export { type ProtectedFinder, type ProtectedMatch, protectedFinder } from "./protected.ts";
export { collectOutput, withScratch } from "./scratch.ts";
export { systemPath, tether } from "./tether.ts";
