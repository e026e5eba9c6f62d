// Gathers the licence texts of the crates that are compiled into the addon, which must travel with it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const LICENCE_FILE = /^(licen[cs]e|unlicense|copying|copyright|notice)/i;
const RULE = "=".repeat(100);
const INTRODUCTION = `The addon is compiled from the Rust crates below, and from Rust's standard library (MIT OR Apache-2.0,
copyright The Rust Project Contributors). Each licence text appears once, after the crates that it covers.`;

/** Reads a crate's name, licence and licence texts. Cargo rewrites a published manifest with one key on each line. */
function readCrate(manifestPath) {
  const manifest = readFileSync(manifestPath, "utf8");
  const field = (key) => manifest.match(new RegExp(`^${key} = "(.*)"`, "m"))?.[1];
  const folder = dirname(manifestPath);
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => entry.name)
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8").replaceAll("\r\n", "\n").trim());
  if (texts.length === 0) {
    if (!field("license")) throw new Error(`${field("name")} states no licence`);
    const authors = manifest.match(/^authors = \[([^\]]*)\]/m)?.[1].match(/(?<=")[^"<,\n]+/g) ?? ["its authors"];
    const holders = authors.map((author) => author.trim()).join(", ");
    texts.push(`Copyright ${holders}. The crate has no licence file; the standard text of its licence applies.`);
  }
  return { title: `${field("name")} ${field("version")} (${field("license") ?? "see below"})`, texts };
}

/** The notices for the crates with these manifests. */
export function notices(manifestPaths) {
  const crates = [...new Set(manifestPaths)].map(readCrate).sort((a, b) => (a.title < b.title ? -1 : 1));
  const uses = crates.flatMap(({ title, texts }) => texts.map((text) => ({ title, text })));
  const sections = [...Map.groupBy(uses, ({ text }) => text)].map(([text, users]) =>
    [RULE, ...users.map(({ title }) => title), RULE, "", text].join("\n"),
  );
  return `${[INTRODUCTION, ...sections].join("\n\n")}\n`;
}
