export function cheapest(prices) {
  return Math.max(...prices);
}
