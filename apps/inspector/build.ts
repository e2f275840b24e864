import { mkdirSync, writeFileSync } from "node:fs";
import { page } from "./src/index.ts";

mkdirSync("dist", { recursive: true });
writeFileSync("dist/index.js", `export const page = ${JSON.stringify(page)};\n`);
