// The packed addon carries the licences of what is compiled into it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./harness.mjs";

const NOTICES = "bindings/pi/THIRD-PARTY-NOTICES.txt";
const APACHE = "skill-cue/licenses/Apache-2.0.txt";
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const run = (program, args) => execFileSync(program, args.split(" "), { cwd: ROOT, encoding: "utf8" });

test("the package lists every licence file, and the two copies of NOTICE agree", () => {
  const { files } = JSON.parse(read("package.json"));
  for (const path of ["NOTICE", NOTICES, APACHE]) assert.ok(files.includes(path), path);
  assert.match(read(APACHE), /Apache License\s+Version 2\.0/);
  assert.equal(read("NOTICE"), read("skill-cue/NOTICE"));
});

test("the notices name every linked crate, and nothing of the machine that built them", () => {
  const notices = read(NOTICES);
  const tree = run("cargo", "tree --locked -p skill-orchestrator-pi --edges normal --prefix none");
  // Our own crates have their folder after the version.
  const linked = [...tree.matchAll(/^(\S+) v(\S+)$/gm)];
  assert.ok(linked.length > 20);
  for (const [, name, version] of linked) assert.ok(notices.includes(`\n${name} ${version} (`), name);
  assert.match(notices, /Permission is hereby granted/);
  assert.doesNotMatch(notices, /registry[+/]|\.cargo/);
  assert.ok(!notices.includes(ROOT));
});
