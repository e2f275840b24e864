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

/** The eight built-in tools. They report what a call would touch; whether it may is for the caller to decide. */
export function builtInToolset(setup: ToolsetSetup): Tool[] {
  const makers = [readTool, writeTool, editTool, globTool, grepTool, shellTool, webFetchTool, webSearchTool];
  return makers.map((make) => make(setup));
}
