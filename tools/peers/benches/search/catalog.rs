//! The skills and queries to time.

use std::{env, fs};

use fastrand::Rng;
use skill_core::{FolderCatalog, Library, MemoryCatalog, Skill, SkillId};

const WORDS: &str = include_str!("../../../../skill-cue/src/index/table/pieces.txt");
const SEED: u64 = 1;

/// One library in memory for each size asked for.
pub fn libraries() -> impl Iterator<Item = Library> {
    let folder = env::var_os("SKILLS").map(|folder| Library::new(FolderCatalog::open([folder]).unwrap()).unwrap());
    let counts = match (env::var("COUNTS"), &folder) {
        (Ok(counts), _) => counts.split(',').map(|count| count.trim().parse().expect("COUNTS holds numbers")).collect(),
        (Err(_), Some(folder)) => vec![folder.len()],
        (Err(_), None) => vec![124, 6560],
    };
    counts.into_iter().map(move |count| {
        let mut catalog = MemoryCatalog::new();
        match &folder {
            Some(folder) => add_copies(&mut catalog, folder, count),
            None => add_generated(&mut catalog, count),
        }
        Library::new(catalog).unwrap()
    })
}

/// `count` skills spread evenly over `folder`. Each is numbered, so that copies differ.
fn add_copies(catalog: &mut MemoryCatalog, folder: &Library, count: usize) {
    assert!(!folder.is_empty(), "SKILLS holds no skills");
    for number in 0..count {
        let id = SkillId::new(number * folder.len() / count);
        let name = format!("{}-{number}", folder[id].declared_name());
        catalog.add(Skill::new(&name, folder[id].description()), folder.body(id).unwrap());
    }
}

/// Skills of the usual size, whose words follow Zipf's law.
fn add_generated(catalog: &mut MemoryCatalog, count: usize) {
    let words: Vec<&str> =
        WORDS.lines().filter(|word| word.len() > 1 && word.starts_with(char::is_alphabetic)).collect();
    let mut random = Rng::with_seed(SEED);
    let mut text = |length: usize| {
        let drawn = (0..length).map(|_| words[(words.len() as f64).powf(random.f64()) as usize - 1]);
        drawn.collect::<Vec<_>>().join(" ")
    };
    for number in 0..count {
        let skill = Skill::new(&format!("{}-{number}", text(2)), &text(40));
        catalog.add(skill, (0..100).map(|_| text(12) + "\n").collect::<String>());
    }
}

pub fn queries(library: &Library) -> Vec<String> {
    if let Some(file) = env::var_os("QUERIES") {
        return fs::read_to_string(file).expect("QUERIES names a file").lines().map(String::from).collect();
    }
    let mut random = Rng::with_seed(SEED);
    let mut query = || {
        let description = library[SkillId::new(random.usize(..library.len()))].description();
        let length = random.usize(3..20);
        random.choose_multiple(description.split(' '), length).join(" ")
    };
    (0..200).map(|_| query()).collect()
}
