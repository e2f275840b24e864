export { type Page, type ServeOptions, type Server, serve } from "./serve.ts";
