import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { emptyScratch, type SandboxCases } from "./sandbox-suite-setup.ts";

export const confinedCases: SandboxCases = {
  async "with the network off, the host's loopback is out of reach"({ sh }) {
    const server = createServer((_, response) => response.end("reached")).listen(0, "127.0.0.1");
    await once(server, "listening");
    try {
      const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
      const clients = ["wget -qO-", "busybox wget -qO-", "curl -s"];
      const script = clients.map((client) => `${client} ${url}; [ $? = 127 ] || echo tried`).join("; ");
      const { stdout } = await sh(script);
      assert.match(stdout, /tried/, "This case needs wget or curl in the sandbox.");
      assert.doesNotMatch(stdout, /reached/);
    } finally {
      server.close();
    }
  },

  async "from a scratch folder, the workspace is out of reach"({ sh, write, at }) {
    write({ notes: "private" });
    const env = { NOTES: at("notes"), MADE: at("made") };
    const { stdout } = await sh('cat "$NOTES"; touch "$MADE"; echo ran', { scratch: emptyScratch, env });
    assert.deepEqual([stdout, existsSync(at("made"))], ["ran\n", false]);
  },
};

export const confinedWorkspaceCases: SandboxCases = {
  async "a read-only workspace can be read and not changed"({ sh, write, read, at }) {
    write({ a: "kept" });
    const { stdout } = await sh("cat a; echo x >a; touch b; mkdir c; rm a", { confinement: { writable: false } });
    assert.deepEqual([stdout, read("a"), readdirSync(at("."))], ["kept", "kept", ["a"]]);
  },

  async "nothing outside the workspace is written, directly or through a link"({ sh, at, read, confinement }) {
    symlinkSync(confinement.home, at("out"));
    await sh("touch out/new ../home/other; mkdir real; ln -s real inner; echo ok >inner/new");
    assert.deepEqual([readdirSync(confinement.home), read("real/new")], [[], "ok\n"]);
  },

  async "a protected file reaches no search, copy or link, and other files do"({ sh, write, read, at }) {
    write({ ".env": "KEY=secret", "app/.env.local": "KEY=secret", "keys/a": "KEY=secret", "app/open": "KEY=public" });
    symlinkSync(".env", at("alias"));
    const confinement = { protectedPaths: ["**/.env*", "keys/"] };
    const script = "cat .env alias keys/a; cp -r app copy; ln .env hard; grep -r KEY .; echo x >.env; rm -rf keys .env";
    const { stdout } = await sh(script, { confinement });
    assert.match(stdout, /copy\/open:KEY=public/);
    assert.doesNotMatch(stdout + (await sh("cat hard copy/.env.local")).stdout, /secret/);
    assert.deepEqual([read(".env"), read("keys/a")], ["KEY=secret", "KEY=secret"]);
  },

  async "renaming its folder does not carry a file out of its pattern"({ sh, write, read }) {
    write({ "config/prod/key": "secret" });
    const confinement = { protectedPaths: ["config/prod/key"] };
    await sh("mv config/prod config/other; mv config moved", { confinement });
    const { stdout } = await sh("grep -r secret .", { confinement });
    assert.deepEqual([stdout, read("config/prod/key")], ["", "secret"]);
  },

  async "a file that appears between commands is protected in the next"({ sh, write }) {
    const confinement = { protectedPaths: [".env"] };
    await sh("mkdir app", { confinement });
    write({ "app/.env": "secret", "app/open": "open" });
    assert.equal((await sh("cat app/.env app/open", { confinement })).stdout, "open");
  },

  async "the host's files are not written, whether or not they exist"({ sh, write, read, at }) {
    write({ "policy.yaml": "strict" });
    const confinement = { readOnlyPaths: [at("policy.yaml"), at("reins.config.ts"), at("deep/actions.mjs")] };
    const change = 'rm -rf "$f"; mkdir -p deep; echo x >"$f"; echo x >new; mv -f new "$f"; rm -f new';
    const script = `cat policy.yaml; for f in policy.yaml reins.config.ts deep/actions.mjs; do ${change}; done`;
    const { stdout } = await sh(script, { confinement });
    assert.deepEqual([stdout, read("policy.yaml")], ["strict", "strict"]);
    assert.deepEqual([existsSync(at("reins.config.ts")), existsSync(at("deep/actions.mjs"))], [false, false]);
  },

  async "the store is neither read nor written"({ sh, write, at }) {
    write({ ".reins/journal": "secret" });
    const confinement = { hiddenPaths: [at(".reins")] };
    const { stdout } = await sh("cat .reins/*; touch .reins/new; rm -rf .reins; echo ran", { confinement });
    assert.deepEqual([stdout, readdirSync(at(".reins"))], ["ran\n", ["journal"]]);
  },

  async "git's hooks and configuration are not written, and the rest of .git is"({ sh, write, read, at }) {
    write({ ".git/HEAD": "ref: refs/heads/main\n", ".git/config": "kept" });
    await sh("mkdir -p .git/hooks; touch .git/hooks/pre-commit; echo x >.git/config; echo ok >.git/index; mv .git old");
    assert.deepEqual(
      [existsSync(at(".git/hooks/pre-commit")), read(".git/config"), read(".git/index")],
      [false, "kept", "ok\n"],
    );
  },
};
