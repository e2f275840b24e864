import { eventSchema } from "@reins/core";

const events = eventSchema.unwrap().options;

/** The fields that every event has, which the page describes once. */
export const commonFields = Object.keys(events[0].shape).filter((name) => events.every(({ shape }) => name in shape));

function describeField([name, schema]): string {
  const field = `\`${name}${schema.safeParse(undefined).success ? "?" : ""}\``;
  if (schema.type !== "enum") return field;
  return `${field} (${schema.options.map((value) => `\`${value}\``).join(", ")})`;
}

export function eventsTable(): string {
  const rows = events.map(({ shape, description }) => {
    const ownFields = Object.entries(shape).filter(([name]) => !commonFields.includes(name));
    return `| \`${shape.type.value}\` | ${description} | ${ownFields.map(describeField).join(", ")} |`;
  });
  return `${["| `type` | Meaning | Fields |", "| --- | --- | --- |", ...rows].join("\n")}\n`;
}
