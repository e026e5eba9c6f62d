//! Trains the table of word vectors that `skill-cue` compiles in. See `docs/routing.md`.

mod corpus;
mod fit;
#[path = "../../../skill-cue/src/index/table/layout.rs"]
mod layout;
mod pack;
mod pieces;
mod projection;
#[path = "../../../skill-cue/src/index/sections.rs"]
mod sections;
mod student;
mod teacher;
#[path = "../../../skill-cue/src/index/table/vocabulary.rs"]
mod vocabulary;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use foldhash::HashSet;
use ndarray::{Array2, Axis};
use skill_core::terms::words;

use corpus::{KeepOut, Source};
use fit::{FILLERS, Lessons, SkillBags};
use projection::Projection;
use student::{Bag, Student};
use teacher::Teacher;
use vocabulary::Vocabulary;

/// Further into a body, sentences are about details and not about the skill.
const BODY_SENTENCES: usize = 40;
/// A piece in this share of sentences starts at half length.
const COMMON_SHARE: f32 = 0.01;
/// The end of a word means less than the teacher makes of it alone.
const CONTINUATION_LENGTH: f32 = 0.4;

/// Trains skill-cue's table of word vectors from a teacher model and folders of skills.
#[derive(Parser)]
struct Options {
    /// A folder with the teacher's model_quantized.onnx, config.json and vocab.txt
    #[arg(long, value_name = "DIR")]
    teacher: PathBuf,
    /// Skills to train on
    #[arg(long, value_name = "DIR", required = true)]
    skills: Vec<PathBuf>,
    /// More text to train on, a sentence a line
    #[arg(long, value_name = "FILE")]
    text: Vec<PathBuf>,
    /// Skills whose names and sentences are kept out of training
    #[arg(long, value_name = "DIR")]
    keep_out: Vec<PathBuf>,
    /// Prompts that are kept out of training, one a line
    #[arg(long, value_name = "FILE")]
    keep_out_text: Vec<PathBuf>,
    /// Where to write pieces.txt and rows.bin
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many threads the teacher uses; 0 means one for each core
    #[arg(long, default_value_t = 0)]
    threads: usize,
    /// Seeds every random choice
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut random = fastrand::Rng::with_seed(options.seed);
    let mut keep_out = KeepOut::default();
    keep_out.add_skills(&options.keep_out)?;
    keep_out.add_text(&read_all(&options.keep_out_text)?);
    let sources = corpus::sources(&options.skills, &keep_out)?;
    ensure!(!sources.is_empty(), "found no skill with an English description to train on");
    let more_text = read_all(&options.text)?;
    let (owners, mut sentences) = distinct_sentences(&sources);
    sentences.extend(more_text.lines().filter(|line| keep_out.allows(line)));

    let mut teacher = Teacher::open(&options.teacher, options.threads)?;
    let pieces = pieces::choose(&teacher.vocabulary, &sources);
    eprintln!("{} skills, {} sentences, {} pieces", sources.len(), sentences.len(), pieces.len());
    let targets = teacher.embed(&sentences)?;
    let projection = Projection::fit(&targets, layout::DIMENSIONS, &mut random);
    let spellings: Vec<&str> = pieces.iter().map(|piece| pieces::spelling(piece)).collect();
    let alone = projection.apply(teacher.embed(&spellings)?);

    let lines = pieces.join("\n") + "\n";
    let vocabulary = Vocabulary::new(&lines);
    let bag = |text: &str| vocabulary.bag(words(text));
    let skill_bags = |source: &Source| SkillBags {
        name: bag(&source.name),
        description: bag(&source.description.join(" ")),
        opening: bag(&source.body[..source.body.len().min(BODY_SENTENCES)].join(" ")),
    };
    let lessons = Lessons {
        sentences: sentences.into_iter().map(bag).collect(),
        targets: projection.apply(targets),
        owners,
        skills: sources.iter().map(skill_bags).collect(),
        fillers: FILLERS.map(bag).to_vec(),
    };
    let mut student = Student::new(first_rows(alone, &pieces, &lessons.sentences));
    lessons.teach(&mut student, &mut random);

    fs::create_dir_all(&options.out)?;
    fs::write(options.out.join("pieces.txt"), &lines)?;
    Ok(fs::write(options.out.join("rows.bin"), pack::pack(&student.rows))?)
}

fn read_all(files: &[PathBuf]) -> Result<String> {
    let read = |file: &PathBuf| fs::read_to_string(file).with_context(|| format!("reading {}", file.display()));
    Ok(files.iter().map(read).collect::<Result<Vec<_>>>()?.join("\n"))
}

/// Each sentence once, with the first source that has it.
fn distinct_sentences(sources: &[Source]) -> (Vec<usize>, Vec<&str>) {
    let owned = sources.iter().enumerate().flat_map(|(owner, source)| {
        let texts =
            [&source.name].into_iter().chain(&source.description).chain(source.body.iter().take(BODY_SENTENCES));
        texts.map(move |text| (owner, text.as_str()))
    });
    let mut seen = HashSet::default();
    owned.filter(|&(_, text)| seen.insert(text)).unzip()
}

/// Where training starts, and where a piece that no sentence has stays: at what the teacher makes of the piece alone.
fn first_rows(mut alone: Array2<f32>, pieces: &[String], sentences: &[Bag]) -> Array2<f32> {
    let mut shares = vec![0.0; pieces.len()];
    sentences.iter().flatten().for_each(|&(piece, _)| shares[usize::from(piece)] += 1.0 / sentences.len() as f32);
    alone -= &(alone.sum_axis(Axis(0)) / pieces.len() as f32);
    for ((mut row, piece), share) in alone.rows_mut().into_iter().zip(pieces).zip(shares) {
        let length = if pieces::spelling(piece) == piece { 1.0 } else { CONTINUATION_LENGTH };
        row *= length * COMMON_SHARE / (COMMON_SHARE + share);
    }
    alone
}
