// The page takes only types from core, but all of core's source is checked with them, and it uses this much of Node.
// biome-ignore lint/suspicious/noExplicitAny: Node's own types would hide the page's misuse of them
declare const process: { getBuiltinModule(id: string): any };
