import { ReinsError } from "@reins/core";

const mostAlternatives = 256;

/** `*.{ts,js}` gives `*.ts` and `*.js`. */
export function expandBraces(pattern: string): string[] {
  const finished = new Set<string>();
  const pending = [pattern];
  for (let made = 0, next = pending.pop(); next !== undefined; next = pending.pop()) {
    const text = next;
    const group = /(?<!\\)\{([^{},]*,[^{}]*)\}/.exec(text);
    if (!group) {
      finished.add(text);
      continue;
    }
    const choices = (group[1] ?? "").split(",");
    made += choices.length - 1;
    if (made >= mostAlternatives) {
      throw new ReinsError("INVALID_ARGUMENTS", `The pattern has more than ${mostAlternatives} alternatives.`, {
        hint: "Use fewer braces.",
      });
    }
    const [head, tail] = [text.slice(0, group.index), text.slice(group.index + group[0].length)];
    pending.push(...choices.map((choice) => head + choice + tail));
  }
  return [...finished];
}
