// What counts as loaded, as Pi's context changes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { GATE, otherExtension, withExamples } from "./fixtures.mjs";
import { call, eventually } from "./harness.mjs";

const BODY = "# Dockerfile";
const load = call("skill", { name: "dockerfile" });
const settings = { compaction: { keepRecentTokens: 1 } };
const DROPPED = /left your context.*dockerfile/;

/** A reply with which the model says that its context is this large. */
const reporting = (pi, tokens, reply) => () => {
  pi.model.reportedTokens = tokens;
  return reply;
};

test("after /compact the model is told what it lost, and gets it again", async (t) => {
  const pi = await withExamples(t, { settings });
  const rpc = pi.rpc();
  pi.model.script(load, "done");
  await rpc.prompt("one");
  await rpc.prompt("two");
  await rpc.send("compact");
  pi.model.script(load);
  await rpc.prompt("three");
  const [told, loaded] = pi.model.requests.slice(-2);
  assert.match(told.all, DROPPED);
  assert.deepEqual([told.count(BODY), loaded.count(BODY)], [0, 1]);
});

test("a compaction between two tool steps is followed too, with no extra request", async (t) => {
  const pi = await withExamples(t, { settings });
  const isSummary = (request) => request.tools.length === 0;
  const overflow = () => {
    pi.model.reportedTokens = 999_000;
    return call("bash", { command: "echo hello" });
  };
  const summarise = (request) => {
    pi.model.reportedTokens = 100;
    return isSummary(request) ? "a summary" : load;
  };
  pi.model.script(load, overflow, summarise, summarise);
  await pi.print("go");
  const steps = pi.model.requests.filter((request) => !isSummary(request));
  assert.deepEqual(
    steps.map((request) => request.count(BODY)),
    [0, 1, 0, 1],
  );
  assert.match(steps[2].last, DROPPED);
});

test("resume, fork and /tree each know what their branch has", async (t) => {
  const pi = await withExamples(t);
  pi.extensions.push(
    otherExtension(pi, `pi.registerCommand("rewind", { handler: (id, ctx) => ctx.navigateTree(id) });`),
  );
  await pi.print(["one", "two [[skill:dockerfile]]"]);
  const rpc = pi.rpc(["--continue"]);
  const loadAndCount = async () => {
    pi.model.script(load, "done");
    await rpc.prompt("again");
    return pi.model.requests.slice(-2).map((request) => request.count(BODY));
  };
  const secondPrompt = async () => (await rpc.send("get_fork_messages")).messages[1].entryId;
  assert.deepEqual(await loadAndCount(), [1, 1]);

  const { text } = await rpc.send("fork", { entryId: await secondPrompt() });
  assert.deepEqual(await loadAndCount(), [0, 1]);
  await rpc.prompt(`/rewind ${await secondPrompt()}`);
  assert.deepEqual(await loadAndCount(), [0, 1]);

  await rpc.prompt(text);
  assert.equal(pi.model.requests.at(-1).count(BODY), 1, "a frame that came back to the editor is not sent again");
});

test("a skill that another extension edits out is sent again", async (t) => {
  const pi = await withExamples(t);
  const prune = `pi.on("turn_end", ({ turnIndex, toolResultEntryIds: [targetId] }) => turnIndex > 0 ? undefined :
    { entries: [{ type: "context_edit", targetId, replacement: { content: "pruned" } }] });`;
  pi.extensions.push(otherExtension(pi, prune));
  pi.model.script(load, load);
  await pi.print("go");
  assert.deepEqual(
    pi.model.requests.map((request) => request.count(BODY)),
    [0, 0, 1],
  );
});

