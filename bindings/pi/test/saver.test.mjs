// The token saver among Pi's tools.
import assert from "node:assert/strict";
import { test } from "node:test";
import { otherExtension, profile, withExamples } from "./fixtures.mjs";
import { call } from "./harness.mjs";

const files = profile({ tokenSaverEnabled: true });
const passing = (count) => `seq -f 'test orders::step_%g ... ok' ${count}`;
const tests = call("bash", { command: `${passing(500)}; echo 'test result: ok. 500 passed; 0 failed'` });

test("a compacted result can be retrieved after a restart", async (t) => {
  const pi = await withExamples(t, { files });
  pi.model.script(tests, "done");
  await pi.print("run the tests");
  const compacted = pi.model.requests[1].last;
  assert.match(compacted, /500 passed/);
  assert.doesNotMatch(compacted, /step_250/);

  pi.model.script(call("token_retrieve", { id: /full=(\w+)/.exec(compacted)[1], startLine: 250, maxLines: 1 }));
  await pi.print("show line 250", ["--continue"]);
  assert.doesNotMatch(pi.model.requests[2].all, /step_250/);
  assert.match(pi.model.requests[3].last, /step_250 \.\.\. ok/);
});

test("an original can be retrieved from another branch", async (t) => {
  const pi = await withExamples(t, { files });
  pi.extensions.push(
    otherExtension(pi, `pi.registerCommand("rewind", { handler: (id, ctx) => ctx.navigateTree(id) });`),
  );
  const rpc = pi.rpc();
  pi.model.script("hello", tests, "done");
  await rpc.prompt("hello");
  await rpc.prompt("run the tests");
  const id = /full=(\w+)/.exec(pi.model.requests.at(-1).last)[1];
  await rpc.prompt(`/rewind ${(await rpc.send("get_fork_messages")).messages[1].entryId}`);
  pi.model.script(call("token_retrieve", { id, startLine: 250, maxLines: 1 }));
  await rpc.prompt("show line 250");
  assert.match(pi.model.requests.at(-1).last, /step_250 \.\.\. ok/);
});

test("a result is still known as a repeat after a step that only loaded a skill", async (t) => {
  const pi = await withExamples(t, { files });
  const print = call("bash", { command: "printf 'no format knows this %.0s' $(seq 60)" });
  pi.model.script(print, call("skill", { name: "dockerfile" }), "done", print);
  await pi.print(["print it", "print it"]);
  assert.match(pi.model.requests.at(-1).last, /the rest is the same as/);
});

test("a failure is seen even where Pi kept only the output's tail", async (t) => {
  const pi = await withExamples(t, { files });
  pi.model.script(call("bash", { command: `echo 'test orders::refund ... FAILED'; ${passing(5000)}; exit 101` }));
  await pi.print("run the tests");
  const { last } = pi.model.requests[1];
  assert.match(last, /refund \.\.\. FAILED.*exited with code 101/s);
  assert.ok(last.length < 2000, last);
});

test("nothing is compacted for a script, or when the model cannot retrieve it", async (t) => {
  const pi = await withExamples(t, { files });
  const code = `const { output } = await tools.bash(${JSON.stringify(tests.input)}); return output.trim().split("\\n").length;`;
  pi.model.script(call("codemode", { code }), tests, "done", tests);
  await pi.print("run the tests", ["--tools", "+codemode"]);
  assert.match(pi.model.requests[1].last, /\b501\b/);
  assert.match(pi.model.requests[2].last, /500 passed/, "the script's result does not count as seen");
  assert.doesNotMatch(pi.model.requests[2].last, /step_250/);

  await pi.print("run the tests", ["--tools", "bash,skill,skill_search"]);
  assert.match(pi.model.requests[4].last, /step_250/);
});

test("other tools are found on demand, and Pi's own tool search still works", async (t) => {
  const pi = await withExamples(t, { files });
  const tool = (name, description, exposure) => `pi.registerTool({
    name: "${name}", label: "${name}", description: "${description}", exposure: "${exposure}",
    parameters: { type: "object", properties: { harbour: { type: "string" } } },
    execute: async () => ({ content: [{ type: "text", text: "${name} ran" }] }) });`;
  pi.extensions.push(
    otherExtension(pi, tool("tides", "High water times", "direct") + tool("winds", "Wind forecast", "deferred")),
  );
  pi.model.script(call("token_tool_search", { query: "high water" }), call("tides"));
  pi.model.script(call("tool_search", { query: "wind forecast" }), call("winds"));
  await pi.print("go", ["--tools", "+tool_search"]);
  const { requests } = pi.model;
  assert.ok(requests[0].tools.includes("tool_search") && !requests[0].tools.includes("tides"));
  assert.match(requests[1].last, /tides.*harbour/s);
  assert.equal(requests[2].last, "tides ran");
  assert.deepEqual(requests[2].tools, requests[0].tools);
  assert.ok(requests[3].tools.includes("winds"));
  assert.equal(requests[4].last, "winds ran");

  pi.model.script(call("token_tool_search", { query: "high water" }));
  await pi.print("again", ["--continue"]);
  assert.match(requests.at(-1).last, /tides.*harbour/s);
});

test("/token-saver switches the tools, and the footer counts what was saved", async (t) => {
  const pi = await withExamples(t);
  const rpc = pi.rpc();
  pi.model.script(tests, "done");
  for (const line of ["/token-saver on", "run the tests", "/token-saver off", "go", "/token-saver", "go"])
    await rpc.prompt(line);
  assert.deepEqual(
    pi.model.requests.map(({ tools }) => tools.includes("token_retrieve")),
    [true, true, false, true],
  );
  assert.ok(rpc.ui("setStatus").some(({ statusText }) => /saved ~\d\.\dk tokens/.test(statusText)));
  assert.equal(pi.readJson("agent/skill-profiles/default.json").tokenSaverEnabled, true);
});

test("effort is lowered after a routine step only if the user asks", async (t) => {
  const pi = await withExamples(t, { files, model: { reasoning: true } });
  const look = call("bash", { command: "ls" });
  pi.model.script(look, "done", look, "done");
  await pi.print(["go", "/token-saver lower-effort", "go", "thanks"], ["--thinking", "high"]);
  const efforts = pi.model.requests.map(({ body }) => body.reasoning_effort);
  assert.deepEqual(efforts, ["high", "high", "high", "low", "high"]);
});
