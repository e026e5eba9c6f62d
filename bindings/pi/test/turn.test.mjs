// What the model gets in a turn, in print mode.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { test } from "node:test";
import { GATE, otherExtension, skillFile, withExamples } from "./fixtures.mjs";
import { call, ROOT } from "./harness.mjs";

const write = call("write", { path: "a.txt", content: "a" });

test("a stub and a cue stand in for the catalog, and each request extends the last", async (t) => {
  const pi = await withExamples(t);
  const load = call("skill", { name: "ci-triage" });
  pi.model.script(call("skill_search", { query: "red build" }), load, load, "done");
  const { code, stdout, stderr } = await pi.print(["why is the CI build red?", "speed up this slow SQL query"]);
  assert.deepEqual([code, stdout, stderr], [0, "ok\n", ""]);

  const { requests } = pi.model;
  assert.deepEqual(requests[0].tools, ["read", "bash", "edit", "write", "skill_search", "skill"]);
  assert.doesNotMatch(requests[0].all, /available_skills|meeting-notes/);
  assert.equal(requests[0].texts[1], "why is the CI build red?");
  assert.match(requests[0].texts[2], /ci-triage/);
  assert.match(requests[1].last, /- ci-triage/);
  assert.match(requests[2].last, /# Root cause.*# CI triage/s);
  assert.equal(requests[3].count("# CI triage"), 1);
  assert.match(requests[4].last, /sql-tuning/);
  for (const [at, { body }] of requests.slice(0, -1).entries()) {
    const next = requests[at + 1].body;
    assert.deepEqual([next.tools, next.messages.slice(0, body.messages.length)], [body.tools, body.messages]);
  }
});

test("references and /skill: load a skill once, and a bad one stops the prompt", async (t) => {
  const pi = await withExamples(t);
  const { stderr, code } = await pi.print([
    "use [[skill:relase]]",
    "use [[skill:release]] but not `[[skill:dockerfile]]`",
    "/skill:release\nonce more",
    "/skill:deploy-production",
  ]);
  assert.match(stderr, /"relase".*release/);
  assert.equal(code, 1);
  assert.equal(pi.model.requests.length, 3);
  const last = pi.model.requests[2];
  const counts = ["# Release", "# Changelog", "# Deploy to production", "# Dockerfile"].map((text) => last.count(text));
  assert.deepEqual(counts, [1, 1, 1, 0]);
});

test("a template is expanded by Pi, and may not take a reference", async (t) => {
  const pi = await withExamples(t, { files: { "agent/prompts/greet.md": "Greet $@ with [[skill:release]]" } });
  const { stderr } = await pi.print(["/greet [[skill:release]]", "/greet Ada"]);
  assert.match(stderr, /template/);
  assert.equal(pi.model.requests.length, 1);
  assert.equal(pi.model.requests[0].texts[1], "Greet Ada with [[skill:release]]");
});

test("a gate holds a tool until its skill has reached the model", async (t) => {
  const pi = await withExamples(t, { files: GATE });
  pi.model.script([call("skill", { name: "test-first" }), write], write);
  await pi.print("go");
  assert.match(pi.model.requests[1].last, /test-first/);
  assert.match(pi.model.requests[2].last, /wrote/i);
});

test("with our tools off, Pi's catalog stays, there is no cue, and references still load", async (t) => {
  const pi = await withExamples(t);
  await pi.print(["why is the CI build red?", "[[skill:dockerfile]]"], ["--tools", "read,bash"]);
  const [first, second] = pi.model.requests;
  assert.deepEqual(first.tools, ["read", "bash"]);
  assert.match(first.system, /<available_skills>/);
  assert.equal(first.last, "why is the CI build red?");
  assert.match(second.last, /# Dockerfile/);
});

test("--tools can name our tools", async (t) => {
  const pi = await withExamples(t);
  const { stderr } = await pi.print("go", ["--tools", "read,skill,skill_search"]);
  assert.equal(stderr, "");
  assert.deepEqual(pi.model.requests[0].tools.toSorted(), ["read", "skill", "skill_search"]);
  assert.doesNotMatch(pi.model.requests[0].system, /<available_skills>/);
});

test("other extensions may add skills and force the system prompt", async (t) => {
  const pi = await withExamples(t, { files: { "late/knots/SKILL.md": skillFile("knots", "Tie sailing knots.") } });
  const other = otherExtension(
    pi,
    `pi.on("resources_discover", () => ({ skillPaths: [${JSON.stringify(pi.path("late"))}] }));
     pi.on("before_agent_start", (event) => ({ systemPrompt: event.systemPrompt + " Speak like a sailor." }));`,
  );
  pi.extensions = [other, ROOT];
  pi.model.script(call("skill", { name: "knots" }));
  await pi.print("go");
  assert.match(pi.model.requests[0].system, /skill_search.*Speak like a sailor/s);
  assert.doesNotMatch(pi.model.requests[0].system, /available_skills/);
  assert.match(pi.model.requests[1].last, /# About knots/);
});

test("a later start sees the skills as they are now, whatever the cache holds", async (t) => {
  const file = (name, description) => [`agent/skills/${name}/SKILL.md`, skillFile(name, description)];
  const files = Object.fromEntries(Array.from({ length: 100 }, (_, at) => file(`filler-${at}`, `Filler ${at}.`)));
  const pi = await withExamples(t, { files });
  const search = async (query, ...changed) => {
    pi.write(Object.fromEntries(changed));
    pi.model.script(call("skill_search", { query, limit: 1 }), "done");
    assert.equal((await pi.print("go")).stderr, "");
    return pi.model.requests.at(-1).last;
  };
  assert.match(await search("slow SQL query"), /sql-tuning/);
  const cached = () => globSync("agent/cache/skill-orchestrator/index-*", { cwd: pi.root });
  assert.equal(cached().length, 1);
  assert.match(await search("sailing knots", file("filler-7", "Tie sailing knots.")), /filler-7/);
  assert.match(await search("sourdough", file("bread", "Bake sourdough.")), /bread/);
  assert.match(await search("sourdough", ...cached().map((path) => [path, "torn"])), /bread/);
});
