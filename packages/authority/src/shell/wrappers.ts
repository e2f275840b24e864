import { type OptionSyntax, readOptions } from "./options.ts";
import { baseName, isComputed, unknownMark, unknownText, unknownWords } from "./words.ts";

/** What a wrapper such as `sudo`, `xargs` or `bash -c` would run. */
export interface Wrapped {
  commands?: string[][];
  scripts?: string[];
  /** It runs its standard input as shell code. */
  readsInput?: boolean;
  /** It may run something else too. */
  unclear?: boolean;
}

/** How a program that runs another command reads its arguments. */
interface Launcher extends OptionSyntax {
  /** Operands that come before the command. */
  skip?: number;
  /** `NAME=value` may come before the command. */
  assigns?: boolean;
  /** Options whose value is shell code. */
  code?: string[];
  /** Options with which it runs nothing. */
  runsNothingWith?: string[];
  /** Without a command, it may start a shell. */
  interactive?: boolean;
}

const launchers = new Map<string, Launcher>(
  Object.entries({
    builtin: {},
    busybox: {},
    caffeinate: { short: "tw" },
    chroot: { long: "userspec groups", skip: 1, interactive: true },
    chrt: { short: "TPD", skip: 1 },
    command: { runsNothingWith: ["v", "V"] },
    doas: { short: "uCa", interactive: true },
    env: { short: "uCSPa", long: "unset chdir split-string argv0", assigns: true, code: ["S", "split-string"] },
    exec: { short: "a" },
    fakeroot: { short: "lsib", interactive: true },
    flock: { short: "wE", long: "timeout wait conflict-exit-code", skip: 1 },
    ionice: { short: "cn", long: "class classdata" },
    ltrace: { short: "aAeFlnopsux" },
    nice: { short: "n", long: "adjustment" },
    nohup: {},
    npx: { short: "pcw", long: "package call workspace", code: ["c", "call"] },
    setsid: {},
    stdbuf: { short: "ioe", long: "input output error" },
    strace: { short: "abeEIoOpPsSuUX" },
    sudo: {
      short: "aCcDghpRrTtUu",
      long: "user group host prompt chdir chroot role type close-from other-user command-timeout",
      assigns: true,
      runsNothingWith: ["l", "v", "V", "K"],
      interactive: true,
    },
    taskset: { skip: 1 },
    time: { short: "fo", long: "format output" },
    timeout: { short: "ks", long: "kill-after signal", skip: 1 },
    unbuffer: {},
    unshare: { short: "RwSG", long: "root wd setuid setgid map-user map-group propagation", interactive: true },
    "bundle exec": {},
    "npm exec": { short: "cw", long: "package call workspace", code: ["c", "call"] },
    "pnpm exec": {},
    "poetry run": {},
    "uv run": { short: "p", long: "with python project directory package extra group env-file" },
    "yarn exec": {},
  }),
);

const shells = new Set(["sh", "bash", "rbash", "dash", "ash", "zsh", "ksh", "mksh"]);
const otherShells = new Set(["fish", "csh", "tcsh", "pwsh", "nu"]);

/** Finds what a command would run in its turn. The result is empty for a command that is no wrapper. */
export function unwrap([program = "", ...args]: string[]): Wrapped {
  const name = baseName(program);
  const launcher = launchers.get(name);
  if (launcher) return unwrapLauncher(args, launcher);
  const subcommand = launchers.get(`${name} ${args[0]}`);
  if (subcommand) return unwrapLauncher(args.slice(1), subcommand);
  if (shells.has(name)) return unwrapShell(args);
  if (otherShells.has(name)) return { ...unwrapShell(args), unclear: true };
  switch (name) {
    case "eval":
      return { scripts: [withoutDashes(args).join(" ")] };
    case "trap":
      return { scripts: withoutDashes(args).slice(0, 1) };
    case "alias":
      return { scripts: args.map((word) => word.slice(word.indexOf("=") + 1)), unclear: args.length > 0 };
    case ".":
    case "source":
      return unwrapScriptFile(withoutDashes(args)[0]);
    case "watch":
      return { scripts: [readOptions(args, { short: "nq", long: "interval equexit" }).operands.join(" ")] };
    case "su":
    case "runuser":
    case "script":
      return unwrapCommandOption(args);
    case "parallel":
      return { ...unwrapXargs(args), unclear: true };
    case "xargs":
      return unwrapXargs(args);
    case "find":
      return unwrapFind(args);
    case "hash":
    case "enable":
      return { unclear: args.some((word) => /^-\w*[pf]/.test(word)) };
    case "git":
      return { unclear: args.some((word, at) => args[at - 1] === "-c" && /^alias\./i.test(word)) };
    default:
      return {};
  }
}

