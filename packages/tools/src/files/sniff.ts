/** How many bytes at the start of a file are checked to tell text from binary. Git checks as many. */
export const sniffBytes = 8000;

const imageSignatures: [mediaType: string, signature: RegExp][] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
];

/** The media type, for the kinds of image that models take. */
export function imageType(bytes: Buffer): string | undefined {
  const start = bytes.toString("hex", 0, 12);
  return imageSignatures.find(([, signature]) => signature.test(start))?.[0];
}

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
