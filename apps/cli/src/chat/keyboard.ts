import { emitKeypressEvents, type Interface, type Key } from "node:readline";

const bracketedPaste = { on: "\x1b[?2004h", off: "\x1b[?2004l" };

export interface KeyListeners {
  onKey(text: string | undefined, key: Key): void;
  /** Gets a whole paste at once, so that no line break or control character in it acts as a key. */
  onPaste(text: string): void;
  /** The terminal has closed. */
  onEnd(): void;
  /** The process is in the foreground again, after Ctrl-Z. */
  onReturn(): void;
}

/** Puts the terminal in raw mode and reads it. Returns a function that puts it back. */
export function readKeyboard(editor: Interface, { onKey, onPaste, onEnd, onReturn }: KeyListeners): () => void {
  const { stdin, stderr } = process;
  let pasted: string[] | undefined;

  function take(): void {
    stdin.setRawMode(true);
    stderr.write(bracketedPaste.on);
  }

  function release(): void {
    stderr.write(bracketedPaste.off);
    stdin.setRawMode(false);
  }

  function suspend(): void {
    release();
    // Raw mode has turned this off in the terminal. The whole group stops, since a launcher may be the shell's job.
    process.kill(0, "SIGTSTP");
    // With no shell to stop for, the signal is ignored.
    take();
  }

  /** The shell has set the terminal up for itself meanwhile. */
  function onContinue(): void {
    release();
    take();
    onReturn();
  }

  function onKeypress(text: string | undefined, key: Key): void {
    if (key.name === "paste-start") {
      pasted ??= [];
    } else if (key.name === "paste-end") {
      // Terminals send a pasted line break as a carriage return.
      if (pasted) onPaste(pasted.join("").replace(/\r\n?/g, "\n"));
      pasted = undefined;
    } else if (pasted) {
      pasted.push(key.sequence ?? "");
    } else if (key.ctrl && key.name === "z" && process.platform !== "win32") {
      suspend();
    } else {
      onKey(text, key);
    }
  }

  emitKeypressEvents(stdin, editor);
  stdin.on("keypress", onKeypress).on("end", onEnd).on("error", onEnd);
  process.on("exit", release).on("SIGCONT", onContinue);
  take();

  return () => {
    process.off("exit", release).off("SIGCONT", onContinue);
    stdin.off("keypress", onKeypress).pause();
    release();
  };
}
