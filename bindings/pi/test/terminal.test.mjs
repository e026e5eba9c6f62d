// The manager, the picker, and what a conversation shows, in a real terminal of 80 by 24.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { visibleWidth } from "@earendil-works/pi-tui";
import { DATA_GROUP, otherExtension, profile, skillFile, withExamples } from "./fixtures.mjs";
import { call, eventually } from "./harness.mjs";

const FRAME = /╭─/;
const PROFILE = "agent/skill-profiles/default.json";

async function start(t, options) {
  const pi = await withExamples(t, options);
  const terminal = pi.terminal();
  await terminal.shows(/skills: Default/);
  return { pi, terminal };
}

/** Waits for a screen that matches `pattern`, and whose frame is straight on all 24 lines. */
function showsFramed(terminal, pattern) {
  const isStraight = (line) => visibleWidth(line) === 80 && /[╮│┤╯]$/.test(line);
  const holds = (screen) => pattern.test(screen) && screen.split("\n").filter(isStraight).length === 24;
  return terminal.waitFor(holds, `a straight frame around ${pattern}`);
}

test("the manager edits groups, dependencies and profiles, and saves each change", async (t) => {
  const files = { "agent/skills/0/SKILL.md": skillFile("a翻訳", "日本語の文書を英語に翻訳する。".repeat(9)) };
  const { pi, terminal } = await start(t, { files, settings: { tuiMode: "regular" } });
  terminal.type("/skill");
  await terminal.shows(/→ skill +/);
  terminal.press("Enter");
  await showsFramed(terminal, /a翻訳/s);

  terminal.type("nrelease\r");
  await terminal.shows(/New group.*"release"/s);
  terminal.type("s 作業\tShipping\r");
  await terminal.shows(/releases 作業 +0/);
  terminal.type("/new version\r ");
  await showsFramed(terminal, /\[x\] release.*Loads with: changelog/s);

  terminal.type("a");
  await terminal.shows(/\[x\] changelog +detected/);
  terminal.type("i/docker\r ");
  await terminal.shows(/\[x\] dockerfile +added/);
  terminal.press("Escape");
  await terminal.shows(/\[ \] changelog +ignored/);
  terminal.press("Escape");
  await terminal.shows(/Loads with: dockerfile/);
  terminal.type("t?");
  await showsFramed(terminal, /Help.*saver on.*Create a profile/s);
  const { groups, memberships, autoload, ignoreAutoDetected, tokenSaverEnabled } = pi.readJson(PROFILE);
  assert.deepEqual(
    [groups[0].description, memberships, autoload, ignoreAutoDetected, tokenSaverEnabled],
    ["Shipping", { release: [groups[0].id] }, { release: ["dockerfile"] }, { release: ["changelog"] }, true],
  );

  terminal.type("?\t\r");
  await terminal.shows(/skills: Default › releases 作業/);
  terminal.submit("/skill-manager");
  await terminal.shows(FRAME);
  terminal.type("dypEvening\r");
  await terminal.shows(/Evening · saver off/);
  assert.deepEqual(pi.readJson(PROFILE).groups, []);
  terminal.type("l");
  await terminal.shows(/› ● Evening/);
  terminal.press("Up", "Enter", "C-c");
  await terminal.shows(/skills: Default · saved/);
});

