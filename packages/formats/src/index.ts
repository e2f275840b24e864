export { loadConfig, loadPolicy, loadVariables } from "./data-files.ts";
export { findExperts } from "./experts/find.ts";
export { loadExperts } from "./experts/load.ts";
export { detectKind } from "./kind.ts";
export { defineManifest, type LoadedManifest, loadManifest, parseManifest } from "./manifest.ts";
export { loadMcpServers } from "./mcp-servers.ts";
export { loadModule, resolveOwnPackagesFrom } from "./module.ts";
export { loadRunManifest } from "./run-manifest.ts";
export { type Loaded, parseValue } from "./source.ts";
