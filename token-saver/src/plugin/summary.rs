//! The text that takes the place of a retired result.
//!
//! The call stays in the context, so the model still knows which file or command a result came from. What it loses is
//! what the result held. Before its marker, a summary therefore has:
//!
//! - the result's shape: a file's outline, a search's places or a listing's paths, else a command's last line and
//!   the places that it points at, or an unknown tool's first words;
//! - the other names from the code that occur in it, such as `parse_args` or `rates.py`. Later calls use these more than
//!   anything else from old results, and a model cannot guess their spelling.

use foldhash::HashSet;
use skill_core::{ActionKind, Output, ToolCall, text};

use crate::engine::{marker, outline};

/// How the note in a summary's marker starts.
const NOTE: &str = "retired";
const NAMES_LABEL: &str = "Names:";
/// A shorter word is cheap to guess.
const MIN_NAME_BYTES: usize = 6;
/// A longer word is data, such as a key or an encoded image.
const MAX_NAME_BYTES: usize = 80;
/// How much of a command's last line is quoted. That is where tools give their verdict.
const VERDICT_CHARS: usize = 100;
/// How many places in a command's output are named. The first errors are those that matter.
const MAX_PLACES: usize = 8;
/// How much of the start of an unknown tool's result is quoted.
const OPENING_CHARS: usize = 300;

/// The names that the summaries in a context hold. Each is written once, in the first summary that has it.
#[derive(Debug, Clone, Default)]
pub(super) struct Names(HashSet<Box<str>>);

impl Names {
    pub(super) fn add(&mut self, summary: &str) {
        self.0.extend(names_in(summary).map(Box::from));
    }
}

/// A summary, but for what depends on the other summaries in the context.
#[derive(Debug, Clone)]
pub(super) struct Draft {
    /// Empty, or whole lines.
    shape: String,
    /// The distinct names that `shape` does not have, in their order in the result.
    names: Vec<Box<str>>,
    footer: String,
    /// Whether the result is the text of a file.
    pub is_file: bool,
}

impl Draft {
    /// The draft for a result that the model has as `shown`, and that the tool gave as `original`.
    pub(super) fn new(call: &ToolCall, shown: &str, original: &str) -> Self {
        let action = call.action();
        let quote = |words: &str, most| marker::disarm(&text::one_line(&text::shorten(words.trim(), most)));
        let last_line = || original.lines().rfind(|line| line.contains(char::is_alphabetic)).unwrap_or_default();
        let mut shape = match (outline(&Output::new(call, original)), action.kind()) {
            (Some(outline), _) if outline.len() < shown.len() => outline.trim_end().to_owned(),
            (_, ActionKind::Run) => quote(last_line(), VERDICT_CHARS) + &places(shown),
            (_, ActionKind::Unknown) => quote(original, OPENING_CHARS),
            _ => String::new(),
        };
        if !shape.is_empty() {
            shape.push('\n');
        }
        let mut written: HashSet<&str> = names_in(&shape).collect();
        let names = names_in(shown).filter(|name| written.insert(name)).map(Box::from).collect();
        let footer = match original.lines().count() {
            1 => marker::footer(&format!("{NOTE} 1 line")),
            count => marker::footer(&format!("{NOTE} {count} lines")),
        };
        Self { shape, names, footer, is_file: action.does(ActionKind::Read) }
    }

    /// About how many bytes [`write`](Self::write) would give.
    pub(super) fn bytes(&self, named: &Names) -> usize {
        // An id is all digits, and so costs more tokens than its bytes suggest.
        const ID_BYTES: usize = 30;
        self.shape.len()
            + self.new_names(named).map(|name| name.len() + 1).sum::<usize>()
            + self.footer.len()
            + ID_BYTES
    }

    /// The summary, which offers the original `id`.
    pub(super) fn write(&self, named: &Names, id: &str) -> String {
        let names: Vec<&str> = self.new_names(named).collect();
        let names = if names.is_empty() { String::new() } else { format!("{NAMES_LABEL} {}\n", names.join(" ")) };
        marker::offer(format!("{}{names}{}", self.shape, self.footer), id)
    }

    fn new_names(&self, named: &Names) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name).filter(|name| !named.0.contains(*name))
    }
}

/// Whether `shown` ends in the marker of a summary.
pub(super) fn is_summary(shown: &str) -> bool {
    let footer = marker::footer(NOTE);
    shown.lines().next_back().is_some_and(|last| last.starts_with(footer.trim_end_matches(']')))
}

/// A line that names the first places such as `rates.py:12` in `text`, or nothing if it has none.
fn places(text: &str) -> String {
    let mut places = Vec::new();
    for colon in memchr::memchr_iter(b':', text.as_bytes()) {
        let name = text[..colon].rsplit(|c| !is_in_token(c)).next().unwrap_or_default();
        let digits = text[colon + 1..].bytes().take_while(u8::is_ascii_digit).count();
        let place = &text[colon - name.len()..colon + 1 + digits];
        if digits > 0 && place.len() <= MAX_NAME_BYTES && is_file_name(name) && !places.contains(&place) {
            places.push(place);
            if places.len() == MAX_PLACES {
                break;
            }
        }
    }
    if places.is_empty() { String::new() } else { format!("\nPlaces: {}", places.join(" ")) }
}

fn is_in_token(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
}

/// The words of `text` that look like names from code, and not like words of a sentence.
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let tokens = text.split(|c| !is_in_token(c));
    tokens.filter(|token| token.len() >= MIN_NAME_BYTES).flat_map(|token| {
        let token = token.trim_matches(['.', '-']);
        let is_file = is_file_name(token);
        token.split(move |c| !is_file && matches!(c, '.' | '-')).filter(move |word| {
            (MIN_NAME_BYTES..=MAX_NAME_BYTES).contains(&word.len()) && (is_file || is_compound(word) || is_hash(word))
        })
    })
}

/// Whether `token` ends in a short extension, as `rates.py` does. So does `row.id`, which does no harm.
fn is_file_name(token: &str) -> bool {
    token
        .rsplit_once('.')
        .is_some_and(|(_, end)| (1..=4).contains(&end.len()) && end.bytes().all(|b| b.is_ascii_lowercase()))
}

/// Whether `word` is made of several, as `parseArgs`, `HTTPServer` and `parse_args` are.
fn is_compound(word: &str) -> bool {
    let bytes = word.as_bytes();
    let has_inner_capital =
        bytes.iter().skip(1).any(u8::is_ascii_uppercase) && bytes.iter().any(u8::is_ascii_lowercase);
    (has_inner_capital || word.contains('_')) && bytes.iter().any(u8::is_ascii_alphabetic)
}

/// Whether `word` could be the hash of a commit.
fn is_hash(word: &str) -> bool {
    let bytes = word.as_bytes();
    const SHORT_HASH: usize = 7;
    bytes.len() >= SHORT_HASH
        && bytes.iter().all(u8::is_ascii_hexdigit)
        && bytes.iter().any(u8::is_ascii_digit)
        && bytes.iter().any(u8::is_ascii_alphabetic)
}
