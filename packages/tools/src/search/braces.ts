import { ReinsError } from "@reins/core";

const maxAlternatives = 256;

/** `*.{ts,js}` gives `*.ts` and `*.js`. */
export function expandBraces(pattern: string): string[] {
  const finished = new Set<string>();
  const pending = [pattern];
  let added = 0;
  for (let text = pending.pop(); text !== undefined; text = pending.pop()) {
    const group = /(?<!\\)\{([^{},]*,[^{}]*)\}/.exec(text);
    if (!group) {
      finished.add(text);
      continue;
    }
    const choices = (group[1] ?? "").split(",");
    added += choices.length - 1;
    if (added >= maxAlternatives) {
      throw new ReinsError("INVALID_ARGUMENTS", `The pattern has more than ${maxAlternatives} alternatives.`, {
        hint: "Use fewer braces.",
      });
    }
    const head = text.slice(0, group.index);
    const tail = text.slice(group.index + group[0].length);
    pending.push(...choices.map((choice) => head + choice + tail));
  }
  return [...finished];
}
