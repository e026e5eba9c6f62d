// Lists the public API of the library crates from the pages that `cargo doc` wrote, one item a line.
//
//   cargo doc --no-deps --lib && node .ci/api.mjs > docs/public-api.txt
//
// CI compares the output with that file, so every change to the API shows in a diff.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

const DOCS = process.argv[2] ?? "target/doc";
const CRATES = ["skill_core", "skill_scope", "skill_deps", "skill_cue", "token_saver", "skill_orchestrator"];
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#39;": "'", "&quot;": '"', "&nbsp;": " " };
/** Where a page's own members end, and those that it gets from traits or through `Deref` begin. */
const INHERITED = /<h2 id="(deref-methods|trait-impl|synthetic-impl|foreign-impls|implementors|aliased-type)/;
const MEMBER = /<h[34] class="code-header">(.*?)<\/h[34]>|<span id="structfield\.[^>]*>.*?<code>(.*?)<\/code>/gs;

function plain(html) {
  const text = html.replaceAll("<div", " <div").replaceAll("</div>", " ").replace(/<[^>]*>|ⓘ/g, "");
  return text.trim()
    .replace(/&\S+?;/g, (entity) => ENTITIES[entity] ?? entity)
    .replace(/\s+/g, " ")
    .replace(/([({]) | ?,( ?\))/g, (_, opener, closer) => opener ?? closer.trim());
}

/** The pages of a crate's own items. What it re-exports from another of the crates is listed there. */
function ownPages(crate) {
  const pages = globSync(`${crate}/**/{struct,enum,trait,fn,type,constant,macro}.*.html`, { cwd: DOCS }).sort();
  const read = (page) => [page, readFileSync(join(DOCS, page), "utf8")];
  const sourceCrate = (html) => html.match(/class="src" href="[./]*src\/(\w+)\//)?.[1];
  return pages.map(read).filter(([, html]) => sourceCrate(html) === crate);
}

for (const [page, html] of CRATES.flatMap(ownPages)) {
  const [, folder, kind, name] = page.match(/(.*)\/(\w+)\.(\w+)\.html/);
  const path = `${folder.replaceAll("/", "::")}::${name}`;
  const declaration = plain(html.match(/<pre class="rust item-decl">(.*?)<\/pre>/s)[1]);
  const hasMembers = ["struct", "enum", "trait"].includes(kind);
  console.log(`${path}: ${hasMembers ? declaration.replace(/ ?[{(].*/, "") : declaration}`);
  const members = [...html.split(INHERITED)[0].matchAll(MEMBER)].map(([, header, field]) => plain(header ?? field));
  for (const member of members.filter((it) => !it.startsWith("impl")).sort()) console.log(`${path}: ${member}`);
}
