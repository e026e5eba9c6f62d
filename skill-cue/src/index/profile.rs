//! Reading one skill into what the index keeps of it.

use skill_core::Skill;
use skill_core::terms::words;

use super::Embedder;
use super::impact::Impact;
use super::lexicon::{Lexicon, Term, TermId};
use super::phrases::{Phrase, Phrases, phrase};
use super::postings::SkillTerms;
use super::sections::{self, Section};
use super::vectors::{Meaning, Vector};

/// BM25's `k1`: the weighted count at which a term has half its full strength.
const HALF_STRENGTH: f32 = 2.0;
/// The strength of a single mention in the longest body, as in BM25+: it is still more than no mention.
const LEAST_STRENGTH: f32 = 0.04;
/// Added to a description's weight before shares are taken, so that a very short one is not covered by one word.
const SHARE_SMOOTHING: f32 = 4.0;
/// A body's meaning is taken from this much of its opening prose.
const OPENING_BYTES: usize = 2000;
/// Beside the description's 1, how hard the other parts of a skill pull on its vector.
const NAME_PULL: f32 = 0.5;
const EXAMPLES_PULL: f32 = 0.7;
const OPENING_PULL: f32 = 0.8;
/// Frontmatter keys that hold keywords.
const KEYWORD_KEYS: [&str; 2] = ["tags", "keywords"];

/// The fields of BM25F.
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

    /// What one occurrence counts for in a field of `length` terms.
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

pub(super) struct Profile {
    pub terms: SkillTerms,
    pub phrases: Phrases,
    pub vector: Vector,
}

/// How one term occurs in the skill being read.
struct Tally {
    id: TermId,
    /// Its occurrences, each weighted by its field.
    count: f32,
    /// How much it says, if it is in the name or description.
    importance: f32,
}

/// Reads skills one after another on one thread.
pub(super) struct Profiler<'a> {
    pub lexicon: Lexicon,
    embedder: &'a dyn Embedder,
    tallies: Vec<Tally>,
    /// By term id, where its tally is. An entry left from an earlier skill points at another term's tally, or at none.
    places: Vec<u32>,
    /// Each field's terms, with repeats.
    fields: [Vec<Term>; Field::ALL.len()],
    phrases: Vec<Phrase>,
}

impl<'a> Profiler<'a> {
    pub(super) fn new(embedder: &'a dyn Embedder) -> Self {
        Self {
            lexicon: Lexicon::default(),
            embedder,
            tallies: Vec::new(),
            places: Vec::new(),
            fields: Default::default(),
            phrases: Vec::new(),
        }
    }

    pub(super) fn profile(&mut self, heading: &Heading<'_>, body: &str) -> Profile {
        let (name, examples) = (heading.name, heading.examples.join("\n"));
        let mut description = sections::without_refusals(heading.description);
        description.extend(heading.when_to_use.map(|text| format!(" {}", sections::without_refusals(text))));

        [name, &description].into_iter().for_each(|text| self.weigh(text));
        self.read(Field::Name, name, true);
        self.read(Field::Description, &description, true);
        examples.lines().for_each(|example| self.read(Field::Examples, example, true));
        heading.keywords.iter().for_each(|text| self.read(Field::Purpose, text, true));
        let opening = self.read_body(body);

        let parts = [(name, NAME_PULL), (&description, 1.0), (&examples, EXAMPLES_PULL), (&opening, OPENING_PULL)];
        let vector = Vector::blend(&parts.map(|(text, weight)| (Meaning::of(text, self.embedder), weight)));
        let profile = Profile { terms: self.take_terms(), phrases: Phrases::new(&self.phrases), vector };
        self.phrases.clear();
        profile
    }

    /// Notes a body's terms, and returns its opening prose.
    fn read_body(&mut self, body: &str) -> String {
        let mut opening = String::new();
        for (section, line) in sections::lines(body) {
            match section {
                Section::Purpose => self.read(Field::Purpose, line, true),
                Section::Prose => self.read(Field::Body, line, true),
                Section::Code => self.read(Field::Body, line, false),
                Section::Elsewhere => {}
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
                let tally = tally_of(term.id, &mut self.tallies, &mut self.places);
                if tally.importance == 0.0 {
                    tally.importance = self.embedder.importance(word);
                }
            }
        }
    }

    /// Turns what has been read into impacts, and forgets it.
    fn take_terms(&mut self) -> SkillTerms {
        for (field, terms) in Field::ALL.into_iter().zip(&mut self.fields) {
            let weight = field.weight(terms.len() as f32);
            terms.drain(..).for_each(|term| tally_of(term.id, &mut self.tallies, &mut self.places).count += weight);
        }
        let described = self.tallies.iter().map(|tally| tally.importance).sum::<f32>() + SHARE_SMOOTHING;
        let impact = |Tally { count, importance, .. }| {
            let strength = LEAST_STRENGTH + (1.0 - LEAST_STRENGTH) * count / (count + HALF_STRENGTH);
            Impact::new(strength, importance / described)
        };
        let ids = self.tallies.iter().map(|tally| tally.id).collect();
        SkillTerms { ids, impacts: self.tallies.drain(..).map(impact).collect() }
    }
}

#[inline]
fn tally_of<'t>(id: TermId, tallies: &'t mut Vec<Tally>, places: &mut Vec<u32>) -> &'t mut Tally {
    if places.len() <= id as usize {
        places.resize(id as usize + 1, 0);
    }
    let place = &mut places[id as usize];
    if tallies.get(*place as usize).is_none_or(|tally| tally.id != id) {
        *place = tallies.len() as u32;
        tallies.push(Tally { id, count: 0.0, importance: 0.0 });
    }
    &mut tallies[*place as usize]
}
