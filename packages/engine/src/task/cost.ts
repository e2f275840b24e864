import type { ModelProfile, Usage } from "@reins/core";

type Price = NonNullable<ModelProfile["price"]>;
type Rates = Omit<Price, "longContext">;

/** What Anthropic and OpenAI charge for a cache write, as a multiple of plain input. */
const cacheWriteFactor = 1.25;
/** What Anthropic charges for a write that is kept for an hour. */
const longCacheWriteFactor = 2;
/** A provider may round its own figure, so a smaller difference says nothing about the price. */
const tolerance = 0.01;

/** Past the threshold, the higher rates apply to the whole request and not only to the excess. */
function ratesFor(usage: Usage, price: Price): Rates {
  const { longContext } = price;
  return longContext && usage.inputTokens > longContext.above ? longContext : price;
}

/** In US dollars: by the profile's price, or else as the provider reported it. */
export function costOf(usage: Usage, price: Price | undefined): number | undefined {
  if (!price) return usage.costUsd;
  const rates = ratesFor(usage, price);
  const { cachedInputTokens = 0, cacheWriteTokens = 0, longCacheWriteTokens = 0 } = usage;
  const plainTokens = Math.max(0, usage.inputTokens - cachedInputTokens - cacheWriteTokens);
  const shortWriteTokens = Math.max(0, cacheWriteTokens - longCacheWriteTokens);
  const millionths =
    plainTokens * rates.input +
    // Discounts differ from model to model. Assuming none keeps a budget safe.
    cachedInputTokens * (rates.cachedInput ?? rates.input) +
    shortWriteTokens * (rates.cacheWrite ?? rates.input * cacheWriteFactor) +
    longCacheWriteTokens * (rates.longCacheWrite ?? rates.input * longCacheWriteFactor) +
    usage.outputTokens * rates.output;
  return millionths / 1e6;
}

/** Why the price may not give what this call is billed, as a warning for the operator. */
export function priceWarning(model: string, usage: Usage, price: Price): string | undefined {
  if (usage.costUsd) {
    const difference = Math.abs((costOf(usage, price) ?? 0) - usage.costUsd);
    if (difference <= usage.costUsd * tolerance) return undefined;
    return `${model} reports another cost than its price gives. Remove the price to use the provider's figure.`;
  }
  const rates = ratesFor(usage, price);
  if (rates.input === 0) return undefined;
  const field = rates === price ? "price" : "price.longContext";
  if (usage.cachedInputTokens && rates.cachedInput === undefined) {
    return `${model} has no ${field}.cachedInput, so cached tokens are priced as plain input and the cost is too high.`;
  }
  if (usage.longCacheWriteTokens && rates.longCacheWrite === undefined && !/claude/i.test(model)) {
    return `${model} has no ${field}.longCacheWrite, so those writes are priced at twice plain input.`;
  }
  return undefined;
}
