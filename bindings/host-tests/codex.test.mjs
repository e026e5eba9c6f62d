import assert from "node:assert/strict";
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CODEX } from "./hosts.mjs";
import { call, filling } from "./model.mjs";
import { sandbox, skill, userWithSkills } from "./sandbox.mjs";

const patch = (file) => `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch`;
const write = (file) => call("apply_patch", patch(file));
const fileOf = (codex, name) => join(codex.home, ".agents/skills", name, "SKILL.md");
const read = (codex, name) => call("exec_command", { cmd: `cat ${fileOf(codex, name)}` });
const configure = (codex, toml) => appendFileSync(join(codex.home, ".codex/config.toml"), `\n${toml}\n`);
/** The names in Codex's own list of skills. */
const listed = (request) => [...request.all.matchAll(/^- (\S+): .*\(file: /gm)].map(([, name]) => name);

async function connected(t, files = {}) {
  const codex = await sandbox(t, CODEX, { ...userWithSkills(".agents/skills"), ...files });
  await codex.connect();
  return codex;
}

test("a prompt is cued, a read loads, a gate opens, and a compaction closes it again", async (t) => {
  const codex = await connected(t);
  assert.equal(await codex.isConnected(), true);
  const [cued, loaded, blocked] = await codex.say("the CI build is red, find out why the pipeline fails", [
    read(codex, "ci-triage"),
    write("a"),
    call("mcp__skills.skill", { name: "test-first" }),
    write("b"),
  ]);
  assert.match(cued.news, new RegExp(`read the file:\n- ci-triage: .*\n  ${fileOf(codex, "ci-triage")}`));
  assert.ok(loaded.news.includes(`requires others. Before you go on, read: ${fileOf(codex, "root-cause")}`));
  assert.match(blocked.news, /Not run: load the skill "test-first"/);
  assert.deepEqual(
    ["a", "b"].filter((file) => existsSync(join(codex.cwd, file))),
    ["b"],
  );

  const [again] = await codex.goOn("the CI build is red, find out why the pipeline fails", [filling("ok")]);
  assert.doesNotMatch(again.news, /ci-triage/);

  const [compacted, blockedAgain] = await codex.goOn("go on", [write("c")]);
  assert.match(compacted.all, /- changelog: Write/);
  assert.match(compacted.all, /have left your context; load any that you still need: ci-triage, test-first/);
  assert.match(blockedAgain.news, /Not run: load the skill "test-first"/);

  await codex.run("codex", "plugin", "remove", "skill-orchestrator@skill-orchestrator");
  assert.equal(await codex.isConnected(), false);
});

test("we see the skills that Codex lists, and with its list off they are still found and loaded", async (t) => {
  const codex = await connected(t, {
    ".codex/skills/tides/SKILL.md": skill("tide-tables", "Predict high water at a harbour"),
    ".agents/skills/off/SKILL.md": skill("off", "Predict high water, switched off by name"),
    ".agents/skills/gone/SKILL.md": skill("gone", "Predict high water, switched off by path"),
    ".agents/skills/mine/SKILL.md": skill("mine", "Predict high water, for the user alone"),
    ".agents/skills/mine/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
    ".claude/skills/other-host/SKILL.md": skill("other-host", "Predict high water, in another host"),
    "project/.agents/skills/at-root/SKILL.md": skill("at-root", "Kept at the root of the repository"),
    "project/sub/README": "",
    "shop/.claude-plugin/marketplace.json": {
      name: "shop",
      owner: { name: "x" },
      plugins: [{ name: "sea", source: "./sea" }],
    },
    "shop/sea/.claude-plugin/plugin.json": { name: "sea" },
    "shop/sea/skills/knots/SKILL.md": skill("knots", "Tie a bowline"),
  });
  codex.cwd = join(codex.cwd, "sub");
  await codex.run("codex", "plugin", "marketplace", "add", join(codex.home, "shop"));
  await codex.run("codex", "plugin", "add", "sea@shop");
  configure(codex, '[[skills.config]]\nname = "off"\nenabled = false');
  configure(codex, `[[skills.config]]\npath = "${fileOf(codex, "gone")}"\nenabled = false`);
  const [withList] = await codex.say("hello");
  const offered = (await codex.offered()).map(({ name }) => name);
  // Codex does not know `disable-model-invocation`, and we honour it in every host.
  assert.deepEqual([...offered, "deploy-production"].sort(), listed(withList).sort());
  assert.ok(offered.includes("sea:knots") && offered.includes("at-root"));

  configure(codex, "[skills]\ninclude_instructions = false");
  const [first, found, loaded, written] = await codex.say("use $test-first and [[skill:mine]]", [
    call("mcp__skills.skill_search", { query: "predict high water" }),
    call("mcp__skills.skill", { name: "tide-tables" }),
    write("a"),
  ]);
  assert.deepEqual(listed(first), []);
  assert.match(first.all, /call mcp__skills__skill_search/);
  assert.match(first.all, /These need no search:\n- changelog: Write/);
  assert.match(first.news, /The steps of mine/);
  assert.match(found.news, /- tide-tables: /);
  assert.doesNotMatch(found.news, /- (off|gone|mine|other-host)/);
  assert.match(loaded.news, /The steps of tide-tables/);
  assert.match(written.news, /Success/);

  configure(codex, `[projects."${join(codex.home, "project")}"]\ntrust_level = "untrusted"`);
  assert.ok(!(await codex.offered()).some(({ name }) => name === "at-root"));
});

test("a gate holds and opens for a model that calls its tools from a script", async (t) => {
  const codex = await connected(t);
  const script = (code) => call("exec", code);
  const edit = (file) => script(`text(await tools.apply_patch(${JSON.stringify(patch(file))}))`);
  const cat = script(`text(await tools.exec_command({ cmd: "cat ${fileOf(codex, "test-first")}" }))`);
  const [, blocked] = await codex.say("hello", [edit("a"), cat, edit("b")], ["--enable", "code_mode_only"]);
  assert.match(blocked.news, /Not run: load the skill "test-first"/);
  assert.deepEqual(
    ["a", "b"].filter((file) => existsSync(join(codex.cwd, file))),
    ["b"],
  );
});

for (const isPresent of [true, false]) {
  test(`with a skillctl that is ${isPresent ? "too old" : "missing"} all goes on`, async (t) => {
    const codex = await connected(t);
    codex.breakSkillctl(isPresent);
    const [first] = await codex.say("hello", [write("a")]);
    assert.ok(listed(first).includes("sql-tuning") && existsSync(join(codex.cwd, "a")));
    assert.doesNotMatch(first.all, /skillctl/);
    assert.doesNotMatch(codex.printed, /hook: \w+ (Failed|Blocked)/);
  });
}
