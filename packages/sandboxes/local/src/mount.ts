/** One of bubblewrap's options for the file system, with its arguments. The last is the path in the sandbox. */
export type Mount = [option: string, ...source: string[], target: string];

export function bind(option: string, path: string): Mount {
  return [option, path, path];
}

export function targetOf(mount: Mount): string {
  return mount.at(-1) ?? "";
}
