import type { Decision } from "@reins/core";

const maxQuoteLength = 200;

export const allow = (rule: string, reason: string): Decision => ({ decision: "allow", rule, reason });
export const ask = (rule: string, reason: string): Decision => ({ decision: "ask", rule, reason });
export const deny = (rule: string, reason: string): Decision => ({ decision: "deny", rule, reason });

/** A model's text inside a reason: short, on one line, and without control characters. */
export function quote(text: string): string {
  return JSON.stringify(text.length > maxQuoteLength ? `${text.slice(0, maxQuoteLength)}…` : text);
}