test("the browser shows a skill's text, pins it, and starts a prompt with it", async (t) => {
  const body = `# Long\n\n\x1b]0;title\x07\n\n${"- a step\n".repeat(80)}\nThe **bowline** comes last.`;
  const files = {
    "agent/skills/knots/SKILL.md": skillFile("knots", "Tie sailing knots.", body),
    "agent/config/skill-gate-analytics.json": { counts: { "sql-tuning": 7 } },
    "editor.mjs": `(await import("node:fs")).appendFileSync(process.argv[2], "\\nAnd then the hitch.");`,
  };
  const pi = await withExamples(t, { files });
  pi.env.EDITOR = `${process.execPath} ${pi.path("editor.mjs")}`;
  const terminal = pi.terminal();
  await terminal.shows(/skills: Default/);
  terminal.submit("/skill-gate");
  await terminal.shows(/Skill browser/);
  terminal.type("u");
  await terminal.shows(/› ○ sql-tuning +7/);
  terminal.type("fBowline\r");
  await showsFramed(terminal, /› ○ knots.*a step/s);
  assert.notEqual(terminal.tmux("display", "-p", "#{pane_title}").trim(), "title");
  terminal.press("End");
  await terminal.shows(/The bowline comes last/);
  terminal.type("o");
  await eventually(() => readFileSync(pi.path("agent/skills/knots/SKILL.md"), "utf8").includes("hitch"));
  await terminal.shows(/Tie sailing knots/);
  terminal.press("End");
  await terminal.shows(/And then the hitch/);

  terminal.type("g ");
  await terminal.shows(/● knots +\*/);
  assert.deepEqual(pi.readJson("agent/config/skill-gate.json").projects[pi.path("project")].skills, {
    knots: "enabled",
  });
  terminal.type("\r\r");
  await terminal.shows(/\/skill:knots/);
  terminal.press("Enter");
  await terminal.shows(/Skills loaded: knots/);
  assert.match((await eventually(() => pi.model.requests[0])).system, /- knots: Tie sailing knots/);
});

