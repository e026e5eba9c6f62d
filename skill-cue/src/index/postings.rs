//! For each term, the skills that have it and what it is worth to each. One such entry is a *posting*.

use skill_core::SkillId;

use super::impact::{Impact, Posting};
use super::lexicon::{TermId, TermIds};

/// A small library says little about which words are rare, so it is treated as part of one this much larger.
const UNSEEN_SKILLS: f32 = 10.0;

/// One skill's terms, and the impact of each.
pub(super) struct SkillTerms {
    pub ids: Vec<TermId>,
    pub impacts: Vec<Impact>,
}

#[derive(Default)]
pub(super) struct Postings {
    ids: TermIds,
    /// Term `t` owns `postings[starts[t]..starts[t + 1]]`, in the order of their skills. It may own none.
    starts: Vec<usize>,
    postings: Vec<Posting>,
    skills: usize,
}

impl Postings {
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
        let mut postings: Vec<Posting> = bytemuck::zeroed_vec(total);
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
        if !places.is_empty() {
            // Each list is now the kept skills and then the fresh ones.
            starts.windows(2).for_each(|list| postings[list[0]..list[1]].sort());
        }
        Self { ids: self.ids, starts, postings, skills: places.iter().flatten().count() + fresh.len() }
    }

    /// The number of the term with this hash, if some skill has it.
    pub(super) fn id(&self, hash: u64) -> Option<TermId> {
        self.ids.0.get(&hash).copied().filter(|&id| !self.of(id).is_empty())
    }

    pub(super) fn of(&self, id: TermId) -> &[Posting] {
        let bounds = self.starts.get(id as usize..).and_then(<[_]>::first_chunk);
        bounds.and_then(|&[start, end]| self.postings.get(start..end)).unwrap_or_default()
    }

    pub(super) fn impact(&self, id: TermId, skill: SkillId) -> Impact {
        let postings = self.of(id);
        let found = postings.binary_search_by_key(&skill.index(), |posting| posting.skill());
        found.map_or_else(|_| Impact::default(), |at| postings[at].impact())
    }

    /// How rare a term is: BM25's inverse document frequency. A term that no skill has is the rarest.
    pub(super) fn rarity(&self, id: Option<TermId>) -> f32 {
        let holders = id.map_or(0, |id| self.of(id).len());
        ((self.skills as f32 + UNSEEN_SKILLS + 1.0) / (holders as f32 + 0.5)).ln()
    }
}

#[cfg(feature = "fs")]
impl Postings {
    pub(super) fn write(&self, file: &mut skill_core::fs::CacheWriter) -> std::io::Result<()> {
        let mut hashes = vec![0; self.ids.0.len()];
        self.ids.0.iter().for_each(|(&hash, &id)| hashes[id as usize] = hash);
        let held = hashes.into_iter().zip(self.starts.windows(2)).filter(|(_, list)| list[0] < list[1]);
        let (hashes, ends): (Vec<_>, Vec<_>) = held.map(|(hash, list)| (hash, list[1])).unzip();
        file.array(&hashes)?;
        file.array(&ends)?;
        file.array(&self.postings)
    }

    pub(super) fn read(file: &mut skill_core::fs::CacheReader, skills: usize) -> std::io::Result<Self> {
        let ids = TermIds(file.array()?.into_iter().zip(0..).collect());
        let starts = [vec![0], file.array()?].concat();
        Ok(Self { ids, starts, postings: file.array()?, skills })
    }
}
