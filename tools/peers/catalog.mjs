// Catalogs of any size, from the command line's `SKILLS_FOLDER [SIZE...]`.
import { globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Files newer than this are not cached. */
const SETTLING_MS = 2100;

const [source, ...given] = process.argv.slice(2);
if (!source) {
  console.error(`usage: node ${process.argv[1]} SKILLS_FOLDER [SIZE...]`);
  process.exit(2);
}
export const sizes = given.length > 0 ? given.map(Number) : [10, 161, 6560, 100_000];
export const work = mkdtempSync(join(tmpdir(), "peers-"));
process.on("exit", () => rmSync(work, { recursive: true, force: true }));

/** A folder of `size` skills, drawn evenly from the source, with renamed copies where that is too small. */
export async function layOut(size) {
  const files = globSync(join(source, "**/SKILL.md")).sort();
  const folder = join(work, `skills-${size}`);
  for (let at = 0; at < size; at++) {
    const copy = Math.floor(at / files.length);
    const text = readFileSync(files[Math.floor(at * Math.max(1, files.length / size)) % files.length], "utf8");
    mkdirSync(join(folder, `s${at}`), { recursive: true });
    writeFileSync(join(folder, `s${at}/SKILL.md`), copy ? text.replace(/^name: *["']?/m, `$&v${copy}-`) : text);
  }
  await sleep(SETTLING_MS);
  return folder;
}