test("the picker inserts a reference, and loaded skills show as one line", async (t) => {
  const pi = await withExamples(t);
  pi.extensions.push(
    otherExtension(pi, `pi.on("input", ({ text }) => ({ action: "transform", text: text + "\\n\\nP.S." }));`),
  );
  const terminal = pi.terminal();
  await terminal.shows(/skills: Default/);
  pi.model.script(call("skill", { name: "sql-tuning" }), "all done");
  terminal.type("ship it (:relea");
  await terminal.shows(/→ release/);
  terminal.type("\tplease\r");
  const screen = await terminal.shows(/all done/);
  assert.match(
    screen,
    /ship it \(\[\[skill:release\]\] please.*Skills loaded: changelog \(\d+ B\), release \(\d+ B\).*P\.S\..*skill sql-tuning.*Loaded sql-tuning \(\d+ B\)/s,
  );
  assert.doesNotMatch(screen, /sha256|SQL tuning/);
  assert.match(pi.model.requests[1].all, /# Release.*# SQL tuning/s);

  terminal.submit("try [[skill:nope]]");
  await terminal.shows(/No skill is named "nope".*\/reload.*─\n *try \[\[skill:nope\]\]/s);
});

test("groups, profiles and skills complete after a slash", async (t) => {
  const { terminal } = await start(t, { files: profile(DATA_GROUP) });
  const menus = [
    ["/Dat", /→ Data +Tables/],
    ["/Data:c", /→ Data:csv-cleanup/],
    ["/skill:Da", /→ skill:Data/],
    ["/skill:dock", /→ skill:dockerfile/],
    ["/skill-profile:", /→ skill-profile:Default/],
    ["/token-saver cl", /→ clear/],
    ["/cue mute dock", /→ dockerfile/],
    ["/skill-doctor dock", /→ dockerfile/],
    ["/mod", /→ model/],
  ];
  for (const [typed, menu] of menus) {
    terminal.type(typed);
    await terminal.shows(menu);
    terminal.press("Escape");
    await terminal.hides(/→ /);
    terminal.press("C-u");
  }
  terminal.type("/Dat");
  await terminal.shows(/→ Data/);
  terminal.press("Enter");
  await terminal.shows(/skills: Default › Data/);
});

test("the first start says what was found, and a second start does not", async (t) => {
  const { pi, terminal } = await start(t);
  await terminal.shows(/Skills found: 15\. .* saves ~\d+ tokens a request\.\n.*\/skill .*: .*\/token-saver/);
  terminal.submit("hello");
  await terminal.hides(/Skills found/);
  assert.doesNotMatch(await pi.terminal().shows(/skills: Default/), /Skills found/);
});

test("suggested groups are saved only when accepted, and leave every skill in scope", async (t) => {
  const { pi, terminal } = await start(t);
  terminal.submit("/skill");
  await terminal.shows(/Press S for suggested groups/);
  terminal.type("s");
  await showsFramed(terminal, /Suggested groups.*5 ticked/s);
  terminal.type("-");
  await terminal.shows(/4 ticked/);
  terminal.type("r");
  terminal.press("End", "C-u");
  terminal.type("Mine\r");
  terminal.press("Down", "Space");
  await showsFramed(terminal, /3 ticked.*\[x\] Mine.*› \[ \] /s);
  assert.equal(existsSync(pi.path(PROFILE)), false);

  terminal.press("Enter");
  await showsFramed(terminal, /Members.*Whole profile +15.*› +Mine.*Saved 3 groups/s);
  const { groups, memberships, narrowToGroups } = pi.readJson(PROFILE);
  assert.deepEqual([groups.length, groups[0].name, narrowToGroups], [3, "Mine", false]);
  const grouped = Object.keys(memberships).length;
  terminal.type("f");
  await terminal.shows(new RegExp(`Ungrouped +1/${15 - grouped}`));
  terminal.press("Up", "w");
  await terminal.shows(new RegExp(`Whole profile +${grouped} .*members are searched first`, "s"));
});

test("all that a glob or a pack lists go into a group and out again, and a profile is copied", async (t) => {
  const sailing = (name) => [`agent/skills/sailing/${name}/SKILL.md`, skillFile(name, "At sea.")];
  const files = { ...profile(DATA_GROUP), ...Object.fromEntries(["knot-a", "knot-b", "tides"].map(sailing)) };
  const { pi, terminal } = await start(t, { files });
  const members = () => Object.keys(pi.readJson(PROFILE).memberships);
  terminal.submit("/skill");
  await terminal.shows(FRAME);
  terminal.press("Down");
  terminal.type("/sailing\r");
  await showsFramed(terminal, /1\/3.*\[ \] knot-a +sailing/s);
  terminal.type("+");
  await terminal.shows(/Put the listed skills \(3\) in Data\?/);
  terminal.type("y");
  await terminal.shows(/Data +5/);
  terminal.press("Escape");
  await terminal.hides(/“sailing”/);
  terminal.type("f/knot-*\r-y");
  await showsFramed(terminal, /Members with “knot-\*”.*Data +3/s);
  assert.deepEqual(members(), ["csv-cleanup", "sql-tuning", "tides"]);

  terminal.type("lcEvening\r");
  await showsFramed(terminal, /› ● Evening/);
  assert.deepEqual(Object.keys(pi.readJson("agent/skill-profiles/evening.json").memberships), members());
});

test("a directive shows as one line with its reason, and a correction holds at the next prompt", async (t) => {
  const { pi, terminal } = await start(t);
  pi.model.script("first", "second");
  terminal.submit("/cue trigger dockerfile \\bwhale\\b");
  await terminal.shows(/dockerfile: now cued/);
  terminal.submit("feed the whale");
  assert.doesNotMatch(await terminal.shows(/Cued dockerfile \(trigger \/.*whale.*first/s), /Before you start/);
  terminal.press("C-o");
  await terminal.shows(/- dockerfile: /);

  terminal.submit("/cue mute dockerfile");
  await terminal.shows(/dockerfile: muted/);
  terminal.submit("feed the whale again");
  await terminal.shows(/second/);
  assert.equal(pi.model.requests[1].last, "feed the whale again");
});

test("a shortened result expands to its original", async (t) => {
  const lines = Array.from({ length: 300 }, (_, at) => `test cart::case_${at} ... ok`);
  const script = `process.stdout.write(${JSON.stringify(`${lines.join("\n")}\n\ntest result: ok. 300 passed; 0 failed\n`)})`;
  const files = { ...profile({ tokenSaverEnabled: true }), "project/run.cjs": script };
  const { pi, terminal } = await start(t, { files, settings: { tuiMode: "regular" } });
  pi.model.script(call("bash", { command: `${process.execPath} run.cjs` }), "all done");
  terminal.submit("go");
  assert.doesNotMatch(await terminal.shows(/all done/), /case_293 /);
  assert.doesNotMatch(pi.model.requests[1].last, /case_293 /);
  terminal.press("C-o");
  await terminal.shows(/case_293 \.\.\. ok/);
});

test("the doctor and the report open in a view that scrolls", async (t) => {
  const vague = (_, at) => [`agent/skills/helper-${at}/SKILL.md`, skillFile(`helper-${at}`, `Does thing ${at}.`)];
  const files = {
    ...Object.fromEntries(Array.from({ length: 30 }, vague)),
    "agent/skill-cue.json": { mute: ["gone"] },
  };
  const { terminal } = await start(t, { files });
  const close = async () => {
    terminal.type("q");
    await terminal.hides(FRAME);
  };
  terminal.submit("/skill-doctor");
  assert.doesNotMatch(await showsFramed(terminal, /unknown-skill.*gone/s), /description-too-short/);
  await close();
  terminal.submit("/skill-doctor --all");
  await showsFramed(terminal, /lines 1-18 of/);
  terminal.press("Down", "x");
  await terminal.shows(/lines 2-19 of/);
  terminal.press("End");
  await showsFramed(terminal, /helper-9: "Does thing 9\.".*Skills examined: 44/s);
  await close();
  terminal.submit("/skill-doctor helper-3");
  await showsFramed(terminal, /description-too-short \(1\).*Skills examined: 1\./s);
  await close();
  terminal.submit("/cue-report");
  await showsFramed(terminal, /cues +shortlists/);
  terminal.press("End");
  await terminal.shows(/Never fired: 45 of 45/);
});

test("the picker searches, completes a reference, and leaves a symbol and Enter alone", async (t) => {
  const files = { "agent/skills/idea/SKILL.md": skillFile("idea-refine", "Sharpen a rough plan.") };
  const { pi, terminal } = await start(t, { files });
  pi.model.script("first", "second");
  terminal.type("the symbol :id");
  await terminal.shows(/→ idea-refine/);
  terminal.press("Enter");
  await terminal.shows(/first/);
  assert.ok(pi.model.requests[0].texts.includes("the symbol :id"));

  for (const [typed, menu, keys, result] of [
    ["use :id", /→ idea-refine/, ["Down", "Up", "Enter"], /use \[\[skill:idea-refine\]\]/],
    ["use :rev", /→ code-review/, ["Enter"], /use \[\[skill:code-review\]\]/],
    ["use :screenreader", /→ accessibility-audit/, ["Tab"], /use \[\[skill:accessibility-audit\]\]/],
    ["use [[skill:sq", /→ sql-tuning/, ["Enter"], /use \[\[skill:sql-tuning\]\]/],
  ]) {
    terminal.type(typed);
    await terminal.shows(menu);
    terminal.press(...keys);
    await terminal.shows(result);
    terminal.press("C-u");
    await terminal.hides(result);
  }
  assert.equal(pi.model.requests.length, 1);
});

test("after a resume the editor's history holds the prompt, and not the skill's text", async (t) => {
  const pi = await withExamples(t);
  await pi.print("tune it [[skill:sql-tuning]]");
  const terminal = pi.terminal(["--continue"]);
  await terminal.shows(/Skills loaded: sql-tuning.*skills: Default/s);
  terminal.press("Up");
  await terminal.shows(/─\n *tune it \[\[skill:sql-tuning\]\] *\n─/);
});
