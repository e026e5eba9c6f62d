//! Regular expressions as JavaScript spells them.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use fancy_regex::Expr;
use regex_automata::meta;
use regex_automata::util::syntax;
use unicode_normalization::UnicodeNormalization;

const MAX_CHARS: usize = 1_000;
/// A match takes time in proportion to the compiled size. This holds a list of a hundred words.
const MAX_COMPILED_BYTES: usize = 256 << 10;
/// The longest text for a pattern that backtracks. Even a sound one, such as `(?=.*a)(?=.*b)`, is quadratic in a line.
pub(crate) const MAX_BACKTRACKING_BYTES: usize = 2 << 10;
/// Enough to try each position of that text many times over.
const MAX_BACKTRACKS: usize = 200_000;
/// The engine counts only its backtracks, not the steps between two of them. This bounds the product of both.
const MAX_STEPS: usize = 200_000_000;

/// JavaScript's spellings that the engines lack or read differently. Its `\d` and `\w` are ASCII.
const SPELLINGS: [(&str, &str); 7] = [
    (r"\d", "[0-9]"),
    (r"\D", "[^0-9]"),
    (r"\w", "[0-9A-Z_a-z]"),
    (r"\W", "[^0-9A-Z_a-z]"),
    (r"\0", r"\x00"),
    (r"\<", "<"),
    (r"\>", ">"),
];
/// The same inside `[]`, where the engines know nested classes and operators, and a hyphen beside a class is no range.
const IN_CLASS: [(&str, &str); 9] = [
    ("[", r"\["),
    ("&", r"\&"),
    ("~", r"\~"),
    (r"\b", r"\x08"),
    (r"\s", r"[\s]"),
    ("--", r"-\-"),
    (r"-\d", r"\-[0-9]"),
    (r"-\w", r"\-[0-9A-Z_a-z]"),
    (r"-\s", r"\-[\s]"),
];
/// The same outside `[]`. `\b` is ASCII too, so that a word is found in the midst of Chinese text.
const OUTSIDE_CLASS: [(&str, &str); 4] =
    [("[^]", "(?s:.)"), ("[]", r"[^\s\S]"), (r"\b", r"(?-u:\b)"), (r"\B", r"(?-u:\B)")];
/// What stands for the ASCII boundaries in the backtracking engine.
const BOUNDARIES: [(&str, &str); 2] = [
    (r"(?-u:\b)", "(?-i:(?<=[0-9A-Z_a-z])(?![0-9A-Z_a-z])|(?<![0-9A-Z_a-z])(?=[0-9A-Z_a-z]))"),
    (r"(?-u:\B)", "(?-i:(?<=[0-9A-Z_a-z])(?=[0-9A-Z_a-z])|(?<![0-9A-Z_a-z])(?![0-9A-Z_a-z]))"),
];

/// A case-insensitive regular expression in JavaScript's syntax, lookaround and backreferences included.
///
/// Parsing checks the syntax. It is compiled when a prompt first needs it, and its clones share that work.
///
/// ```
/// let ticket: skill_cue::Pattern = r"\b[A-Z]{2,}-\d{3,}\b".parse()?;
/// let mut settings = skill_cue::Settings::default();
/// settings.triggers.push(("ticket-intake".into(), ticket));
/// # Ok::<(), skill_cue::PatternError>(())
/// ```
#[derive(Clone)]
pub struct Pattern(Arc<Inner>);

struct Inner {
    source: String,
    translated: String,
    /// For a pattern that needs the backtracking engine, how often it may backtrack.
    max_backtracks: Option<usize>,
    engine: OnceLock<Result<Engine, PatternError>>,
}

enum Engine {
    /// Takes time linear in the text.
    Linear(meta::Regex),
    /// For lookaround and backreferences.
    Backtracking(fancy_regex::Regex),
}

/// Why a text is not a [`Pattern`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PatternError(String);

impl PatternError {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl Pattern {
    /// The text that it was made from.
    pub fn as_str(&self) -> &str {
        &self.0.source
    }

    pub(crate) fn is_compiled(&self) -> bool {
        matches!(self.0.engine.get(), Some(Ok(_)))
    }

    pub(crate) fn backtracks(&self) -> bool {
        self.0.max_backtracks.is_some()
    }

    pub(crate) fn is_match(&self, text: &str) -> Result<bool, PatternError> {
        match self.0.engine.get_or_init(|| self.compile()).as_ref().map_err(Clone::clone)? {
            Engine::Linear(regex) => Ok(regex.is_match(text)),
            Engine::Backtracking(regex) => {
                regex.is_match(text).map_err(|_| PatternError::new("it backtracks too much"))
            }
        }
    }

    fn compile(&self) -> Result<Engine, PatternError> {
        let Inner { translated, max_backtracks, .. } = &*self.0;
        if let Some(limit) = *max_backtracks {
            let mut builder = fancy_regex::RegexBuilder::new(translated);
            builder.case_insensitive(true).backtrack_limit(limit).delegate_size_limit(MAX_COMPILED_BYTES);
            let built = builder.max_prog_size(10 * MAX_CHARS).build();
            return built.map(Engine::Backtracking).map_err(PatternError::new);
        }
        let limits = meta::Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES));
        let built = meta::Builder::new()
            .configure(limits)
            .syntax(syntax::Config::new().case_insensitive(true))
            .build(translated);
        built.map(Engine::Linear).map_err(|error| match error.size_limit() {
            Some(_) => PatternError::new("it compiles to more than the limit of 256 KiB"),
            None => PatternError::new(error),
        })
    }
}

