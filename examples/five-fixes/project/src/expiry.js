import ms from "ms";

export function expiry(now, lifetime) {
  return now - ms(lifetime);
}
