/** How many bytes at the start of a file are checked to tell text from binary. Git checks as many. */
export const sniffBytes = 8000;

export function isPdf(bytes: Buffer): boolean {
  return bytes.toString("latin1", 0, 5) === "%PDF-";
}

export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, sniffBytes).includes(0);
}

/** By its byte order mark, or else by two characters that each have one zero byte. */
export function isUtf16(bytes: Buffer): boolean {
  return /^(fffe|feff|((?!00)..00){2}|(00(?!00)..){2})/.test(bytes.toString("hex", 0, 4));
}
