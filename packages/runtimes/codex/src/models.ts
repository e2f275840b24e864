import type { Tier } from "@reins/core";

export const title = "Codex";
export const tiers: Record<Tier, string> = { fast: "gpt-6-luna", balanced: "gpt-6.2-sol", powerful: "gpt-6.3-astra" };
