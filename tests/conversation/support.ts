import { type Message, textOf } from "@reins/core";
import { defineAction } from "@reins/host";
import { z } from "zod";

export const helper = { key: "helper", instruction: "Help.", tools: ["work"], anyRuntime: true };
export const callsWork = { calls: [{ name: "work", input: {} }] };

/** An Action that writes, and does whatever the test needs to happen during a call. */
export function work(during: () => unknown = () => {}) {
  return defineAction({
    name: "work",
    description: "Does some work.",
    kind: "write",
    risk: "low",
    input: z.object({}),
    async run() {
      await during();
      return "worked";
    },
  });
}

/** A conversation in one line for each message. */
export function linesOf(messages: Message[] = []): string[] {
  return messages.map((message) => {
    const others = message.content.flatMap((part) => {
      if (part.type === "tool-call") return `${part.call.name}()`;
      if (part.type === "tool-result") return part.result.error?.message ?? String(part.result.output);
      return part.type === "text" ? [] : `[${part.type}]`;
    });
    return `${message.role}: ${[textOf(message), ...others].filter(Boolean).join(" ")}`;
  });
}

/** A PNG of one pixel. */
export const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
export const image = { type: "image", data: pixel, mediaType: "image/png" } as const;
