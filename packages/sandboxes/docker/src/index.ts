export type { DockerOptions } from "./options.ts";
export { dockerSandbox as default } from "./sandbox.ts";
