const maxLength = 200;

/** A name as one quoted line, so that whoever chose it cannot make it read as a fact or an instruction. */
export function quote(name: string): string {
  const short = name.length > maxLength ? `${name.slice(0, maxLength)}…` : name;
  return quoteWhole(short);
}

/** The result is a JSON string. */
export function quoteWhole(name: string): string {
  return JSON.stringify(name).replace(/[<>\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escapeForJson);
}

function escapeForJson(character: string): string {
  const units = character.split("");
  return units.map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`).join("");
}

const maxItems = 20;

/** The first of a list's items, and a last one that counts the rest. */
export function firstFew(items: string[]): string[] {
  if (items.length <= maxItems) return items;
  return [...items.slice(0, maxItems), `and ${items.length - maxItems} more`];
}
