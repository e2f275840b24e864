import type { Tier } from "@reins/core";

export const title = "Claude Code";
export const tiers: Record<Tier, string> = { fast: "haiku", balanced: "sonnet", powerful: "opus" };
