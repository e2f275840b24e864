// A queue that has some of the pool's connections to itself, so that other kinds of work cannot hold it up.

interface LaneOptions<Item, Result> {
  /** How many batches may be on their way at once. */
  connections: number;
  /** How many items a batch may have. */
  mostItems: number;
  /** How many urgent items it may have besides. They wait behind no others, and keep none out. */
  mostUrgent?: number;
  /** A batch is closed once the sizes of its items add up to this. */
  fullSize?: number;
  /** Gives a result for each item, in order. If it rejects, so do they all. */
  send(items: Item[]): Promise<Result[]>;
  /** Whether those still waiting would meet this failure too. They then get it at once, and not each in its turn. */
  isOutage(error: unknown): boolean;
}

interface Placing {
  size?: number;
  /** Only for a lane with `mostUrgent`. */
  urgent?: boolean;
}

type Lane<Item, Result> = (item: Item, placing?: Placing) => Promise<Result>;

interface Waiter<Item, Result> {
  item: Item;
  size: number;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** No item waits for company: a batch is what came in one turn of the event loop, or while the connections were busy. */
export function createLane<Item, Result>(options: LaneOptions<Item, Result>): Lane<Item, Result> {
  const { connections, mostItems, mostUrgent = 0, fullSize = Infinity, send, isOutage } = options;
  const urgent: Waiter<Item, Result>[] = [];
  const ordinary: Waiter<Item, Result>[] = [];
  let busy = 0;
  let isScheduled = false;

  const canSend = (): boolean => busy < connections && urgent.length + ordinary.length > 0;

  function nextBatch(): Waiter<Item, Result>[] {
    let count = 0;
    let size = 0;
    for (const waiter of ordinary) {
      if (count === mostItems || size >= fullSize) break;
      count++;
      size += waiter.size;
    }
    return [...urgent.splice(0, mostUrgent), ...ordinary.splice(0, count)];
  }

  async function deliver(batch: Waiter<Item, Result>[]): Promise<void> {
    busy++;
    try {
      const results = await send(batch.map(({ item }) => item));
      for (const [at, waiter] of batch.entries()) waiter.resolve(results[at] as Result);
    } catch (error) {
      const failed = isOutage(error) ? [...batch, ...urgent.splice(0), ...ordinary.splice(0)] : batch;
      for (const waiter of failed) waiter.reject(error);
    }
    busy--;
    schedule();
  }

  function dispatch(): void {
    isScheduled = false;
    while (canSend()) void deliver(nextBatch());
  }

  function schedule(): void {
    if (isScheduled || !canSend()) return;
    isScheduled = true;
    if (mostItems === 1) dispatch();
    else setImmediate(dispatch);
  }

  return (item, placing = {}) =>
    new Promise((resolve, reject) => {
      const queue = placing.urgent ? urgent : ordinary;
      queue.push({ item, size: placing.size ?? 0, resolve, reject });
      schedule();
    });
}
