// The token saver among Pi's tools.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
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

test("an original in a session of version 0.1 can still be retrieved", async (t) => {
  const pi = await withExamples(t, { files });
  const saved = readFileSync(new URL("fixtures/session-0.1.jsonl", import.meta.url), "utf8");
  pi.write({ "old.jsonl": saved.replaceAll("/project", pi.path("project")) });
  pi.model.script(call("token_retrieve", { id: /full=(\w+)/.exec(saved)[1], startLine: 25, maxLines: 1 }));
  await pi.print("show line 25", ["--session", pi.path("old.jsonl")]);
  assert.doesNotMatch(pi.model.requests[0].all, /step_25 /);
  assert.match(pi.model.requests[1].last, /step_25 \.\.\. ok/);
});

/** Extensions that hide one test's name in the results of `bash`, each at another point. */
const mask = `const mask = (content) => content.map((part) => ({ ...part, text: part.text.replaceAll("step_250 ", "hidden ") }));`;
const MASKS = {
  tool_result: `${mask} pi.on("tool_result", (event) => (event.toolName === "bash" ? { content: mask(event.content) } : undefined));`,
  message_end: `${mask} pi.on("message_end", ({ message }) =>
    message.toolName === "bash" ? { message: { ...message, content: mask(message.content) } } : undefined);`,
  turn_end: `${mask} pi.on("turn_end", ({ entries, toolResults: [result], toolResultEntryIds: [targetId] }) =>
    result?.toolName === "bash"
      ? { entries: [...entries, { type: "context_edit", targetId, replacement: { content: mask(result.content) } }] }
      : undefined);`,
};

function sessionFiles(pi) {
  const names = readdirSync(pi.path("agent/sessions"), { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  return names.map((name) => readFileSync(pi.path(`agent/sessions/${name}`), "utf8")).join("");
}

for (const [event, body] of Object.entries(MASKS)) {
  for (const [order, add] of Object.entries({ before: "unshift", after: "push" })) {
    test(`what an extension ${order} ours hides in ${event} cannot be retrieved`, async (t) => {
      const pi = await withExamples(t, { files });
      pi.extensions[add](otherExtension(pi, body));
      const retrieve = () => {
        const id = /full=(\w+)/.exec(sessionFiles(pi))[1];
        return call("token_retrieve", { id, startLine: 249, maxLines: 2 });
      };
      pi.model.script(tests, retrieve, "done", retrieve);
      await pi.print("run the tests");
      await pi.print("look again", ["--continue"]);
      const answer = event === "turn_end" && order === "after" ? /No original is stored/ : /step_249.*hidden/s;
      for (const at of [2, 4]) assert.match(pi.model.requests[at].last, answer);
      assert.equal(pi.model.requests[4].count("step_250 "), 0);
      if (event !== "turn_end") assert.doesNotMatch(sessionFiles(pi), /step_250 /);
    });
  }
}

test("the start of an output that Pi cut off, which no filter has seen, is not used", async (t) => {
  const pi = await withExamples(t, { files });
  const retrieve = ({ last }) => call("token_retrieve", { id: /full=(\w+)/.exec(last)[1], pattern: "step_250 " });
  pi.model.script(call("bash", { command: `${passing(5000)}; exit 101` }), retrieve);
  await pi.print("run the tests");
  assert.match(pi.model.requests[1].last, /Full output: .*exited with code 101/s);
  assert.match(pi.model.requests[2].last, /No line has that text/);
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
  assert.ok(requests[1].tools.includes("tides"), "what was found is declared");
  assert.ok(requests[3].tools.includes("winds"));
  assert.equal(requests[4].last, "winds ran");

  pi.model.script(call("token_tool_search", { query: "high water" }));
  await pi.print("again", ["--continue"]);
  assert.ok(requests.at(-2).tools.includes("tides"), "and still is after a restart");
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

test("effort is the user's again after a skill, after a message in mid-run and after a restart", async (t) => {
  const lowering = profile({ tokenSaverEnabled: true, tokenSaverLowerEffort: true });
  const pi = await withExamples(t, { files: lowering, model: { reasoning: true } });
  const [look, rpc] = [call("bash", { command: "ls" }), pi.rpc(["--thinking", "high"])];
  const steer = async () => {
    await rpc.send("prompt", { message: "think again", streamingBehavior: "steer" });
    return look;
  };
  pi.model.script(look, call("skill", { name: "dockerfile" }), steer, look, "done");
  await rpc.prompt("go");
  await pi.print("go on", ["--continue"]);
  const efforts = pi.model.requests.map(({ body }) => body.reasoning_effort);
  assert.deepEqual(efforts, ["high", "low", "high", "high", "low", "high"]);
});

test("a model that has no low level gets the nearest that it has", async (t) => {
  const lowering = profile({ tokenSaverEnabled: true, tokenSaverLowerEffort: true });
  const model = { reasoning: true, thinkingLevelMap: { minimal: null, low: null } };
  const pi = await withExamples(t, { files: lowering, model });
  pi.model.script(call("bash", { command: "ls" }), "done");
  await pi.print(["go", "thanks"], ["--thinking", "high"]);
  const efforts = pi.model.requests.map(({ body }) => body.reasoning_effort);
  assert.deepEqual(efforts, ["high", "medium", "high"]);
});
