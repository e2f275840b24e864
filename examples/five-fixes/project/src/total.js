export function total(price, quantity) {
  return price + quantity;
}
