export { type ModalOptions, modalSandbox as default } from "./sandbox.ts";
