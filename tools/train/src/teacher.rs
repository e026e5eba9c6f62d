//! The transformer that the table imitates, and a file that remembers its answers.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use foldhash::{HashMap, HashSet};
use ndarray::{Array2, ArrayView2, Axis};
use ort::{session::Session, value::Tensor};

use crate::vocabulary::{Piece, Vocabulary};

/// In pieces. Few sentences are longer.
const LONGEST_INPUT: usize = 128;
const FIRST_IDEOGRAPH: char = '\u{2e80}';
/// Small enough for a batch's activations to stay in the processor's cache.
const PIECES_PER_BATCH: usize = 512;

/// A BERT sentence encoder in ONNX form.
pub struct Teacher {
    session: Session,
    width: usize,
    /// The teacher's pieces, one a line.
    pub vocabulary: String,
    answers: HashMap<u64, Vec<f32>>,
    cache: File,
}

impl Teacher {
    /// Opens `model_quantized.onnx`, `config.json` and `vocab.txt` in `folder`, and keeps `answers.cache` there.
    pub fn open(folder: &Path, threads: usize) -> Result<Self> {
        let vocabulary = fs::read_to_string(folder.join("vocab.txt")).context("reading the teacher's vocab.txt")?;
        let runtime = ort::init().with_telemetry(false).build()?;
        let session = Session::builder(&runtime)?
            .with_intra_threads(threads)
            .map_err(|error| anyhow!("{error}"))?
            .commit_from_file(folder.join("model_quantized.onnx"))?;
        let config: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("config.json"))?)?;
        let width = config["hidden_size"].as_u64().context("the teacher's config.json has no hidden_size")? as usize;
        let mut cache = File::options().read(true).append(true).create(true).open(folder.join("answers.cache"))?;
        let mut bytes = Vec::new();
        cache.read_to_end(&mut bytes)?;
        // A record is the hash of an input, then its vector. An interrupted run may have left half of one.
        let records = bytes.chunks_exact(size_of::<u64>() + width * size_of::<f32>());
        cache.set_len((bytes.len() - records.remainder().len()) as u64)?;
        let answers = records.filter_map(|record| record.split_first_chunk()).map(|(key, vector)| {
            (u64::from_le_bytes(*key), vector.as_chunks().0.iter().map(|&x| f32::from_le_bytes(x)).collect())
        });
        Ok(Self { session, width, vocabulary, answers: answers.collect(), cache })
    }

    /// One unit vector for each text.
    pub fn embed(&mut self, texts: &[&str]) -> Result<Array2<f32>> {
        let vocabulary = Vocabulary::new(&self.vocabulary);
        let inputs: Vec<_> = texts.iter().map(|text| input(&vocabulary, text)).collect();
        let mut seen = HashSet::default();
        let mut missing: Vec<_> =
            inputs.iter().filter(|input| !self.answers.contains_key(&key(input)) && seen.insert(key(input))).collect();
        eprintln!("teacher: {} of {} texts are new", missing.len(), texts.len());
        // Inputs of one length need no padding.
        missing.sort_by_key(|input| input.len());
        for same_length in missing.chunk_by(|a, b| a.len() == b.len()) {
            for batch in same_length.chunks(PIECES_PER_BATCH / same_length[0].len()) {
                self.answer(batch)?;
            }
        }
        let values = inputs.iter().flat_map(|input| &self.answers[&key(input)]).copied().collect();
        Ok(Array2::from_shape_vec((texts.len(), self.width), values)?)
    }

    fn answer(&mut self, batch: &[&Vec<Piece>]) -> Result<()> {
        let (length, shape) = (batch[0].len(), [batch.len(), batch[0].len()]);
        let ids: Vec<i64> = batch.iter().copied().flatten().map(|&piece| piece.into()).collect();
        let mut feed = Vec::new();
        for name in self.session.inputs().iter().map(|input| input.name().to_owned()) {
            let values = match name.as_str() {
                "input_ids" => ids.clone(),
                "attention_mask" => vec![1; ids.len()],
                _ => vec![0; ids.len()],
            };
            feed.push((name, Tensor::from_array((shape, values))?));
        }
        let outputs = self.session.run(feed)?;
        let (_, states) = outputs[0].try_extract_tensor::<f32>()?;
        for (input, states) in batch.iter().zip(states.chunks(length * self.width)) {
            let sum = ArrayView2::from_shape((length, self.width), states)?.sum_axis(Axis(0));
            let vector = (&sum / sum.dot(&sum).sqrt()).to_vec();
            let values = vector.iter().flat_map(|x| x.to_le_bytes());
            self.cache.write_all(&key(input).to_le_bytes().into_iter().chain(values).collect::<Vec<_>>())?;
            self.answers.insert(key(input), vector);
        }
        Ok(())
    }
}

/// A text as BERT reads it: punctuation and ideographs are words of their own.
fn input(vocabulary: &Vocabulary, text: &str) -> Vec<Piece> {
    let mut spaced = String::new();
    for c in text.to_lowercase().chars() {
        if c.is_alphanumeric() && c < FIRST_IDEOGRAPH { spaced.push(c) } else { spaced.extend([' ', c, ' ']) }
    }
    let mut pieces = Vec::new();
    // MPNet and BERT mark the ends of an input differently.
    let (start, end) = if vocabulary.whole("</s>").is_some() { ("<s>", "</s>") } else { ("[CLS]", "[SEP]") };
    vocabulary.spell(start, &mut pieces);
    spaced.split_whitespace().for_each(|word| vocabulary.spell(word, &mut pieces));
    pieces.truncate(LONGEST_INPUT - 1);
    vocabulary.spell(end, &mut pieces);
    pieces
}

fn key(input: &[Piece]) -> u64 {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    hasher.finish()
}
