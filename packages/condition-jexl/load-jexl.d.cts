export function load(): unknown;
