import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { OPENCODE } from "./hosts.mjs";
import { call, filling } from "./model.mjs";
import { sandbox, skill, userWithSkills } from "./sandbox.mjs";

const load = (name) => call("skill", { name });
const write = (opencode, file) => call("write", { filePath: join(opencode.cwd, file), content: "x" });
/** The names in OpenCode's own list of skills. */
const listed = (request) => [...request.all.matchAll(/<name>(.*)<\/name>/g)].map(([, name]) => name);

async function connected(t, files = {}) {
  const opencode = await sandbox(t, OPENCODE, { ...userWithSkills(".agents/skills"), ...files });
  await opencode.connect();
  return opencode;
}

test("the list is gone, a prompt is cued, the skill tool loads, a gate opens, and a compaction closes it", async (t) => {
  const opencode = await connected(t, {
    "project/opencode.jsonc": `// The project's settings.
      { "permission": { "skill": { "den*": "deny" } }, "skills": { "paths": ["extra"] }, "compaction": { "tail_turns": 0 }, }`,
    "project/extra/tides/SKILL.md": skill("tide-tables", "Predict high water at a harbour"),
    ".claude/skills/denied/SKILL.md": skill("denied", "Predict high water, denied"),
  });
  assert.equal(await opencode.isConnected(), true);
  const [cued, found, loaded, blocked] = await opencode.say("the CI build is red, find out why the pipeline fails", [
    call("skill_search", { query: "predict high water" }),
    load("ci-triage"),
    write(opencode, "a"),
    load("test-first"),
    write(opencode, "b"),
  ]);
  // The pinned skill stays, as do OpenCode's own and the one that we keep from the model and OpenCode does not.
  assert.deepEqual(listed(cued), ["changelog", "customize-opencode", "deploy-production"]);
  assert.match(cued.all, /call skill_search; load what fits with skill/);
  assert.match(cued.news, /the pipeline fails"?\nBefore you start, load with the `skill` tool:\n- ci-triage: /);
  assert.deepEqual(cued.body.tools.find((it) => it.function.name === "skill_search").function.parameters.required, [
    "query",
  ]);
  assert.match(found.news, /- tide-tables: /);
  assert.doesNotMatch(found.news, /denied/);
  assert.match(loaded.news, /# CI triage.*requires others. Before you go on, load with the `skill` tool: root-cause/s);
  assert.match(blocked.news, /Not run: load the skill "test-first"/);

  // This is another process, which learns from the messages what the model has.
  const [resumed, compacted, blockedAgain] = await opencode.goOn("go on", [
    filling(write(opencode, "c")),
    write(opencode, "d"),
  ]);
  assert.ok(resumed.all.startsWith(blocked.all), "what was sent before has not changed");
  assert.match(compacted.all, /have left your context; load any that you still need: ci-triage, test-first/);
  assert.match(blockedAgain.news, /Not run: load the skill "test-first"/);
  assert.deepEqual(
    ["a", "b", "c", "d"].filter((file) => existsSync(join(opencode.cwd, file))),
    ["b", "c"],
  );
});

test("the saver cuts a result, and gives it back after a restart", async (t) => {
  const opencode = await connected(t);
  await opencode.run("skillctl", "profile", "edit", "--saver", "on");
  const command = 'for n in $(seq 300); do echo "test case_$n ... ok"; done; echo "test last ... FAILED"; false';
  const [, cut] = await opencode.say("run the tests", [call("bash", { command, description: "tests" })]);
  assert.match(cut.news, /test last ... FAILED/);
  assert.doesNotMatch(cut.news, /case_150/);
  const [, id] = cut.news.match(/full=(\w+)/);
  const [, whole] = await opencode.goOn("show them all", [call("token_retrieve", { id })]);
  assert.match(whole.news, /case_150/);
});

test("the user's commands and references load skills, and a subagent's references do not", async (t) => {
  const opencode = await connected(t);
  const task = call("task", {
    prompt: "use [[skill:deploy-production]]",
    description: "work",
    subagent_type: "general",
  });
  const [first, written, inAgent] = await opencode.say(
    "[[skill:sql-tuning]]",
    [write(opencode, "a"), task],
    ["--command", "test-first"],
  );
  assert.match(first.news, /<skill name="sql-tuning"/);
  assert.doesNotMatch(written.news, /Not run/);
  assert.match(inAgent.news, /use \[\[skill:deploy-production]]/);
  assert.doesNotMatch(inAgent.news, /<skill name=/);
  assert.ok(!listed(inAgent).includes("sql-tuning"));

  const sent = opencode.model.requests.length;
  await opencode.say("[[skill:lnog]]").catch(() => {});
  assert.equal(opencode.model.requests.length, sent);
  assert.match(opencode.printed, /No skill is named "lnog"/);
});

test("an agent is cued only for the skills that it may load, and one without our search keeps the list", async (t) => {
  const agent = {
    careful: { mode: "primary", permission: { skill: { "ci-*": "deny" } } },
    narrow: { mode: "primary", permission: { "*": "deny", skill: "allow" } },
  };
  const opencode = await connected(t, { "project/opencode.json": { agent } });
  const [careful] = await opencode.say(
    "the CI build is red, find out why the pipeline fails",
    [],
    ["--agent", "careful"],
  );
  assert.doesNotMatch(careful.all, /ci-triage|sql-tuning/);
  const [narrow] = await opencode.say(
    "the CI build is red, find out why the pipeline fails",
    [],
    ["--agent", "narrow"],
  );
  assert.ok(listed(narrow).includes("sql-tuning"));
  assert.doesNotMatch(narrow.all, /skill_search/);
});

for (const isPresent of [true, false]) {
  test(`with a skillctl that is ${isPresent ? "too old" : "missing"} all goes on, and the user is told once`, async (t) => {
    const opencode = await connected(t);
    opencode.breakSkillctl(isPresent);
    const [first] = await opencode.say("hello", [write(opencode, "a")]);
    assert.ok(listed(first).includes("sql-tuning") && existsSync(join(opencode.cwd, "a")));
    assert.equal(opencode.printed.split("skill-orchestrator is idle").length, 2);
  });
}