function unwrapLauncher(args: string[], launcher: Launcher): Wrapped {
  const { given, operands } = readOptions(args, launcher);
  if (launcher.runsNothingWith?.some((option) => given.has(option))) return {};

  let start = launcher.skip ?? 0;
  while (launcher.assigns && operands[start]?.includes("=")) start++;
  const command = operands.slice(start);
  const unclear = args.slice(0, args.length - command.length).some((word) => word.includes(unknownWords));
  const code = launcher.code?.map((option) => given.get(option)).find(Boolean);
  if (code) {
    // The text of `env -S` may begin with more of env's own options.
    const prefix = launcher.assigns ? ["env"] : [];
    return { scripts: [[...prefix, code, ...command].join(" ")], unclear };
  }
  if (command[0] === "-c" || command[0] === "--command") return { scripts: command.slice(1, 2), unclear };
  return command.length > 0 ? { commands: [command], unclear } : { readsInput: launcher.interactive, unclear };
}

function unwrapShell(args: string[]): Wrapped {
  let letters = "";
  let next = 0;
  while (/^[-+]/.test(args[next] ?? "")) {
    const word = args[next++] ?? "";
    if (word === "--" || word === "-") break;
    if (word === "--version" || word === "--help") return {};
    if (word === "--rcfile" || word === "--init-file") next++;
    if (word.startsWith("--")) continue;
    letters += word;
    // `-o` and `-O` each take the next word as their value.
    next += word.match(/[oO]/g)?.length ?? 0;
  }
  const unclear = args.slice(0, next).some((word) => unknownMark.test(word));
  const operand = args[next];
  if (letters.includes("c")) return { scripts: [operand ?? ""], unclear };
  if (letters.includes("s") || operand === undefined) return { readsInput: true };
  return unclear ? { unclear } : unwrapScriptFile(operand);
}

/** A script on disk is judged like any other program. Standard input, or a computed path, could hold any code. */
function unwrapScriptFile(path = ""): Wrapped {
  return /(^|\/)(dev|proc)\/(.*\/)?(stdin|\d+)$/.test(path) ? { readsInput: true } : { unclear: isComputed(path) };
}

/** For programs such as `su`, which take shell code after `-c`. */
function unwrapCommandOption(args: string[]): Wrapped {
  const scripts = args.flatMap((word, at) => {
    if (word.startsWith("--command=")) return [word.slice("--command=".length)];
    return /^(-[a-z]*c|--command)$/.test(word) ? args.slice(at + 1, at + 2) : [];
  });
  return { scripts, unclear: scripts.length === 0 };
}

function unwrapXargs(args: string[]): Wrapped {
  const { given, operands } = readOptions(args, {
    short: "adEIJLnPRsSj",
    joined: "eil",
    long: "arg-file delimiter max-args max-procs max-chars process-slot-var",
  });
  if (operands.length === 0) return {};
  const unclear = args.slice(0, -operands.length).some((word) => word.includes(unknownWords));
  const marker = given.get("I") ?? given.get("J") ?? given.get("i") ?? given.get("replace");
  if (marker === undefined) return { commands: [[...operands, unknownWords]], unclear };
  // The program's name is replaced only if it is the marker itself.
  const filled = operands.map((word, at) =>
    at === 0 && word !== marker ? word : word.replaceAll(marker || "{}", unknownText),
  );
  return { commands: [filled], unclear };
}

function unwrapFind(args: string[]): Wrapped {
  const commands: string[][] = [];
  let current: string[] | undefined;
  for (const [at, word] of args.entries()) {
    const endsCommand = word === ";" || (word === "+" && args[at - 1] === "{}");
    if (current && endsCommand) {
      current = undefined;
    } else if (current) {
      current.push(word.replaceAll("{}", unknownText));
    } else if (/^-(exec|ok)(dir)?$/.test(word)) {
      current = [];
      commands.push(current);
    }
  }
  return { commands };
}

function withoutDashes(args: string[]): string[] {
  return args[0] === "--" ? args.slice(1) : args;
}
