export { actionTool } from "./action.ts";
export type { ToolsetSetup } from "./define.ts";
export { commandEnvironment } from "./shell.ts";
export { builtInToolset } from "./toolset.ts";
