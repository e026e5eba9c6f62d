//! Reading one skill into what the index keeps of it.

use skill_core::Skill;
use skill_core::terms::words;

use super::details::{self, Details};
use super::embedder::Meaning;
use super::impact::Impact;
use super::lexicon::{Term, TermId, WordCache};
use super::phrases::{Phrase, Phrases, phrase};
use super::postings::SkillTerms;
use super::sections::{self, Section};
use super::table::{self, SpelledWords};
use super::vectors::Vector;

/// BM25's `k1`: the weighted count at which a term has half its full strength.
const HALF_STRENGTH: f32 = 2.0;
/// The strength of a single mention in the longest body, as in BM25+: it is still more than no mention.
const LEAST_STRENGTH: f32 = 0.04;
/// Added to a description's weight before shares are taken, so that a very short one is not covered by one word.
const SHARE_SMOOTHING: f32 = 4.0;
/// A body's meaning is taken from this much of its opening prose.
const OPENING_BYTES: usize = 1000;
/// How hard the name, the description, the examples and the body's opening each pull on a skill's vector.
const PULLS: [f32; 4] = [0.5, 1.0, 0.7, 0.8];
/// Frontmatter keys that hold keywords.
const KEYWORD_KEYS: [&str; 2] = ["tags", "keywords"];

/// The parts of a skill in which a term counts differently. This is the scheme known as BM25F.
#[derive(Clone, Copy)]
enum Field {
    Name,
    Description,
    Examples,
    Purpose,
    Body,
}

impl Field {
    const ALL: [Self; 5] = [Self::Name, Self::Description, Self::Examples, Self::Purpose, Self::Body];

    /// What one occurrence counts for in a field of `length` terms. `b` is how far a longer field dilutes it.
    ///
    /// The usual lengths are those of public skills, not this library's, so that a skill can be read on its own.
    fn weight(self, length: f32) -> f32 {
        let (weight, usual_length, b) = match self {
            Self::Name => (4.0, 3.0, 0.5),
            Self::Description => (1.0, 32.0, 0.85),
            Self::Examples => (1.0, 32.0, 0.85),
            Self::Purpose => (0.5, 90.0, 0.85),
            Self::Body => (0.2, 800.0, 0.9),
        };
        weight / (1.0 - b + b * length / usual_length)
    }
}

/// All that is read of a skill beside its body.
#[derive(Hash)]
pub(super) struct Heading<'a> {
    name: &'a str,
    description: &'a str,
    when_to_use: Option<&'a str>,
    examples: Vec<&'a str>,
    keywords: Vec<&'a str>,
}

impl<'a> Heading<'a> {
    pub(super) fn new(skill: &'a Skill, examples: &'a [String]) -> Self {
        Self {
            name: skill.declared_name(),
            description: skill.description(),
            when_to_use: skill.when_to_use(),
            examples: skill.texts("examples").into_iter().chain(examples.iter().map(String::as_str)).collect(),
            keywords: KEYWORD_KEYS.iter().flat_map(|key| skill.texts(key)).collect(),
        }
    }
}

pub(super) struct IndexedSkill {
    pub terms: SkillTerms,
    pub details: Details,
    /// The texts that its vector is made from, in the order of [`PULLS`].
    pub texts: [String; 4],
}

/// A skill's vector, from the meanings of its profile's [texts](IndexedSkill::texts).
pub(super) fn vector(meanings: &[Meaning; 4]) -> Vector {
    Vector::new(&Meaning::blend(meanings.iter().zip(PULLS)))
}

/// How one term occurs in the skill being read.
struct TermCount {
    id: TermId,
    /// Its occurrences, each weighted by its field.
    count: f32,
    /// How much it says, if it is in the name or description.
    importance: f32,
}

/// Reads skills one after another on one thread.
#[derive(Default)]
pub(super) struct Profiler {
    pub lexicon: WordCache,
    counts: Vec<TermCount>,
    /// By term id, where its count is. An entry left from an earlier skill points at another term's count, or at none.
    places: Vec<u32>,
    /// Each field's terms, with repeats.
    fields: [Vec<Term>; Field::ALL.len()],
    phrases: Vec<Phrase>,
}

