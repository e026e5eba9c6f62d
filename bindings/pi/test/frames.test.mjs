// The frame around the skills that are attached to a user's message.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { otherExtension, skillFile } from "./fixtures.mjs";
import { call, sandbox } from "./harness.mjs";

const BODY = "Tie a bowline as {baseDir}/steps.md shows.";
const files = { "agent/skills/knots/SKILL.md": skillFile("knots", "Tie knots", BODY) };

/** The payload as version 0.1 and `pi-skill-autocomplete` wrote it, which saved sessions still hold. */
const SAVED_PAYLOAD = `These skills are now loaded.\n\n--- Skill knots (references relative to /skills/knots) ---\n${BODY}`;

/** A framed message, written here from the format's description so that it does not depend on our own writer. */
function framed(prompt, skills, payload) {
  const names = skills.map(encodeURIComponent).join(",");
  const hash = createHash("sha256").update(`${names}\n${payload}`).digest("hex");
  const header = `<!-- pi-skill-autocomplete:v1 --> names=${names} bytes=${Buffer.byteLength(payload)} sha256=${hash}`;
  return `${prompt}\n\n${header}\n${payload}\n<!-- /pi-skill-autocomplete:v1 -->`;
}

const addon = { exports: {} };
process.dlopen(addon, fileURLToPath(new URL(`../addon.${process.platform}-${process.arch}.node`, import.meta.url)));
const { foldFrame } = addon.exports;

test("an intact frame folds, whatever it holds, and a damaged one does not", () => {
  const message = framed("hi", ["p:a", "`b"], `café\n\n${framed("inner", ["knots"], SAVED_PAYLOAD)}`);
  assert.equal(foldFrame(message), "hi\n\nSkills loaded: `p:a`, `` `b ``");
  assert.equal(foldFrame(message.replace("café", "cafè")), null);
  assert.equal(foldFrame(message.replace("p%3A", "q%3A")), null);
});

test("a reference gives the model a framed block, and still folds once the skill is loaded", async (t) => {
  const pi = await sandbox(t, { files });
  await pi.print(["moor it [[skill:knots]]", "again [[skill:knots]]"]);
  const [first, second] = pi.model.requests.map((request) => request.last);
  const folder = pi.path("agent/skills/knots");
  assert.ok(first.includes(`<skill name="knots" folder="${folder}">`) && first.includes(`${folder}/steps.md`), first);
  assert.match(foldFrame(first), /^moor it \[\[skill:knots\]\]\n\nSkills loaded: `knots` \(\d+ B\)$/);
  assert.match(second, /Already loaded.*knots/);
  assert.equal(foldFrame(second), "again [[skill:knots]]\n\nSkills loaded: `knots`");
});

test("a skill in a saved session's frame counts as loaded", async (t) => {
  const pi = await sandbox(t, { files });
  const message = JSON.stringify(framed("moor it [[skill:knots]]", ["knots"], SAVED_PAYLOAD));
  const writer = otherExtension(pi, `pi.on("input", () => ({ action: "transform", text: ${message} }));`);
  const ours = pi.extensions;
  pi.extensions = [writer];
  await pi.print("moor it");

  pi.extensions = ours;
  pi.model.script(call("skill", { name: "knots" }));
  await pi.print("again", ["--continue"]);
  assert.match(pi.model.requests.at(-1).last, /^Already loaded.*knots/);
});
