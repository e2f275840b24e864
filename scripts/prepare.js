// npm runs this when it installs Reins from git, on whatever Node it has. pnpm runs it after every install.
import { execSync } from "node:child_process";

// The variable is for the nested run, which npx starts with npm's user agent still set.
if (!process.env.npm_config_user_agent?.startsWith("pnpm") && !process.env.REINS_PREPARING) {
  execSync(`npx -y ${process.argv[2]} run bundle`, { stdio: "inherit", env: { ...process.env, REINS_PREPARING: "1" } });
}
