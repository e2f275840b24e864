// Node's types leave out `WebAssembly`, and the DOM's would bring a browser's globals with them.
interface WasmMemory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): number;
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number; maximum: number }) => WasmMemory;
};

const pageBytes = 65_536;

export function compileWasm(bytes: Uint8Array): object {
  return new WebAssembly.Module(bytes);
}

/** Reserves all pages at the start, which costs nothing until they are used. A request to grow then means it is full. */
export function fixedMemory(bytes: number, onFull: () => void): WasmMemory {
  const pages = Math.floor(bytes / pageBytes);
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  memory.grow = () => {
    onFull();
    throw new RangeError("The memory is full.");
  };
  return memory;
}
