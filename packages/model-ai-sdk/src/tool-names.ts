import { hash } from "node:crypto";
import type { ToolDefinition } from "@reins/core";

/**
 * A name that every provider takes. An Expert may call its question `ask user`, and a model may make up a call to
 * `functions.read`, which its provider then refuses to see in the history.
 */
export function acceptedName(name: string): string {
  if (/^[A-Za-z_][\w-]{0,63}$/.test(name)) return name;
  const readable = name.replace(/[^\w-]/g, "_").replace(/^[\d-]/, "_$&");
  return `${readable.slice(0, 55)}_${hash("sha256", name).slice(0, 8)}`;
}

/** The host's name for a tool that the model has called. */
export function realName(called: string, tools: ToolDefinition[]): string {
  return tools.find(({ name }) => acceptedName(name) === called)?.name ?? called;
}
