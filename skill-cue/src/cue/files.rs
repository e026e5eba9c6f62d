//! Which skills the files in the working folder speak for. Their evidence is a *boost*, which settles a close call.

use std::time::{Duration, Instant};

use foldhash::HashSet;
use skill_core::{Skill, SkillId};

use super::{Boosts, Rules, globs};

/// The author said that the skill is for these very files.
const GLOB_WEIGHT: f32 = 1.0;
/// The skill is named after a type of file at hand.
const NAME_WEIGHT: f32 = 0.6;
/// Its description mentions one, perhaps among many.
const DESCRIPTION_WEIGHT: f32 = 0.3;

/// Skills can come with a project, so their globs get only this long to match all the files.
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
pub(super) fn boosts(rules: &Rules, paths: &[String]) -> Boosts {
    if paths.is_empty() {
        return Vec::new();
    }
    let (words, compiled) = (type_words(paths), rules.globs());
    let deadline = Instant::now() + GLOB_DEADLINE;
    let in_time = paths.iter().take_while(|_| Instant::now() < deadline);
    let matched: HashSet<SkillId> = in_time.flat_map(|path| compiled.skills_for(path)).collect();
    let weight = |id, skill: &Skill| match globs::globs(skill).is_empty() {
        false => matched.contains(&id).then_some(GLOB_WEIGHT),
        true if mentions(skill.declared_name(), &words) => Some(NAME_WEIGHT),
        true => mentions(skill.description(), &words).then_some(DESCRIPTION_WEIGHT),
    };
    rules.library.iter().filter_map(|(id, skill)| Some((id, weight(id, skill)?))).collect()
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
