export function pages(items, pageSize) {
  return Math.floor(items / pageSize);
}
