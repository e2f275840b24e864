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
