// Both ways to install, each in a fresh home. `npm run test:install` runs this; it needs git and cargo.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { test } from "node:test";
import { withExamples } from "./fixtures.mjs";
import { call, ROOT } from "./harness.mjs";

const GIT_URL = "https://git.invalid/owner/skill-orchestrator";

/** A sandbox with nothing installed, in which git takes `GIT_URL` to mean this repository's last commit. */
async function freshHome(t) {
  const pi = await withExamples(t, { files: { "home/.gitconfig": `[url "${ROOT}"]\n\tinsteadOf = ${GIT_URL}\n` } });
  pi.extensions = [];
  pi.env.npm_config_offline = "true";
  return pi;
}

/** Leaves on the path only what Pi needs to install a package. */
function hideRust(pi) {
  mkdirSync(pi.path("bin"));
  for (const program of ["node", "npm", "git", "sh"]) {
    const places = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
    symlinkSync(places.find(existsSync), pi.path(`bin/${program}`));
  }
  pi.env.PATH = pi.path("bin");
}

async function assertInstalls(pi, source) {
  const install = await pi.run("install", source);
  assert.equal(install.code, 0, install.stderr);
  pi.model.script(call("skill", { name: "dockerfile" }));
  assert.equal((await pi.print("go")).stderr, "");
  assert.doesNotMatch(pi.model.requests[0].system, /available_skills/);
  assert.match(pi.model.requests[1].last, /# Dockerfile/);
}

test("the packed tarball installs with no Rust and no script", async (t) => {
  const pi = await freshHome(t);
  const packed = execFileSync("npm", ["pack", "--silent", "--pack-destination", pi.root], {
    cwd: ROOT,
    encoding: "utf8",
  });
  hideRust(pi);
  pi.env.npm_config_ignore_scripts = "true";
  await assertInstalls(pi, `npm:skill-orchestrator@file:${pi.path(packed.trim())}`);
});

test("a git install builds the addon", async (t) => {
  const pi = await freshHome(t);
  const { CARGO_HOME = join(homedir(), ".cargo"), RUSTUP_HOME = join(homedir(), ".rustup") } = process.env;
  // Not `target` by default: cargo would then take the clone's build for that of any uncommitted changes.
  const CARGO_TARGET_DIR = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target/install");
  const rustSettings = Object.entries(process.env).filter(([name]) => /^(CARGO|RUST)/.test(name));
  Object.assign(pi.env, Object.fromEntries(rustSettings), { CARGO_HOME, RUSTUP_HOME, CARGO_TARGET_DIR });
  await assertInstalls(pi, GIT_URL);
});

test("a git install with no cargo says so", async (t) => {
  const pi = await freshHome(t);
  hideRust(pi);
  const { code, stdout, stderr } = await pi.run("install", GIT_URL);
  assert.notEqual(code, 0);
  assert.match(stdout + stderr, /cargo was not found/);
});
