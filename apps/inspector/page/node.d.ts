// The page imports only types from core. The type checker still reads all of core's source, which uses this much of
// Node.
// biome-ignore lint/suspicious/noExplicitAny: Node's own types would hide the page's misuse of them
declare const process: { getBuiltinModule(id: string): any };