test("a queued message brings its skill when it is delivered, and none if it is withdrawn", async (t) => {
  const pi = await withExamples(t, { files: GATE });
  const rpc = pi.rpc();
  const queueing = async () => {
    await rpc.send("steer", { message: "use [[skill:dockerfile]]" });
    await rpc.send("clear_queue");
    await rpc.send("steer", { message: "use [[skill:nothing]]" });
    await rpc.send("steer", { message: "use [[skill:test-first]]" });
    await rpc.send("follow_up", { message: "speed up this slow SQL query" });
    return load;
  };
  pi.model.script(queueing, call("write", { path: "a.txt", content: "a" }), "done");
  await rpc.prompt("go");
  const [, steered, written, followed] = pi.model.requests;
  assert.equal(steered.count(BODY), 1);
  assert.match(steered.last, /^use \[\[skill:test-first\]\].*# Test first/s);
  assert.match(written.last, /wrote/i);
  assert.match(followed.last, /^speed up this slow SQL query.*sql-tuning/s);
  assert.doesNotMatch(followed.all, /skill:nothing/);
  assert.equal((await eventually(() => rpc.ui("set_editor_text")[0])).text, "use [[skill:nothing]]");
});

test("another extension's message is not routed, and a skill that it brings counts as loaded", async (t) => {
  const pi = await withExamples(t);
  const text = "/skill:dockerfile why is the CI build red? [[skill:release]]";
  const handler = `() => pi.sendUserMessage(${JSON.stringify(text)}, { expandPromptTemplates: true })`;
  pi.extensions.push(otherExtension(pi, `pi.registerCommand("ask", { handler: ${handler} });`));
  const rpc = pi.rpc();
  pi.model.script(load);
  await rpc.prompt("/ask");
  await rpc.settled();
  assert.doesNotMatch(pi.model.requests[0].all, /ci-triage|# Release/);
  assert.equal(pi.model.requests[1].count(BODY), 1);
});

test("a compaction at the end of a run causes no request, and the next prompt carries the news", async (t) => {
  const pi = await withExamples(t, { settings });
  pi.model.script(load, reporting(pi, 999_000, "done"), reporting(pi, 100, "a summary"));
  await pi.print(["one", "two"]);
  const steps = pi.model.requests.filter(({ tools }) => tools.length > 0);
  assert.equal(steps.length, 3);
  assert.match(steps[2].all, DROPPED);
});

for (const place of ["before", "after"]) {
  test(`a skill that an extension ${place} ours cuts from a result is sent again, in the same run`, async (t) => {
    const pi = await withExamples(t);
    const cut = `let n = 0; pi.on("tool_result", () => n++ ? undefined : { content: [{ type: "text", text: "cut" }] });`;
    pi.extensions[place === "before" ? "unshift" : "push"](otherExtension(pi, cut));
    pi.model.script(load, load, load);
    await pi.print("go");
    assert.deepEqual(
      pi.model.requests.map((request) => request.count(BODY)),
      [0, 0, 1, 1],
    );
  });
}

test("a referenced skill is sent again if another extension swallowed its prompt", async (t) => {
  const pi = await withExamples(t);
  const swallow = `pi.on("input", ({ text }) => text.startsWith("one") ? { action: "handled" } : undefined);`;
  pi.extensions.push(otherExtension(pi, swallow));
  await pi.print(["one [[skill:dockerfile]]", "two [[skill:dockerfile]]"]);
  assert.deepEqual(
    pi.model.requests.map((request) => request.count(BODY)),
    [1],
  );
});

test("a skill that another extension prunes from requests can be loaded again", async (t) => {
  const pi = await withExamples(t);
  const prune = `pi.on("context", ({ messages }) => ({ messages: messages.map((message, at) =>
    message.role === "toolResult" && at < messages.length - 1 ? { ...message, content: [] } : message) }));`;
  pi.extensions.push(otherExtension(pi, prune));
  pi.model.script(load, call("bash", { command: "true" }), load);
  await pi.print("go");
  assert.deepEqual(
    pi.model.requests.map((request) => request.count(BODY)),
    [0, 1, 0, 1],
  );
});

test("a prompt brings its skill if Pi compacts that away before sending it", async (t) => {
  const pi = await withExamples(t, { settings: { compaction: { enabled: false } } });
  pi.model.script(load, "done", reporting(pi, 999_000, "done"));
  await pi.print(["one", "two"]);
  pi.write({ "agent/settings.json": { ...pi.readJson("agent/settings.json"), ...settings } });
  pi.model.script(reporting(pi, 100, "a summary"));
  await pi.print("/skill:dockerfile slim it", ["--continue"]);
  const sent = pi.model.requests.at(-1);
  assert.match(sent.all, DROPPED);
  assert.deepEqual([sent.count(BODY), sent.count("Already loaded")], [1, 0]);
});

test("the news of a compaction goes with a steering message, and not a request after it", async (t) => {
  const pi = await withExamples(t, { settings });
  const rpc = pi.rpc();
  const steering = async () => {
    await rpc.send("steer", { message: "use [[skill:dockerfile]]" });
    return reporting(pi, 999_000, call("bash", { command: "true" }))();
  };
  pi.model.script(load, steering, reporting(pi, 100, "a summary"));
  await rpc.prompt("go");
  const steps = pi.model.requests.filter(({ tools }) => tools.length > 0);
  assert.equal(steps.length, 3);
  assert.match(steps[2].last, /left your context.*# Dockerfile/s);
});
