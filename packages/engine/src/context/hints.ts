/** For advice to change a manifest or an Expert, which a run has pinned. */
export function needsNewRun(advice: string): string {
  return `${advice} A resume keeps the old value, so run it again, or use \`reins fork\` with --manifest.`;
}
