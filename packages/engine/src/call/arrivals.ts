/** Gives back what it was given, lowest position first. A binary heap, since a program may have thousands waiting. */
export class Arrivals<Item extends { position: number }> {
  readonly #heap: Item[] = [];

  add(item: Item): void {
    const heap = this.#heap;
    let at = heap.length;
    for (let above = heap[(at - 1) >> 1]; above && above.position > item.position; above = heap[(at - 1) >> 1]) {
      heap[at] = above;
      at = (at - 1) >> 1;
    }
    heap[at] = item;
  }

  take(): Item | undefined {
    const heap = this.#heap;
    const [first] = heap;
    const last = heap.pop();
    if (!last || last === first) return first;
    const positionAt = (index: number): number => heap[index]?.position ?? Infinity;
    for (let at = 0; ; ) {
      const child = positionAt(2 * at + 2) < positionAt(2 * at + 1) ? 2 * at + 2 : 2 * at + 1;
      const below = heap[child];
      heap[at] = below && below.position < last.position ? below : last;
      if (heap[at] === last) return first;
      at = child;
    }
  }
}
