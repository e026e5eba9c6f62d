//! Where the task's words are in an output, and which units of it they point to.

use std::ops::Range;

use super::words::is_listed;

/// A set of terms, one bit each.
pub(crate) type TermSet = u32;

/// Words that say nothing about what is wanted.
const EMPTY_WORDS: &str = "a an the and or but of in on at to for from by with as is are was were be been it its this \
    that these those there here what which who when where why how do does did has have had i me my we us our you your \
    any anything some can could would should will if not no so up out about into tell show give find look please get \
    got much whether they them s t";
/// Words that questions use whatever their subject. They help to rank, and prove nothing.
const COMMON_WORDS: &str = "version versions file files default value values line lines function functions method \
    methods code use used uses using live lives name named set work works happen happens handle handled handles \
    defined release released added change changed commit branch installed locked module package need mean means kind \
    service one run check log logs output option options support supports";

/// A term in more than one unit in this many does not set a unit apart.
const DISTINCT_ONE_IN: usize = 3;

/// More places of a term than this are counted first, as a list that grows by doubling would outweigh the text.
const FEW_PLACES: usize = 2048;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    Common,
    Word,
    /// An identifier, a version or a number, which is searched for whole.
    Name,
}

struct Term {
    text: String,
    role: Role,
    places: Vec<u32>,
}

/// The task's terms, with their places in one output.
#[derive(Default)]
pub(crate) struct Focus {
    terms: Vec<Term>,
}

