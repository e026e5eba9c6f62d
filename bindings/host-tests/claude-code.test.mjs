import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CLAUDE_CODE } from "./hosts.mjs";
import { call } from "./model.mjs";
import { sandbox, skill, userWithSkills } from "./sandbox.mjs";

const SEARCH = "mcp__plugin_skill-orchestrator_skills__skill_search";
const load = (skill) => call("Skill", { skill });
const write = (claude, file) => call("Write", { file_path: join(claude.cwd, file), content: "x" });
/** The names in Claude Code's own list of skills. */
const listed = (request) => {
  const list = request.all.split("for use with the Skill tool:\n\n").at(-1).split("\n\n")[0];
  return [...list.matchAll(/^- (\S+?)(?:: | \(|$)/gm)].map(([, name]) => name);
};

async function connected(t, files = {}) {
  const claude = await sandbox(t, CLAUDE_CODE, { ...userWithSkills(".claude/skills"), ...files });
  await claude.connect();
  return claude;
}

test("a prompt is cued, the Skill tool loads, a gate opens, and a compaction closes it again", async (t) => {
  const claude = await connected(t);
  assert.equal(await claude.isConnected(), true);
  const [cued, loaded, blocked, early, written] = await claude.say(
    "the CI build is red, find out why the pipeline fails",
    [load("ci-triage"), write(claude, "a"), [load("test-first"), write(claude, "b")], write(claude, "c")],
  );
  assert.match(cued.news, /load with the `Skill` tool:\n- ci-triage: /);
  assert.match(loaded.news, /# CI triage/);
  assert.match(loaded.news, /requires others. Before you go on, load with the `Skill` tool: root-cause/);
  assert.match(blocked.news, /Not run: load the skill "test-first" with the `Skill` tool/);
  assert.match(early.news, /Not run: this call was made before you had read the skill/);
  assert.doesNotMatch(written.news, /Not run/);
  assert.deepEqual(
    ["a", "b", "c"].filter((file) => existsSync(join(claude.cwd, file))),
    ["c"],
  );

  const [again] = await claude.goOn("the CI build is red, find out why the pipeline fails");
  assert.doesNotMatch(again.news, /ci-triage/);

  await claude.goOn("/compact");
  const [compacted, blockedAgain] = await claude.goOn("go on", [write(claude, "d")]);
  assert.match(compacted.all, /have left your context; load any that you still need: ci-triage, test-first/);
  assert.doesNotMatch(compacted.all, /- sql-tuning/);
  assert.match(blockedAgain.news, /Not run: load the skill "test-first"/);

  await claude.run("claude", "plugin", "uninstall", "skill-orchestrator");
  assert.equal(await claude.isConnected(), false);
});

test("the list loses exactly the skills that we stand in for, and each can still be found and loaded", async (t) => {
  const claude = await sandbox(t, CLAUDE_CODE, {
    ...userWithSkills(".claude/skills"),
    ".claude/skills/folder-name/SKILL.md": skill("Tide Tables", "Predict high water at a harbour"),
    ".claude/skills/sql-copy/SKILL.md": skill("sql-tuning", "A copy under another folder's name"),
    ".claude/skills/off/SKILL.md": skill("off", "Predict high water, switched off"),
    ".claude/skills/mine/SKILL.md": skill("mine", "Predict high water, for the user alone"),
    ".claude/skills/denied/SKILL.md": skill("denied", "Predict high water, denied"),
    ".claude/commands/greet.md": "Say hello.",
    ".claude/settings.json": { skillOverrides: { off: "off" }, permissions: { deny: ["Skill(denied)"] } },
    "project/.claude/settings.local.json": { skillOverrides: { mine: "user-invocable-only" } },
    "project/.claude/skills/at-root/SKILL.md": skill("at-root", "Kept at the root of the repository"),
    "project/sub/README": "",
    ".agents/skills/other-host/SKILL.md": skill("other-host", "Predict high water, in another host"),
    "shop/.claude-plugin/marketplace.json": {
      name: "shop",
      owner: { name: "x" },
      plugins: [{ name: "sea", source: "./sea" }],
    },
    "shop/sea/.claude-plugin/plugin.json": { name: "sea" },
    "shop/sea/skills/knots/SKILL.md": skill("knots", "Tie a bowline"),
  });
  claude.cwd = join(claude.cwd, "sub");
  await claude.run("claude", "plugin", "install", "sea", "--marketplace", join(claude.home, "shop"));
  const before = listed((await claude.say("hello"))[0]);
  await claude.connect();

  const offered = await claude.offered();
  const [first, found, ...loads] = await claude.say("hello", [
    call(SEARCH, { query: "predict high water" }),
    ...offered.map(({ name }) => load(name)),
  ]);
  const after = listed(first);
  const hostName = ({ name, path }) => name.replace(/[^:]*$/, path.split("/").at(-2));
  const gone = offered.map(hostName).filter((name) => name !== "changelog");
  assert.deepEqual(before.filter((name) => !after.includes(name)).sort(), gone.sort());
  for (const name of ["sea:knots", "at-root", "folder-name", "sql-copy"]) assert.ok(gone.includes(name), name);
  for (const name of ["changelog", "greet", "init"]) assert.ok(after.includes(name), name);
  assert.match(first.all, new RegExp(`call ${SEARCH}; load what fits with Skill`));

  assert.match(found.news, /- Tide Tables: /);
  assert.doesNotMatch(found.news, /- (off|mine|denied|other-host)/);
  for (const [at, { path }] of offered.entries()) {
    assert.ok(loads[at].news.includes(`Base directory for this skill: ${join(path, "..")}\n`), loads[at].news);
  }
});

test("references and slash commands load skills, and a subagent has gates of its own", async (t) => {
  const long = `${skill("long", "A long one")}${"Another step.\n".repeat(1000)}`;
  const claude = await connected(t, {
    ".claude/skills/long/SKILL.md": long,
    ".claude/agents/narrow.md": "---\nname: narrow\ndescription: Has few tools\ntools: Skill\n---\nWork.",
  });
  const [referenced] = await claude.say("use [[skill:deploy-production]]");
  assert.match(referenced.news, /<skill name="deploy-production"/);
  const [tooLong] = await claude.say("use [[skill:long]]");
  assert.match(tooLong.news, /The user asked for these skills. Before you start, load with the `Skill` tool: long/);
  assert.deepEqual(await claude.say("use [[skill:lnog]]"), []);
  assert.match(claude.printed, /No skill is named "lnog"/);

  const agent = (subagent_type) => call("Agent", { prompt: "work", description: "work", subagent_type });
  claude.env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS = "1";
  const [, written, inAgent, blocked, , inNarrow] = await claude.say("/test-first add a parser", [
    write(claude, "a"),
    agent("general-purpose"),
    write(claude, "b"),
    "done",
    agent("narrow"),
  ]);
  assert.doesNotMatch(written.news, /Not run/);
  assert.match(blocked.news, /Not run: load the skill "test-first"/);
  assert.ok(!listed(inAgent).includes("sql-tuning") && listed(inNarrow).includes("sql-tuning"));
});

test("a skill that Claude Code holds back until its files are touched is cued, and read", async (t) => {
  const tides = skill("tides", "Predict high water at a harbour", "paths: tides/**\n");
  const claude = await connected(t, { "project/.claude/skills/tides/SKILL.md": tides });
  const file = join(claude.cwd, ".claude/skills/tides/SKILL.md");
  const prompt = "predict high water at the harbour";
  const [cued, unknown] = await claude.say(prompt, [load("tides"), call("Read", { file_path: file })]);
  assert.match(cued.news, /- tides: /);
  assert.ok(unknown.news.includes(`Read it instead: ${file}`), unknown.news);
  assert.doesNotMatch((await claude.goOn(prompt))[0].news, /- tides/);
});

test("cues work when the module for the list cannot be loaded", async (t) => {
  const claude = await sandbox(t, CLAUDE_CODE, userWithSkills(".claude/skills"));
  const plugin = join(claude.home, "plugin");
  await claude.run("cp", "-r", join(import.meta.dirname, "../claude-code"), plugin);
  rmSync(join(plugin, "hooks/listing.ts"));
  const [request] = await claude.say(
    "the CI build is red, find out why the pipeline fails",
    [],
    ["--plugin-dir", plugin],
  );
  assert.match(request.news, /load with the `Skill` tool:\n- ci-triage: /);
  assert.ok(listed(request).includes("sql-tuning") && request.tools.includes(SEARCH));
});

for (const isPresent of [true, false]) {
  test(`with a skillctl that is ${isPresent ? "too old" : "missing"} all goes on, and the user is told once`, async (t) => {
    const claude = await connected(t);
    claude.breakSkillctl(isPresent);
    const [first] = await claude.say("hello", [write(claude, "a")], ["--verbose", "--output-format", "stream-json"]);
    assert.ok(listed(first).includes("sql-tuning") && existsSync(join(claude.cwd, "a")));
    assert.equal(claude.printed.split("\n").filter((line) => /hook_response.*is idle/.test(line)).length, 1);
    assert.doesNotMatch(first.all, /skillctl/);
  });
}
