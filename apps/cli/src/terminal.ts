/** Whether a person can see a question and answer it. */
export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Whether rows on standard error can be drawn again in place. */
export function canRedraw(): boolean {
  return Boolean(process.stderr.isTTY) && process.env.TERM !== "dumb";
}

export function isYes(answer: string | undefined): boolean {
  return /^y(es)?$/i.test(answer?.trim() ?? "");
}

const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

export function spinnerAt(ms: number, frameMs: number): string {
  return spinner.charAt(Math.floor(ms / frameMs) % spinner.length);
}
