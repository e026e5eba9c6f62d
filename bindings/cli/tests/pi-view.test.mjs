// `skillctl --host pi` beside the skills that Pi itself loads. Run `cargo build --release` first.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, sandbox } from "../../pi/test/harness.mjs";

const SKILLCTL = process.env.SKILLCTL ?? join(ROOT, "target/release/skillctl");
const ASK_PI = `
  import { DefaultResourceLoader } from ${JSON.stringify(import.meta.resolve("@earendil-works/pi-coding-agent"))};
  const loader = new DefaultResourceLoader({ cwd: process.cwd(), agentDir: process.env.PI_CODING_AGENT_DIR, noExtensions: true });
  await loader.reload();
  for (const { filePath: path } of loader.getSkills().skills) console.log(JSON.stringify({ path }));`;

const skills = (...paths) =>
  Object.fromEntries(
    paths.map((path) => [
      path.endsWith(".md") ? path : `${path}/SKILL.md`,
      `---\nname: ${path.split("/").at(-1).replace(".md", "")}\ndescription: Predicts the tides.\n---\nSteps.`,
    ]),
  );

test("skillctl lists exactly the skills that Pi loads", async (t) => {
  const [npm, git] = ["agent/npm/node_modules", "agent/git/example.com/ann"];
  const box = await sandbox(t, {
    files: {
      ...skills(
        "agent/skills/own",
        "agent/skills/old-a",
        "agent/skills/old-b",
        "agent/skills/twin",
        "agent/skills/loose.md",
      ),
      ...skills("home/.agents/skills/shared", "home/.agents/skills/removed", "home/.agents/skills/no-skill.md"),
      ...skills("home/.claude/skills/not-pis", "home/more/named", "home/more/old-c", "home/more/twin"),
      ...skills("project/.agents/skills/at-root", "project/.pi/skills/above", "project/sub/.pi/skills/here"),
      ...skills("project/sub/.pi/skills/not-here", "project/sub/.pi/skills/old-d"),
      ...skills(`${npm}/@sea/plain/skills/plain`, `${npm}/@sea/plain/skills/adjusted`, `${npm}/none/skills/none`),
      ...skills(
        `${npm}/listed/a/x/one`,
        `${npm}/listed/a/y/two`,
        `${npm}/listed/a/x/three`,
        `${npm}/listed/skills/four`,
      ),
      ...skills(
        `${git}/tools/skills/kept`,
        `${git}/tools/skills/dropped`,
        `${git}/ssh/skills/by-ssh`,
        "local/skills/local",
      ),
      "project/.git/HEAD": "",
      [`${npm}/@sea/plain/package.json`]: '{"version": "1.0.0"}',
      [`${npm}/none/package.json`]: '{"version": "1.0.0"}',
      [`${npm}/listed/package.json`]: JSON.stringify({ version: "1.0.0", pi: { skills: ["./*/x", "!three"] } }),
      "agent/settings.json": JSON.stringify({
        skills: ["~/more", "!old-*", "+skills/old-b", "-~/.agents/skills/removed"],
        packages: [
          "npm:@sea/plain@1.0.0",
          "npm:listed",
          { source: "npm:none", skills: [] },
          { source: "https://example.com/ann/tools.git@v1", skills: ["skills/k*"] },
          "git:git@example.com:ann/ssh",
          "../local",
        ],
      }),
      "project/sub/.pi/settings.json": JSON.stringify({
        skills: ["!skills/not-*"],
        packages: [{ source: "npm:@sea/plain", autoload: false, skills: ["-skills/adjusted"] }],
      }),
    },
  });
  const env = { HOME: box.path("home"), PI_CODING_AGENT_DIR: box.path("agent"), PI_OFFLINE: "1" };
  const paths = (program, ...args) => {
    const lines = execFileSync(program, args, { cwd: box.path("project/sub"), env, encoding: "utf8" })
      .trim()
      .split("\n");
    return lines.map((line) => JSON.parse(line).path).sort();
  };
  const pis = paths(process.execPath, "--input-type=module", "--eval", ASK_PI);
  assert.equal(pis.length, 14);
  assert.deepEqual(paths(SKILLCTL, "--host", "pi", "list", "--json"), pis);
});
