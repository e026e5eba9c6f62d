//! Training, on two lessons at once: imitate the teacher, and find the skill that a sentence came from.

use std::collections::BTreeSet;

use fastrand::Rng;
use ndarray::{Array2, Axis};

use crate::student::{Bag, Student};

const EPOCHS: usize = 6;
const BATCH: usize = 256;
const FIRST_RATE: f32 = 0.25;
const LAST_RATE: f32 = 0.025;
/// The finding lesson is the dearer one, and is given on one step in this many.
const STEPS_PER_FINDING: usize = 2;
/// Cosines are multiplied by this before the softmax.
const SHARPNESS: f32 = 12.0;
/// How often a piece of the sentence is hidden in its skill: the index matches shared words without the table.
const HIDDEN_SHARE: f32 = 0.5;
/// A sentence of fewer pieces could come from any skill.
const MIN_PIECES: usize = 4;
/// How often a sentence gets words that make it a request, which must not change its meaning.
const FILLER_SHARE: f32 = 0.2;
#[rustfmt::skip]
pub const FILLERS: [&str; 28] = [
    "can you", "please", "help me", "i need to", "i want to", "how do i", "could you please", "i would like to",
    "can you help me", "we need to", "i'm trying to", "what is the best way to", "show me how to", "let's",
    "i am looking for", "can you provide me with", "tell me", "give me", "use this skill when the user asks to",
    "use when", "hey", "thanks", "for me", "for our team", "i need you to", "is there a way to",
    "can you assist me in", "i'm interested in",
];

pub struct SkillBags {
    pub name: Bag,
    pub description: Bag,
    pub opening: Bag,
}

pub struct Lessons {
    /// Every sentence; those of skills come first.
    pub sentences: Vec<Bag>,
    /// The teacher's vector for each sentence.
    pub targets: Array2<f32>,
    /// For each sentence of a skill, which skill.
    pub owners: Vec<usize>,
    pub skills: Vec<SkillBags>,
    pub fillers: Vec<Bag>,
}

impl Lessons {
    pub fn teach(&self, student: &mut Student, random: &mut Rng) {
        let mut order: Vec<usize> = (0..self.sentences.len()).collect();
        let steps = EPOCHS * order.len().div_ceil(BATCH);
        let mut step = 0;
        for epoch in 1..=EPOCHS {
            random.shuffle(&mut order);
            let mut cosines = 0.0;
            for batch in order.chunks(BATCH) {
                cosines += self.imitate(batch, student, random);
                if step % STEPS_PER_FINDING == 0 {
                    self.find(student, random);
                }
                step += 1;
                student.step(FIRST_RATE + (LAST_RATE - FIRST_RATE) * step as f32 / steps as f32);
            }
            eprintln!("epoch {epoch}: mean cosine with the teacher {:.3}", cosines / order.len() as f32);
        }
    }

    /// Pulls sentences towards the teacher's vectors, and returns the sum of their cosines with them.
    fn imitate(&self, batch: &[usize], student: &mut Student, random: &mut Rng) -> f32 {
        let bags: Vec<Bag> = batch.iter().map(|&at| self.as_request(at, random)).collect();
        let (encoded, targets) = (student.encode(&bags), self.targets.select(Axis(0), batch));
        student.pull(&encoded, &targets);
        (targets * encoded.vectors).sum()
    }

    /// Pulls sentences towards their own skills and away from the batch's others.
    fn find(&self, student: &mut Student, random: &mut Rng) {
        let mut owners = BTreeSet::new();
        let mut batch: Vec<usize> = (0..2 * BATCH).map(|_| random.usize(..self.owners.len())).collect();
        batch.retain(|&at| self.sentences[at].len() >= MIN_PIECES && owners.insert(self.owners[at]));
        batch.truncate(BATCH);
        let requests: Vec<Bag> = batch.iter().map(|&at| self.as_request(at, random)).collect();
        let skills: Vec<Bag> = batch.iter().map(|&at| self.skill_without(at, student, random)).collect();

        let (requests, skills) = (student.encode(&requests), student.encode(&skills));
        let mut errors = requests.vectors.dot(&skills.vectors.t());
        for (own, mut row) in errors.rows_mut().into_iter().enumerate() {
            row.mapv_inplace(|cosine| (SHARPNESS * cosine).exp());
            row /= -row.sum();
            row[own] += 1.0;
        }
        student.pull(&requests, &errors.dot(&skills.vectors));
        student.pull(&skills, &errors.t().dot(&requests.vectors));
    }

    fn as_request(&self, at: usize, random: &mut Rng) -> Bag {
        let mut bag = self.sentences[at].clone();
        if random.f32() < FILLER_SHARE {
            bag.extend(&self.fillers[random.usize(..self.fillers.len())]);
        }
        bag
    }

    /// The skill of sentence `at`: its name and description, or name and body if the sentence is the description's.
    fn skill_without(&self, at: usize, student: &Student, random: &mut Rng) -> Bag {
        let (sentence, skill) = (&self.sentences[at], &self.skills[self.owners[at]]);
        let has = |bag: &Bag, piece| bag.iter().any(|known| known.0 == piece);
        let is_described = sentence.iter().all(|&(piece, _)| has(&skill.description, piece));
        let hidden: Bag = sentence.iter().copied().filter(|_| random.f32() < HIDDEN_SHARE).collect();
        let shown = |bag: &Bag| -> Bag { bag.iter().copied().filter(|&(piece, _)| !has(&hidden, piece)).collect() };
        let text = if is_described { &skill.opening } else { &skill.description };
        student.blend(&[(&shown(&skill.name), 0.5), (&shown(text), 1.0)])
    }
}
