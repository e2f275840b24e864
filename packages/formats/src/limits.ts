export const limits = {
  fileBytes: 8 * 1024 * 1024,
  nesting: 100,
  /** Values and characters are counted with every alias and sub-run expanded. */
  values: 1_000_000,
  characters: 32 * 1024 * 1024,
  subRunDepth: 16,
  problems: 200,
} as const;
