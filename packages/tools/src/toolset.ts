import type { Tool } from "@reins/core";
import type { ToolsetSetup } from "./define.ts";
import { editTool } from "./files/edit.ts";
import { readTool } from "./files/read.ts";
import { writeTool } from "./files/write.ts";
import { globTool } from "./search/glob.ts";
import { grepTool } from "./search/grep.ts";
import { shellTool } from "./shell.ts";
import { webFetchTool } from "./web/fetch.ts";
import { webSearchTool } from "./web/search.ts";

/** The eight built-in tools. Each reports what a call would touch, and leaves authorization to the caller. */
export function builtInToolset(setup: ToolsetSetup): Tool[] {
  const factories = [readTool, writeTool, editTool, globTool, grepTool, shellTool, webFetchTool, webSearchTool];
  return factories.map((create) => create(setup));
}
