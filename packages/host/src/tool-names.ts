/** The built-in tools that can change files. */
export const writingTools = ["edit", "write", "shell"];
