//! For each term, the skills that hold it and what it is worth to each.

use std::sync::OnceLock;

use foldhash::HashMap;
use multiversion::multiversion;
use skill_core::SkillId;

use super::impact::{Impact, Posting, Weight};
use super::lexicon::{TermId, TermIds};

/// A small library says little about which words are rare, so it is treated as part of one this much larger.
const UNSEEN_SKILLS: f32 = 10.0;
/// A term that over one skill in this many holds is scored from a column, with SIMD, and not from its list.
const COMMON: usize = 6;
/// How many skills of a column are scored side by side.
const RUN: usize = 64;

/// One skill's terms, in two lists because pairs would be padded.
pub(super) struct SkillTerms {
    pub ids: Vec<TermId>,
    pub impacts: Vec<Impact>,
}

#[derive(Default)]
pub(super) struct Postings {
    ids: TermIds,
    /// Term `t` owns `postings[starts[t]..starts[t + 1]]`, in no order. A term that has left the library owns none.
    starts: Vec<usize>,
    postings: Vec<Posting>,
    skills: usize,
    /// For each common term, its impact in every skill, from when a request first has that term.
    columns: HashMap<TermId, OnceLock<Vec<[Impact; RUN]>>>,
}

impl Postings {
    fn new(ids: TermIds, starts: Vec<usize>, postings: Vec<Posting>, skills: usize) -> Self {
        let common = starts.windows(2).zip(0..).filter(|(list, _)| list[1].saturating_sub(list[0]) > skills / COMMON);
        let columns = common.map(|(_, id)| (id, OnceLock::new())).collect();
        Self { ids, starts, postings, skills, columns }
    }

    /// See [`TermIds::absorb`].
    pub(super) fn absorb(&mut self, ids: TermIds) -> Vec<TermId> {
        self.ids.absorb(ids)
    }

    /// The postings of a library that has the `fresh` skills, whose terms have been [absorbed](Self::absorb), and
    /// those of these skills that have an id in `places`.
    pub(super) fn merge(self, places: &[Option<SkillId>], fresh: &[(SkillId, SkillTerms)]) -> Self {
        let place = |posting: &Posting| Some(Posting::new((*places.get(posting.skill())?)?, posting.impact()));
        let kept = |id: usize| self.of(id as TermId).iter().filter_map(place);
        let mut starts: Vec<usize> = (0..=self.ids.0.len()).map(|id| kept(id).count()).collect();
        fresh.iter().flat_map(|(_, terms)| &terms.ids).for_each(|&id| starts[id as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Filling each list from its end leaves `starts` pointing at the beginnings.
        let mut postings = bytemuck::zeroed_vec(total);
        let mut add = |start: &mut usize, posting| {
            *start -= 1;
            postings[*start] = posting;
        };
        for (id, start) in starts.iter_mut().enumerate() {
            kept(id).rev().for_each(|posting| add(start, posting));
        }
        for (skill, terms) in fresh.iter().rev() {
            for (&id, &impact) in terms.ids.iter().zip(&terms.impacts) {
                add(&mut starts[id as usize], Posting::new(*skill, impact));
            }
        }
        Self::new(self.ids, starts, postings, places.iter().flatten().count() + fresh.len())
    }

    /// Whether the term has a column.
    pub(super) fn is_common(&self, id: TermId) -> bool {
        self.columns.contains_key(&id)
    }

    /// Adds to each skill's score what `terms` are worth to it: the common ones in order, and then the others.
    pub(super) fn add(&self, terms: impl Iterator<Item = (TermId, Weight)> + Clone, scores: &mut [f32]) {
        let column = |id| Some(self.columns.get(&id)?.get_or_init(|| self.column(id)).as_slice());
        let columns: Vec<_> = terms.clone().filter_map(|(id, weight)| Some((column(id)?, weight))).collect();
        add_columns(&columns, scores);
        for (id, weight) in terms.filter(|&(id, _)| !self.is_common(id)) {
            self.of(id).iter().for_each(|posting| scores[posting.skill()] += posting.impact().score(weight));
        }
    }

    fn column(&self, id: TermId) -> Vec<[Impact; RUN]> {
        let mut column = vec![[Impact::default(); RUN]; self.skills.div_ceil(RUN)];
        self.of(id).iter().for_each(|posting| column.as_flattened_mut()[posting.skill()] = posting.impact());
        column
    }

    pub(super) fn id(&self, hash: u64) -> Option<TermId> {
        self.ids.0.get(&hash).copied().filter(|&id| !self.of(id).is_empty())
    }

    pub(super) fn of(&self, id: TermId) -> &[Posting] {
        let bounds = self.starts.get(id as usize..).and_then(<[_]>::first_chunk);
        bounds.and_then(|&[start, end]| self.postings.get(start..end)).unwrap_or_default()
    }

    /// BM25's inverse document frequency. A term that no skill holds has no id.
    pub(super) fn rarity(&self, id: Option<TermId>) -> f32 {
        let holders = id.map_or(0, |id| self.of(id).len());
        ((self.skills as f32 + UNSEEN_SKILLS + 1.0) / (holders as f32 + 0.5)).ln()
    }
}

#[cfg(feature = "fs")]
impl Postings {
    pub(super) fn write(&self, file: &mut skill_core::fs::Writer) -> std::io::Result<()> {
        let mut hashes = vec![0; self.ids.0.len()];
        self.ids.0.iter().for_each(|(&hash, &id)| hashes[id as usize] = hash);
        let held = hashes.into_iter().zip(self.starts.windows(2)).filter(|(_, list)| list[0] < list[1]);
        let (hashes, ends): (Vec<_>, Vec<_>) = held.map(|(hash, list)| (hash, list[1])).unzip();
        file.array(&hashes)?;
        file.array(&ends)?;
        file.array(&self.postings)
    }

    pub(super) fn read(file: &mut skill_core::fs::Reader, skills: usize) -> std::io::Result<Self> {
        let ids = TermIds(file.array()?.into_iter().zip(0..).collect());
        let starts = [vec![0], file.array()?].concat();
        Ok(Self::new(ids, starts, file.array()?, skills))
    }
}

/// Takes a run of each column in turn, so that memory fetches them all at once.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn add_columns(columns: &[(&[[Impact; RUN]], Weight)], scores: &mut [f32]) {
    for (at, scores) in scores.chunks_mut(RUN).enumerate() {
        let mut sums = [0.0; RUN];
        sums[..scores.len()].copy_from_slice(scores);
        for &(column, weight) in columns {
            let impacts = &column[at];
            for lane in 0..RUN {
                sums[lane] += impacts[lane].score(weight);
            }
        }
        scores.copy_from_slice(&sums[..scores.len()]);
    }
}
