// Slash commands in RPC mode, and things that go wrong.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DATA_GROUP, otherExtension, profile, skillFile, withExamples } from "./fixtures.mjs";
import { call, ROOT } from "./harness.mjs";

/** Runs a command and returns what it showed. */
async function shown(rpc, line) {
  const before = rpc.ui("notify").length;
  await rpc.prompt(line);
  return rpc
    .ui("notify")
    .slice(before)
    .map(({ message }) => message)
    .join("\n");
}

test("each command answers without asking the model", async (t) => {
  const pi = await withExamples(t, { files: { "agent/skill-profiles/night.json": { profileName: "Night Shift" } } });
  const rpc = pi.rpc();
  await rpc.prompt("why is the CI build red?");
  assert.match(await shown(rpc, "/cue"), /ci-triage/);
  assert.match(await shown(rpc, "/cue-report"), /ci-triage/);
  assert.match(await shown(rpc, "/cue-report --purge"), /deleted/);
  assert.match(await shown(rpc, "/skill-doctor"), /Skills examined: \d+/);
  assert.ok((await shown(rpc, "/skill-config")).includes(pi.path("agent/skill-manager.json")));
  assert.match(await shown(rpc, "/token-saver status"), /off/);
  assert.match(await shown(rpc, "/skill-profile Night_Shift"), /colon/);
  assert.match(await shown(rpc, "/skill-profile:Night_Shift"), /Night Shift/);
  for (const line of ["/skill", "/skill-manager", "/skill-gate"]) assert.match(await shown(rpc, line), /terminal/);
  assert.equal(rpc.ui("setStatus").at(-1).statusText, "skills: Night Shift");
  assert.equal(pi.model.requests.length, 1);

  await rpc.prompt("/cue off");
  await rpc.prompt("speed up this slow SQL query");
  assert.equal(pi.model.requests[1].last, "speed up this slow SQL query");
});

test("a group is chosen by its alias, and is still active after a restart", async (t) => {
  const pi = await withExamples(t, { files: profile(DATA_GROUP) });
  await pi.print(["hello", "/Data tidy up", "/Data:csv-cleanup now"]);
  const [before, chosen, member] = pi.model.requests;
  assert.equal(chosen.system, before.system);
  assert.match(chosen.texts.slice(-2).join("\n"), /^tidy up\n.*"Data"/s);
  assert.match(member.all, /# CSV clean-up/);

  const rpc = pi.rpc(["--continue"]);
  await rpc.prompt("hello");
  assert.equal(rpc.ui("setStatus").at(-1).statusText, "skills: Default › Data");
  await rpc.send("new_session");
  assert.equal(rpc.ui("setStatus").at(-1).statusText, "skills: Default");
});

test("a damaged settings file is reported and left alone, and skills still load", async (t) => {
  const pi = await withExamples(t, { files: { ...profile({}), "agent/skill-profiles/default.json": "{ oops" } });
  pi.model.script(call("skill", { name: "dockerfile" }));
  const { stderr, code } = await pi.print(["/token-saver on", "go"]);
  assert.equal(code, 1);
  assert.match(stderr, /default\.json:1/);
  assert.match(pi.model.requests[1].last, /# Dockerfile/);
  assert.equal(readFileSync(pi.path("agent/skill-profiles/default.json"), "utf8"), "{ oops");
});

for (const [fault, files] of [
  ["missing", {}],
  ["damaged", { [`copy/addon.${process.platform}-${process.arch}.node`]: "not a library" }],
]) {
  test(`with a ${fault} addon, Pi runs as it does alone and says why once`, async (t) => {
    const pi = await withExamples(t, { files });
    cpSync(join(ROOT, "bindings/pi/extension"), pi.path("copy/extension"), { recursive: true });
    pi.extensions = [pi.path("copy/extension/index.ts")];
    const rpc = pi.rpc();
    await rpc.send("new_session");
    await rpc.prompt("go");
    assert.equal(rpc.ui("notify").length, 1);
    assert.match(rpc.ui("notify")[0].message, /^skill-orchestrator: off.*addon/);
    assert.match(pi.model.requests[0].system, /<available_skills>/);
    assert.deepEqual(pi.model.requests[0].tools, ["read", "bash", "edit", "write"]);
  });
}

test("an extension that does the same job is pointed out once", async (t) => {
  const pi = await withExamples(t);
  pi.extensions.push(otherExtension(pi, `pi.registerCommand("cue-report", { handler: async () => {} });`));
  const rpc = pi.rpc();
  await rpc.send("new_session");
  await rpc.prompt("go");
  assert.equal(rpc.ui("notify").length, 1);
  assert.match(rpc.ui("notify")[0].message, /pi-skill-cue/);
});

test("whoever asks for a skill that was just written is told to reload", async (t) => {
  const pi = await withExamples(t);
  const rpc = pi.rpc();
  await rpc.prompt("hello");
  pi.write({ "agent/skills/knots/SKILL.md": skillFile("knots", "Tie sailing knots.") });
  for (const line of ["/skill:knots", "use [[skill:knots]]", "/skill-doctor knots"])
    assert.match(await shown(rpc, line), /\/reload/, line);
  pi.model.script(call("skill", { name: "knots" }));
  await rpc.prompt("try the new one");
  assert.match(pi.model.requests.at(-1).last, /\/reload/);
});
