import type { Json } from "@reins/core";
import type { Content, Turn } from "@reins/harness-kit";

export function dataUrl({ mimeType, data }: Content & { type: "image" }): string {
  return `data:${mimeType};base64,${data}`;
}

/** A turn as items of the Responses API. */
export function itemsOf({ role, entries }: Turn): Json[] {
  return entries.map((entry): Json => {
    switch (entry.type) {
      case "call":
        return { type: "function_call", call_id: entry.id, name: entry.name, arguments: JSON.stringify(entry.input) };
      case "result":
        return { type: "function_call_output", call_id: entry.id, output: entry.content.map((part) => partOf(part)) };
      default:
        return { type: "message", role, content: [partOf(entry, role === "user" ? "input_text" : "output_text")] };
    }
  });
}

function partOf(part: Content, type = "input_text"): Json {
  return part.type === "text" ? { type, text: part.text } : { type: "input_image", image_url: dataUrl(part) };
}