impl Profiler {
    pub(super) fn profile(&mut self, heading: &Heading<'_>, body: &str) -> IndexedSkill {
        let (name, examples) = (heading.name, heading.examples.join("\n"));
        let (mut description, mut refusals) = sections::split_refusals(heading.description);
        if let Some((purpose, more_refusals)) = heading.when_to_use.map(sections::split_refusals) {
            description.push_str(&purpose);
            refusals.extend(more_refusals);
        }

        [name, &description].into_iter().for_each(|text| self.weigh(text));
        self.read(Field::Name, name, true);
        self.read(Field::Description, &description, true);
        examples.lines().for_each(|example| self.read(Field::Examples, example, true));
        heading.keywords.iter().for_each(|text| self.read(Field::Purpose, text, true));
        let opening = self.read_body(body, &mut refusals);

        let details = Details {
            name: details::name_mark(name),
            name_terms: details::name_terms(name),
            described: SpelledWords::new(words(name).chain(words(&description))),
            phrases: Phrases::new(&self.phrases),
            referrals: details::referrals(refusals.into_iter(), &mut self.lexicon),
        };
        self.phrases.clear();
        let description = description.trim().to_owned();
        IndexedSkill { terms: self.take_terms(), details, texts: [name.to_owned(), description, examples, opening] }
    }

    /// Notes a body's terms, adds its lines about other skills' work to `refusals`, and returns its opening prose.
    fn read_body<'a>(&mut self, body: &'a str, refusals: &mut Vec<&'a str>) -> String {
        let mut opening = String::new();
        for (section, line) in sections::lines(body) {
            match section {
                Section::Purpose => self.read(Field::Purpose, line, true),
                Section::Prose => self.read(Field::Body, line, true),
                Section::Code => self.read(Field::Body, line, false),
                Section::Elsewhere => refusals.push(line),
            }
            if matches!(section, Section::Purpose | Section::Prose) && opening.len() < OPENING_BYTES {
                opening.extend([&line[..line.floor_char_boundary(OPENING_BYTES - opening.len())], "\n"]);
            }
        }
        opening
    }

    /// Notes the terms of `text`, and its phrases unless it is code.
    fn read(&mut self, field: Field, text: &str, has_phrases: bool) {
        let terms = &mut self.fields[field as usize];
        let start = terms.len();
        self.lexicon.read(text, terms);
        if has_phrases {
            self.phrases.extend(terms[start..].windows(2).map(|pair| phrase(pair[0].mark, pair[1].mark)));
        }
    }

    /// Gives the terms of a name or description the importance of their words.
    fn weigh(&mut self, text: &str) {
        let mut terms = Vec::new();
        for word in words(text) {
            self.lexicon.read(word, &mut terms);
            for term in terms.drain(..) {
                let entry = count_of(term.id, &mut self.counts, &mut self.places);
                if entry.importance == 0.0 {
                    entry.importance = table::importance(word);
                }
            }
        }
    }

    /// Turns what has been read into impacts, and forgets it.
    fn take_terms(&mut self) -> SkillTerms {
        for (field, terms) in Field::ALL.into_iter().zip(&mut self.fields) {
            let weight = field.weight(terms.len() as f32);
            terms.drain(..).for_each(|term| count_of(term.id, &mut self.counts, &mut self.places).count += weight);
        }
        let described = self.counts.iter().map(|entry| entry.importance).sum::<f32>() + SHARE_SMOOTHING;
        let impact = |TermCount { count, importance, .. }| {
            let strength = LEAST_STRENGTH + (1.0 - LEAST_STRENGTH) * count / (count + HALF_STRENGTH);
            Impact::new(strength, importance / described)
        };
        let ids = self.counts.iter().map(|entry| entry.id).collect();
        SkillTerms { ids, impacts: self.counts.drain(..).map(impact).collect() }
    }
}

#[inline]
fn count_of<'t>(id: TermId, counts: &'t mut Vec<TermCount>, places: &mut Vec<u32>) -> &'t mut TermCount {
    if places.len() <= id as usize {
        places.resize(id as usize + 1, 0);
    }
    let place = &mut places[id as usize];
    if counts.get(*place as usize).is_none_or(|entry| entry.id != id) {
        *place = counts.len() as u32;
        counts.push(TermCount { id, count: 0.0, importance: 0.0 });
    }
    &mut counts[*place as usize]
}