impl Focus {
    pub(crate) fn new(task: &str, text: &str) -> Self {
        let mut focus = Self::default();
        if task.is_empty() {
            return focus;
        }
        let lower = text.to_ascii_lowercase();
        let mut add = |term: &str, role| focus.add(term, role, text, &lower);
        let tokens = task.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '.' | '/' | '@'));
        for token in tokens.map(|token| token.trim_matches(['-', '.', '/'])) {
            let word = token.to_lowercase();
            if is_listed(EMPTY_WORDS, &word) || is_name(token) && add(&word, Role::Name) {
                continue;
            }
            let role = if is_listed(COMMON_WORDS, &word) { Role::Common } else { Role::Word };
            skill_core::for_each_term(token, |stem| {
                // A stem's last `i` stands for a `y` as well.
                add(stem.strip_suffix('i').filter(|stem| stem.len() > 2).unwrap_or(stem), role);
            });
        }
        focus
    }

    /// Looks for a term, and says whether the text has it.
    fn add(&mut self, term: &str, role: Role, text: &str, lower: &str) -> bool {
        if term.len() < 2 || self.terms.len() == TermSet::BITS as usize {
            return false;
        }
        if let Some(known) = self.terms.iter().find(|known| known.text == term) {
            return !known.places.is_empty();
        }
        let is_whole = term.len() <= 3 || term.ends_with(|c: char| c.is_ascii_digit());
        let mut hits = memchr::memmem::find_iter(lower.as_bytes(), term)
            .filter(|&at| {
                is_boundary(text.as_bytes(), at) && (!is_whole || ends_word(text.as_bytes(), at + term.len()))
            })
            .map(|at| at as u32);
        let mut places: Vec<u32> = hits.by_ref().take(FEW_PLACES).collect();
        if places.len() == FEW_PLACES {
            places.reserve_exact(hits.clone().count());
            places.extend(hits);
        }
        let found = !places.is_empty();
        if found || role != Role::Name {
            self.terms.push(Term { text: term.to_owned(), role, places });
        }
        found
    }

    fn set_of(&self, test: impl Fn(usize, &Term) -> bool) -> TermSet {
        self.terms.iter().enumerate().filter(|(bit, term)| test(*bit, term)).map(|(bit, _)| 1 << bit).sum()
    }

    /// The names that the output holds.
    pub(crate) fn names(&self) -> TermSet {
        self.set_of(|_, term| term.role == Role::Name)
    }

    /// Whether the output speaks of what the task does: it holds one of its names, or half of its words.
    pub(crate) fn is_on_topic(&self) -> bool {
        self.names() != 0 || self.share_found() >= 0.5
    }

    /// What share of the task's own words the output holds.
    pub(crate) fn share_found(&self) -> f32 {
        self.share_of_words(self.set_of(|_, term| !term.places.is_empty()))
    }

    /// What share of the task's own words `terms` holds.
    pub(crate) fn share_of_words(&self, terms: TermSet) -> f32 {
        let words = self.set_of(|_, term| term.role == Role::Word);
        (terms & words).count_ones() as f32 / words.count_ones().max(1) as f32
    }

    /// The terms in one span of the text.
    pub(crate) fn terms_in(&self, span: Range<usize>) -> TermSet {
        self.set_of(|_, term| {
            let first = term.places.partition_point(|&at| (at as usize) < span.start);
            term.places.get(first).is_some_and(|&at| (at as usize) < span.end)
        })
    }

    /// The same, less the words that any question might use.
    pub(crate) fn words_in(&self, span: Range<usize>) -> TermSet {
        self.terms_in(span) & self.set_of(|_, term| term.role != Role::Common)
    }

    /// In how many of `units` each term is.
    fn spread(&self, units: &[TermSet]) -> Vec<usize> {
        (0..self.terms.len()).map(|bit| units.iter().filter(|&&unit| unit >> bit & 1 == 1).count()).collect()
    }

    /// The terms that set some of `units` apart from the others.
    pub(crate) fn distinctive(&self, units: &[TermSet]) -> TermSet {
        self.rare(units, usize::MAX)
    }

    /// The [distinctive](Self::distinctive) terms that are in no more than `most` of `units`.
    pub(crate) fn rare(&self, units: &[TermSet], most: usize) -> TermSet {
        let (spread, most) = (self.spread(units), (units.len() / DISTINCT_ONE_IN).clamp(1, most));
        self.set_of(|bit, term| term.role != Role::Common && (1..=most).contains(&spread[bit]))
    }

    /// The terms that are in some of `units` and not in nearly all.
    pub(crate) fn selective(&self, units: &[TermSet]) -> TermSet {
        let spread = self.spread(units);
        self.set_of(|bit, term| term.role != Role::Common && (1..=units.len() * 9 / 10).contains(&spread[bit]))
    }

    /// A function that scores a set of terms by how rare each is among `units`.
    pub(crate) fn scorer(&self, units: &[TermSet]) -> impl Fn(TermSet) -> f32 + use<> {
        let weigh = |(term, spread): (&Term, usize)| {
            let rarity = ((units.len() + 1) as f32 / spread.max(1) as f32).ln();
            rarity * [0.4, 1.0, 3.0][term.role as usize]
        };
        let weights: Vec<f32> = self.terms.iter().zip(self.spread(units)).map(weigh).collect();
        move |set| weights.iter().enumerate().filter(|(bit, _)| set >> bit & 1 == 1).map(|(_, weight)| weight).sum()
    }
}

fn is_name(token: &str) -> bool {
    let has_hump = token.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    token.len() > 2 && (has_hump || token.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_punctuation()))
}

/// Whether a word, or a part of one in camel case, starts or ends at `at`.
fn is_boundary(text: &[u8], at: usize) -> bool {
    let (Some(before), Some(after)) = (text.get(at.wrapping_sub(1)), text.get(at)) else { return true };
    let starts_hump = || before.is_ascii_lowercase() || text.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    !before.is_ascii_alphanumeric()
        || !after.is_ascii_alphanumeric()
        || before.is_ascii_digit() != after.is_ascii_digit()
        || after.is_ascii_uppercase() && starts_hump()
}

fn ends_word(text: &[u8], at: usize) -> bool {
    is_boundary(text, at) || matches!(text[at], b's' | b'y') && is_boundary(text, at + 1)
}
