//! Which skills the files at hand speak for.

use std::time::{Duration, Instant};

use foldhash::HashSet;
use globset::{Glob, GlobBuilder, GlobSet};
use skill_core::{Library, Skill};

use super::Boosts;

/// The author said that the skill is for these very files.
const GLOB_WEIGHT: f32 = 1.0;
/// The skill is named after a type of file at hand.
const NAME_WEIGHT: f32 = 0.6;
/// Its description mentions one, perhaps among many.
const DESCRIPTION_WEIGHT: f32 = 0.3;

/// Skills can come with a project, so their globs are bounded: each one's length, the length of all that differ, and
/// as a last guard the time to match them.
const MAX_GLOB_BYTES: usize = 256;
const MAX_ALL_GLOBS_BYTES: usize = 32 << 10;
const GLOB_DEADLINE: Duration = Duration::from_millis(100);

/// Extensions and file names, and the words that skills use for them. Types that nearly every folder has, such as
/// Markdown and JSON, say nothing about the work.
const TYPES: &[(&[&str], &[&str])] = &[
    (&["astro"], &["astro"]),
    (&["bicep"], &["bicep"]),
    (&["cc", "cpp", "cxx", "hpp"], &["cpp", "c++"]),
    (&["chart.yaml"], &["helm", "kubernetes"]),
    (&["clj"], &["clojure"]),
    (&["cs", "csproj"], &["csharp", "c#", "dotnet"]),
    (&["csv", "tsv"], &["csv"]),
    (&["dart"], &["dart", "flutter"]),
    (&["dockerfile", "compose.yaml", "docker-compose.yml"], &["docker", "dockerfile"]),
    (&["docx"], &["docx"]),
    (&["ex", "exs"], &["elixir"]),
    (&["gd"], &["godot", "gdscript"]),
    (&["go"], &["golang"]),
    (&["graphql"], &["graphql"]),
    (&["hs"], &["haskell"]),
    (&["ipynb"], &["jupyter", "ipynb"]),
    (&["java"], &["java"]),
    (&["jl"], &["julia"]),
    (&["js", "mjs", "cjs"], &["javascript"]),
    (&["jsx", "tsx"], &["react"]),
    (&["kt", "kts"], &["kotlin"]),
    (&["lua"], &["lua"]),
    (&["nix"], &["nix"]),
    (&["parquet"], &["parquet"]),
    (&["pdf"], &["pdf"]),
    (&["php"], &["php"]),
    (&["pptx"], &["pptx", "powerpoint"]),
    (&["prisma"], &["prisma"]),
    (&["proto"], &["protobuf", "grpc"]),
    (&["ps1"], &["powershell"]),
    (&["py"], &["python"]),
    (&["rb"], &["ruby"]),
    (&["rs"], &["rust"]),
    (&["scala"], &["scala"]),
    (&["sol"], &["solidity"]),
    (&["sql"], &["sql"]),
    (&["svelte"], &["svelte"]),
    (&["swift"], &["swift", "swiftui"]),
    (&["tex"], &["latex"]),
    (&["tf"], &["terraform"]),
    (&["ts", "tsx"], &["typescript"]),
    (&["vue"], &["vue"]),
    (&["xls", "xlsx"], &["xlsx", "excel", "spreadsheet"]),
    (&["zig"], &["zig"]),
];

/// The skills that `paths` speak for, in id order.
pub(super) fn boosts(library: &Library, paths: &[String]) -> Boosts {
    if paths.is_empty() {
        return Vec::new();
    }
    let words = type_words(paths);
    let matched = matched_globs(library, paths);
    let weight = |skill: &Skill| match globs(skill).as_slice() {
        [] if mentions(skill.declared_name(), &words) => Some(NAME_WEIGHT),
        [] => mentions(skill.description(), &words).then_some(DESCRIPTION_WEIGHT),
        globs => globs.iter().any(|glob| matched.contains(glob)).then_some(GLOB_WEIGHT),
    };
    library.iter().filter_map(|(id, skill)| Some((id, weight(skill)?))).collect()
}

fn type_words(paths: &[String]) -> Vec<&'static str> {
    let names = paths.iter().filter_map(|path| path.rsplit('/').next());
    let kinds = names.flat_map(|name| name.rsplit_once('.').map(|(_, extension)| extension).into_iter().chain([name]));
    let kinds: HashSet<String> = kinds.map(str::to_ascii_lowercase).collect();
    let present = TYPES.iter().filter(|(signs, _)| signs.iter().any(|&sign| kinds.contains(sign)));
    present.flat_map(|(_, words)| words.iter().copied()).collect()
}

fn mentions(text: &str, words: &[&str]) -> bool {
    let pieces = || text.as_bytes().split(|byte| !(byte.is_ascii_alphanumeric() || b"+#".contains(byte)));
    !words.is_empty() && pieces().any(|piece| words.iter().any(|word| piece.eq_ignore_ascii_case(word.as_bytes())))
}

/// Those of the skills' globs that match one of `paths`.
fn matched_globs<'a>(library: &'a Library, paths: &[String]) -> HashSet<&'a str> {
    let (mut seen, mut bytes) = (HashSet::default(), 0);
    let distinct = library.iter().flat_map(|(_, skill)| globs(skill)).filter(|&glob| seen.insert(glob));
    let bounded = distinct.filter(|glob| glob.len() <= MAX_GLOB_BYTES).take_while(|glob| {
        bytes += glob.len();
        bytes <= MAX_ALL_GLOBS_BYTES
    });
    let (texts, compiled): (Vec<_>, Vec<_>) = bounded.flat_map(|text| compile(text).map(move |it| (text, it))).unzip();
    let Ok(set) = GlobSet::new(compiled) else { return HashSet::default() };
    let deadline = Instant::now() + GLOB_DEADLINE;
    paths
        .iter()
        .take_while(|_| Instant::now() < deadline)
        .flat_map(|path| set.matches(path))
        .map(|at| texts[at])
        .collect()
}

fn globs(skill: &Skill) -> Vec<&str> {
    skill.texts("paths").into_iter().flat_map(split_list).collect()
}

/// The globs in a text, which commas outside braces separate.
fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    text.split(separates).map(str::trim).filter(|glob| !glob.is_empty())
}

/// A glob as in `.gitignore`: one with no slash matches at any depth, and a folder stands for its files.
fn compile(text: &str) -> impl Iterator<Item = Glob> + use<> {
    let text = text.trim_end_matches('/');
    let anywhere = if text.contains('/') { "" } else { "**/" };
    let file = format!("{anywhere}{}", text.trim_start_matches("./").trim_start_matches('/'));
    let folder = (!text.contains('*')).then(|| format!("{file}/**"));
    [file].into_iter().chain(folder).filter_map(|glob| GlobBuilder::new(&glob).literal_separator(true).build().ok())
}
