// A real host in a throwaway home, talking to a scripted model.
//
//   const claude = await sandbox(t, CLAUDE_CODE, { ".claude/skills/x/SKILL.md": "…" });
//   await claude.connect();
//   const [first, second] = await claude.say("hello", [call("Skill", { skill: "x" })]);
//   second.news; // the tool's result, as the model got it
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { ROOT } from "./hosts.mjs";
import { Model } from "./model.mjs";

export const SKILLCTL = process.env.SKILLCTL ?? join(ROOT, "target/release/skillctl");
const EXAMPLES = join(ROOT, "examples/skills");
const PATIENCE_MS = 120_000;

/** The text of a `SKILL.md`. Its body is easy to find in a request. */
export const skill = (name, description, more = "") =>
  `---\nname: ${name}\ndescription: ${description}\n${more}---\nThe steps of ${name}.\n`;

/**
 * A user with the example skills in `folder`, of which one is pinned and one guards edits. Their `paths` are left out,
 * because Claude Code treats such skills differently, and that has a test of its own.
 */
export const userWithSkills = (folder) => ({
  ...Object.fromEntries(
    globSync("*", { cwd: EXAMPLES }).map((name) => [
      `${folder}/${name}/SKILL.md`,
      readFileSync(join(EXAMPLES, name, "SKILL.md"), "utf8").replace(/^paths:.*\n( +- .*\n)*/m, ""),
    ]),
  ),
  ".pi/agent/config/skill-gate.json": { skills: { changelog: "enabled" } },
  ".pi/agent/skill-cue.json": { gates: { "test-first": { tools: ["write"] } } },
});

class Sandbox {
  home = realpathSync(mkdtempSync(join(tmpdir(), "host-")));
  cwd = join(this.home, "project");
  model = new Model();
  /** What the host printed in its latest run. */
  printed = "";

  constructor(host) {
    this.host = host;
  }

  /** Writes files under the home. A value that is not a text is written as JSON. */
  write(files) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.home, path)), { recursive: true });
      writeFileSync(join(this.home, path), typeof content === "string" ? content : JSON.stringify(content));
    }
  }

  /** Runs a program that must succeed, and returns its standard output. */
  async run(program, ...args) {
    const options = { cwd: this.cwd, env: this.env, stdio: ["ignore", "pipe", "pipe"], timeout: PATIENCE_MS };
    const child = spawn(program, args, { ...options, killSignal: "SIGKILL" });
    const [out, err, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    this.printed = out + err;
    if (code !== 0) throw new Error(`${program} ${args.join(" ")} ended with ${code}:\n${this.printed}`);
    return out;
  }

  /** Installs our plugin from this repository, with the host's own commands. */
  async connect() {
    for (const command of this.host.connect) await this.run(...command);
  }

  /** Whether `skillctl doctor` says that this host has our plugin. */
  async isConnected() {
    const { hosts } = JSON.parse(await this.run("skillctl", "doctor", "--json"));
    return hosts.find(({ host }) => host === this.host.name).connected;
  }

  /** The skills that `skillctl` takes this host to offer to its model. */
  async offered() {
    const lines = (await this.run("skillctl", "--host", this.host.name, "list", "--json")).trim().split("\n");
    return lines.map((line) => JSON.parse(line)).filter((skill) => !skill.manual);
  }

  /** Puts in the place of `skillctl` one that knows none of our commands, or with `false` nothing at all. */
  breakSkillctl(isPresent) {
    const file = join(this.home, "bin/skillctl");
    rmSync(file);
    if (isPresent) writeFileSync(file, "#!/bin/sh\necho 'unrecognized subcommand' >&2\nexit 2\n", { mode: 0o755 });
  }

  /** Sends one prompt, and returns the requests that it led to. `more` are further arguments for the host. */
  async say(prompt, replies = [], more = []) {
    const before = this.model.requests.length;
    this.model.replies = [...replies];
    await this.run(...this.host.command(prompt, more));
    return this.model.requests.slice(before);
  }

  /** Like `say`, in the latest conversation. */
  goOn(prompt, replies = []) {
    return this.say(prompt, replies, this.host.resume);
  }
}

export async function sandbox(t, host, files = {}) {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some((address) => !address.internal)) {
    throw new Error("hosts run only where there is no network; use bindings/host-tests/run.mjs");
  }
  const box = new Sandbox(host);
  t.after(() => {
    box.model.close();
    rmSync(box.home, { recursive: true, force: true, maxRetries: 5 });
  });
  for (const folder of ["project/.git", "bin", "tmp"]) mkdirSync(join(box.home, folder), { recursive: true });
  symlinkSync(SKILLCTL, join(box.home, "bin/skillctl"));
  symlinkSync(process.execPath, join(box.home, "bin/node"));
  // Nothing is inherited, so no key, proxy or setting of this machine can reach the host.
  const path = [join(box.home, "bin"), join(host.folder, "node_modules/.bin"), "/usr/local/bin", "/usr/bin", "/bin"];
  box.env = { HOME: box.home, TMPDIR: join(box.home, "tmp"), PATH: path.join(":"), SHELL: "/bin/bash" };
  Object.assign(box.env, host.prepare(box, await box.model.listen()));
  await box.run("git", "init", "-q");
  box.write(files);
  return box;
}
