/**
 * A priority queue, lowest position first. It is a binary heap, since a program may have thousands of results waiting.
 */
export class MinHeap<Item extends { position: number }> {
  readonly #heap: Item[] = [];

  add(item: Item): void {
    const heap = this.#heap;
    let at = heap.length;
    while (at > 0) {
      const parentAt = (at - 1) >> 1;
      const parent = heap[parentAt];
      if (!parent || parent.position <= item.position) break;
      heap[at] = parent;
      at = parentAt;
    }
    heap[at] = item;
  }

  take(): Item | undefined {
    const heap = this.#heap;
    const [first] = heap;
    const last = heap.pop();
    if (!last || last === first) return first;
    const positionAt = (index: number): number => heap[index]?.position ?? Infinity;
    let at = 0;
    for (;;) {
      const left = 2 * at + 1;
      const right = left + 1;
      const childAt = positionAt(right) < positionAt(left) ? right : left;
      const child = heap[childAt];
      if (!child || child.position >= last.position) break;
      heap[at] = child;
      at = childAt;
    }
    heap[at] = last;
    return first;
  }
}
