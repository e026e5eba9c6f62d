// Retiring old results in long sessions of the real Pi.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { otherExtension, profile, withExamples } from "./fixtures.mjs";
import { call } from "./harness.mjs";

const FILES = 36;
const line = (file, n) => `    total = total + ${file * 1000 + n}  # one more step of a long sum that nobody reads`;
const source = (file) =>
  `def fare_rule_${file}(total):\n${Array.from({ length: 80 }, (_, n) => line(file, n)).join("\n")}\n`;
const project = Object.fromEntries(Array.from({ length: FILES }, (_, n) => [`project/rule${n}.py`, source(n)]));
const read = (file) => call("read", { path: `rule${file}.py` });

/** Pi in RPC mode, after a run in which the model loaded a skill and read `count` files. */
async function afterReading(t, count, { keys, extension, reportedTokens, ...options } = {}) {
  const pi = await withExamples(t, {
    files: { ...project, ...profile({ tokenSaverEnabled: true, ...keys }) },
    ...options,
  });
  if (extension) pi.extensions.push(otherExtension(pi, extension));
  const rpc = pi.rpc();
  const done = () => {
    pi.model.reportedTokens = reportedTokens ?? count * 1400;
    return "done";
  };
  pi.model.script(call("skill", { name: "dockerfile" }), ...Array.from({ length: count }, (_, n) => read(n)), done);
  await rpc.prompt("read the rules");
  pi.model.reportedTokens = 100;
  return { pi, rpc, requests: pi.model.requests };
}

const extendsOther = (request, earlier) => earlier.texts.every((text, at) => text === request.texts[at]);
const retrieveFrom = (file) => (request) => {
  const summary = request.texts.find((text) => text.includes(`fare_rule_${file}`) && text.includes("retired"));
  return call("token_retrieve", { id: /full=(\w+)/.exec(summary)[1] });
};

test("a long session retires, resumes, forks and retrieves", async (t) => {
  const { pi, rpc, requests } = await afterReading(t, FILES);
  for (let at = 1; at < requests.length; at++) assert.ok(extendsOther(requests[at], requests[at - 1]), `request ${at}`);
  const whole = requests.at(-1);

  pi.model.script(retrieveFrom(3), "done");
  await rpc.prompt("what is in rule 3?");
  const [retired, retrieved] = requests.slice(-2);
  assert.ok(retired.all.length < whole.all.length / 5);
  assert.equal(retired.count(line(3, 40)), 0);
  assert.equal(retired.count(line(FILES - 1, 40)), 1, "the latest result stays");
  assert.ok(retired.texts.includes(whole.texts.find((text) => text.startsWith("<skill"))), "the skill stays");
  assert.ok(retrieved.last.endsWith(source(3)));
  assert.ok(rpc.ui("notify").some(({ message }) => /retired \d+ old tool results/.test(message)));

  const { sessionFile } = await rpc.send("get_state");
  const entries = readFileSync(sessionFile, "utf8").trim().split("\n").map(JSON.parse);
  const holders = entries.filter((entry) => JSON.stringify(entry).includes(line(5, 40)));
  assert.deepEqual(
    holders.map((entry) => entry.message.toolName),
    ["read"],
    "the user still sees the original, and there is no hidden copy",
  );

  pi.write({ "copy.jsonl": readFileSync(sessionFile, "utf8") });
  await rpc.prompt("and rule 5?");
  const live = requests.at(-1);
  pi.model.script(retrieveFrom(5), "done");
  await pi.print("and rule 5?", ["--session", pi.path("copy.jsonl")]);
  assert.deepEqual(requests.at(-2).texts, live.texts, "a resume sends the same bytes");
  assert.ok(requests.at(-1).last.endsWith(source(5)));

  pi.model.script(read(0), read(1), read(2), read(4), "done");
  for (const line of ["read some again", "go on"]) await rpc.prompt(line);
  assert.equal(requests.at(-1).count(line(3, 40)), 0, "what was retrieved is retired in its turn");

  await rpc.send("fork", { entryId: (await rpc.send("get_fork_messages")).messages[1].entryId });
  pi.model.script(retrieveFrom(7), "done");
  await rpc.prompt("what is in rule 7?");
  assert.deepEqual(requests.at(-2).texts.slice(0, whole.texts.length), retired.texts.slice(0, whole.texts.length));
  assert.ok(requests.at(-1).last.endsWith(source(7)));
});

test("/token-saver keep-history stops it, and retire-history starts it again", async (t) => {
  const { pi, rpc, requests } = await afterReading(t, FILES, { keys: { tokenSaverKeepHistory: true } });
  for (const line of ["go on", "/token-saver retire-history", "go on"]) await rpc.prompt(line);
  assert.equal(requests.at(-1).count("[token-saver: retired"), 0);
  await rpc.prompt("go on");
  assert.ok(requests.at(-1).count("[token-saver: retired") > 0);
  await rpc.prompt("/token-saver keep-history");
  assert.equal(pi.readJson("agent/skill-profiles/default.json").tokenSaverKeepHistory, true);
});

test("results that came while the saver was off are retired too", async (t) => {
  const { rpc, requests } = await afterReading(t, FILES, { keys: { tokenSaverEnabled: false } });
  for (const line of ["/token-saver on", "go on", "go on"]) await rpc.prompt(line);
  assert.equal(requests.at(-1).count(line(3, 40)), 0);
});

test("the model's own prices decide", async (t) => {
  const retiredAt = async (cost) => {
    const { rpc, requests } = await afterReading(t, 10, { model: { cost } });
    await rpc.prompt("go on");
    return requests.at(-1).count("[token-saver: retired");
  };
  assert.equal(await retiredAt({ input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 }), 0);
  assert.ok(
    (await retiredAt({ input: 3, output: 3, cacheRead: 0, cacheWrite: 0 })) > 0,
    "with no cache, a change is free",
  );
});

test("retiring takes the place of a compaction only if it frees enough", async (t) => {
  const compaction = { reserveTokens: 1000, keepRecentTokens: 1000 };
  const compacts = async (reportedTokens) => {
    const options = { reportedTokens, model: { contextWindow: 16_000 }, settings: { compaction } };
    const { rpc } = await afterReading(t, 8, options);
    return rpc.events.some(({ type }) => type === "compaction_start");
  };
  assert.equal(await compacts(15_500), false);
  assert.equal(await compacts(40_000), true);
});

test("a result that another extension changes in each request is left alone", async (t) => {
  const extension = `pi.on("context", ({ messages }) => ({
    messages: JSON.parse(JSON.stringify(messages).replaceAll("+ 3040 ", "+ hidden ")) }));`;
  const { rpc, requests } = await afterReading(t, FILES, { extension });
  await rpc.prompt("go on");
  assert.equal(requests.at(-1).count(line(3, 41)), 1);
  assert.equal(requests.at(-1).count(line(4, 41)), 0);
});