impl FromStr for Pattern {
    type Err = PatternError;

    fn from_str(source: &str) -> Result<Self, PatternError> {
        if source.chars().nth(MAX_CHARS).is_some() {
            return Err(PatternError::new("it is longer than the limit of 1,000 characters"));
        }
        let (mut translated, backtracks) = translate(&composed(source));
        let mut max_backtracks = None;
        if backtracks {
            translated = BOUNDARIES.iter().fold(translated, |text, (ascii, looks)| text.replace(ascii, looks));
            let tree = Expr::parse_tree(&translated).map_err(|error| match error {
                fancy_regex::Error::ParseError(_, cause) => PatternError::new(cause),
                other => PatternError::new(other),
            })?;
            // Trying one more starting position counts as a backtrack, so a lower limit would fail on every long prompt.
            let limit = (MAX_STEPS / most_steps(&tree.expr)).min(MAX_BACKTRACKS);
            if limit < MAX_BACKTRACKING_BYTES {
                return Err(PatternError::new("it could take too long, as it repeats a lookaround or a backreference"));
            }
            max_backtracks = Some(limit);
        } else {
            regex_syntax::ast::parse::Parser::new()
                .parse(&translated)
                .map_err(|error| PatternError::new(error.kind()))?;
        }
        Ok(Self(Arc::new(Inner { source: source.to_owned(), translated, max_backtracks, engine: OnceLock::new() })))
    }
}

/// The most steps that the backtracking engine can take in `expr` without backtracking. It is at least 1.
fn most_steps(expr: &Expr) -> usize {
    let inside = expr.children_iter().map(most_steps).fold(1, usize::saturating_add);
    // Ordinary repeats use up the text as they go, so however they nest they end with it. Lookarounds do not.
    let rereads = |it: &Expr| matches!(it, Expr::LookAround(..) | Expr::AtomicGroup(_) | Expr::Backref { .. });
    match expr {
        Expr::Repeat { child, lo, hi, .. } if child.has_descendant_or_self(rereads) => {
            inside.saturating_mul((*hi).min(MAX_BACKTRACKING_BYTES).max(*lo).max(1))
        }
        Expr::Repeat { lo, hi, .. } => {
            inside.saturating_mul((*lo).max(1)).saturating_add((*hi).min(MAX_BACKTRACKING_BYTES))
        }
        Expr::Backref { .. } => MAX_BACKTRACKING_BYTES,
        // JavaScript has no way to call one group from another, and such a call has no bound.
        Expr::SubroutineCall(_) | Expr::Absent(_) => usize::MAX,
        _ => inside,
    }
}

/// `text` with each accent joined to its letter. Patterns and prompts are compared in this form.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// `source` in the engines' syntax, and whether it needs the one that backtracks.
fn translate(source: &str) -> (String, bool) {
    let (mut translated, mut backtracks, mut in_class) = (String::new(), false, false);
    let mut rest = source;
    while let Some(token) = first_token(rest) {
        let local = if in_class { &IN_CLASS[..] } else { &OUTSIDE_CLASS[..] };
        let respelled = SPELLINGS.iter().chain(local).copied().find(|(from, _)| rest.starts_with(from));
        let (from, to) = respelled.unwrap_or(match token {
            "{" if !in_class && !starts_with_count(rest) => (token, r"\{"),
            _ if token.starts_with('\\') && !token.is_ascii() => (token, &token[1..]),
            _ => (token, token),
        });
        backtracks |= !in_class && needs_backtracking(rest);
        in_class = if in_class { from != "]" } else { from == "[" };
        translated.push_str(to);
        rest = &rest[from.len()..];
    }
    (translated, backtracks)
}

/// The first character, with the one after it if it is a backslash, or all of a `\p{…}`.
fn first_token(text: &str) -> Option<&str> {
    let braced = [r"\p{", r"\P{", r"\u{"].iter().any(|start| text.starts_with(start)).then(|| text.find('}')).flatten();
    let (at, last) = text.char_indices().take(if text.starts_with('\\') { 2 } else { 1 }).last()?;
    Some(&text[..braced.map_or(at + last.len_utf8(), |close| close + 1)])
}

/// Whether `text` starts with `{2}`, `{2,}` or `{2,5}`. Any other brace stands for itself.
fn starts_with_count(text: &str) -> bool {
    let inside = text[1..].split_once('}').map_or("", |(inside, _)| inside);
    inside.starts_with(|c: char| c.is_ascii_digit()) && inside.replacen(',', "", 1).bytes().all(|b| b.is_ascii_digit())
}

fn needs_backtracking(text: &str) -> bool {
    let is_numbered = matches!(text.as_bytes(), [b'\\', b'1'..=b'9', ..]);
    is_numbered || ["(?=", "(?!", "(?<=", "(?<!", r"\k<"].iter().any(|start| text.starts_with(start))
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pattern").field(&self.as_str()).finish()
    }
}
