// The manager, the picker and folded skills, in a real terminal of 80 by 24.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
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
    /ship it \(\[\[skill:release\]\] please.*Skills loaded: changelog, release.*P\.S\..*skill sql-tuning/s,
  );
  assert.doesNotMatch(screen, /sha256|SQL tuning/);
  assert.match(pi.model.requests[1].all, /# Release.*# SQL tuning/s);

  terminal.submit("try [[skill:nope]]");
  await terminal.shows(/No skill is named "nope".*─\n *try \[\[skill:nope\]\]/s);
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
