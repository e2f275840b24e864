/** The names that make a folder a project. No agent may create one: see `host-files/quarantine.ts`. */
export const configNames = ["yaml", "yml", "ts", "mjs"].map((type) => `reins.config.${type}`);
/** Read only if `--config` names them. Each name in `configNames` costs a placeholder in every sandbox. */
export const otherConfigNames = ["json", "toml", "mts", "js"].map((type) => `reins.config.${type}`);
export const storeFolder = ".reins";
export const defaultStore = `${storeFolder}/reins.db`;
