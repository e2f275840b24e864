export const limits = {
  fileBytes: 8 * 1024 * 1024,
  nesting: 100,
  /** Values and characters are counted with every alias and sub-run expanded. */
  values: 1_000_000,
  characters: 32 * 1024 * 1024,
  subRunDepth: 16,
  problems: 200,
  /** A larger manifest is checked only up to its first error. Each error takes about 1 KB, and every value may be one. */
  valuesCheckedInFull: 50_000,
} as const;
