//! Which skills the files at hand speak for.

use foldhash::{HashMap, HashSet};
use skill_core::{Library, Skill};

use super::Boosts;
use crate::Pattern;
use crate::pattern::Matcher;

/// The author said that the skill is for these very files.
const GLOB_WEIGHT: f32 = 1.0;
/// The skill is named after a type of file at hand.
const NAME_WEIGHT: f32 = 0.6;
/// Its description mentions one, perhaps among many.
const DESCRIPTION_WEIGHT: f32 = 0.3;

/// What all the globs of a catalog may spend, in the steps of a [`Matcher`].
const GLOB_STEPS: usize = 10_000_000;
/// What compiling a glob is charged for each of its bytes.
const STEPS_PER_GLOB_BYTE: usize = 100;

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
    let mut globs = Globs::new(paths);
    let mut weight = |skill: &Skill| match globs.match_any(skill) {
        Some(is_match) => is_match.then_some(GLOB_WEIGHT),
        None if mentions(skill.declared_name(), &words) => Some(NAME_WEIGHT),
        None => mentions(skill.description(), &words).then_some(DESCRIPTION_WEIGHT),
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

/// Skills' `paths` globs against the files at hand. Skills can come with a project, so the work is bounded.
struct Globs {
    files: Vec<(String, Matcher)>,
    known: HashMap<String, bool>,
    steps: usize,
}

impl Globs {
    fn new(paths: &[String]) -> Self {
        let files = paths.iter().map(|path| (path.to_lowercase(), Matcher::new(path))).collect();
        Self { files, known: HashMap::default(), steps: GLOB_STEPS }
    }

    /// Whether a glob of `skill` matches a file, or `None` if it has no globs.
    fn match_any(&mut self, skill: &Skill) -> Option<bool> {
        let texts = skill.texts("paths");
        (!texts.is_empty()).then(|| texts.into_iter().flat_map(split_list).any(|glob| self.matches(glob)))
    }

    fn matches(&mut self, glob: &str) -> bool {
        if let Some(&known) = self.known.get(glob) {
            return known;
        }
        self.steps = self.steps.saturating_sub(glob.len() * STEPS_PER_GLOB_BYTE + self.files.len());
        let Some(pattern) = Some(glob).filter(|_| self.steps > 0).and_then(to_pattern) else { return false };
        // Most globs end in an extension, which rules out most files at a glance.
        let ending = glob.rsplit(['*', '?', ']', '}', '/']).next().unwrap_or("").to_lowercase();
        let mut likely = self.files.iter_mut().filter(|(path, _)| path.contains(&ending));
        let found = likely.any(|(_, file)| file.is_match(&pattern, &mut self.steps).unwrap_or(false));
        self.known.insert(glob.to_owned(), found);
        found
    }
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

/// A glob as in `.gitignore`, with braces: one with no slash matches at any depth, and a folder stands for its files.
fn to_pattern(glob: &str) -> Option<Pattern> {
    const WILDCARDS: [(&str, &str); 8] = [
        ("**/", "(?:.*/)?"),
        ("**", ".*"),
        ("*", "[^/]*"),
        ("?", "[^/]"),
        ("[!", "[^"),
        ("{", "(?:"),
        (",", "|"),
        ("}", ")"),
    ];
    let glob = glob.trim_end_matches('/');
    let mut source = if glob.contains('/') { "^" } else { "(?:^|/)" }.to_owned();
    let mut rest = glob.trim_start_matches("./").trim_start_matches('/');
    while let Some(c) = rest.chars().next() {
        let wildcard = WILDCARDS.iter().find(|(wildcard, _)| rest.starts_with(wildcard));
        match wildcard {
            Some((_, regex)) => source.push_str(regex),
            None if r".+^$()|\".contains(c) => source.extend(['\\', c]),
            None => source.push(c),
        }
        rest = &rest[wildcard.map_or(c.len_utf8(), |(wildcard, _)| wildcard.len())..];
    }
    (source + "(?:$|/)").parse().ok()
}
