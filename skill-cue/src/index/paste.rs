//! Finding the words that the user typed around a long paste.

use skill_core::terms::words;

use super::sections::Fences;

/// Up to this length a text is read as one piece.
const SHORT_BYTES: usize = 600;
/// The most that is taken as typed at each end of a longer one.
const TYPED_BYTES: usize = 400;
/// The most that is read of each end of a long text, which bounds the work whatever its size.
const SAMPLE_BYTES: usize = 2000;
/// How much of a line's start is compared with its neighbours'.
const SHAPE_BYTES: usize = 12;
/// The share of a typed line's words that are plain, and not numbers, paths or code.
const PLAIN_SHARE: f32 = 0.6;
/// Words by which people ask for themselves.
const PERSONAL: [&str; 7] = ["i", "me", "my", "we", "our", "us", "please"];
/// Words that point at a paste.
const POINTING: [&str; 6] = ["this", "these", "above", "below", "following", "here"];
/// Words that requests often start with.
#[rustfmt::skip]
const OPENERS: [&str; 30] = [
    "add", "analyze", "build", "can", "check", "convert", "could", "create", "debug", "draft", "explain", "find", "fix",
    "generate", "give", "help", "how", "make", "review", "rewrite", "set", "show", "summarise", "summarize", "tell",
    "translate", "turn", "what", "why", "write",
];

/// A text as what was probably typed, and a sample of the rest, which is empty if all of it was typed.
pub(super) fn split(text: &str) -> (String, String) {
    let text = text.trim();
    if text.len() <= SHORT_BYTES {
        return (text.to_owned(), String::new());
    }
    let typed = typed(text);
    let rest =
        typed.lines().filter(|line| !line.is_empty()).fold(sample(text), |rest, line| rest.replacen(line, "", 1));
    (typed, rest)
}

/// All of a short text, or both ends of a long one.
pub(crate) fn sample(text: &str) -> String {
    let is_long = text.len() > 2 * SAMPLE_BYTES;
    if is_long { [start(text, SAMPLE_BYTES), end(text, SAMPLE_BYTES)].join("\n") } else { text.to_owned() }
}

/// What stands outside code blocks if that is short, or else the end of it that is more like a request.
fn typed(text: &str) -> String {
    let mut fences = Fences::default();
    let lines: Vec<&str> = text.lines().filter(|line| !fences.is_code(line) && !line.trim().is_empty()).collect();
    if lines.iter().map(|line| line.len()).sum::<usize>() <= SHORT_BYTES {
        return lines.join("\n");
    }
    let unlisted = (0..lines.len()).filter(|&at| !is_in_a_list(&lines, at)).map(|at| lines[at]);
    let first = unlisted.clone().find(|line| is_prose(start(line, TYPED_BYTES))).map_or("", opening);
    let last = unlisted.clone().rfind(|line| is_prose(end(line, TYPED_BYTES))).map_or("", closing);
    let is_at_edge = [lines[0].starts_with(first), lines[lines.len() - 1].ends_with(last)];
    let [first_signs, last_signs] = [(first, is_at_edge[0]), (last, is_at_edge[1])].map(request_signs);
    match first_signs.cmp(&last_signs) {
        std::cmp::Ordering::Greater => first.to_owned(),
        std::cmp::Ordering::Less => last.to_owned(),
        std::cmp::Ordering::Equal => [first, last].join("\n"),
    }
}

/// Whether a line starts as a neighbour does, digits aside, or with a time: so do a log's lines, however wordy.
fn is_in_a_list(lines: &[&str], at: usize) -> bool {
    let shape =
        |at: usize| lines[at].bytes().take(SHAPE_BYTES).map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    let is_stamped = shape(at).filter(|&byte| byte == b'0').count() >= SHAPE_BYTES / 2;
    is_stamped
        || [at.wrapping_sub(1), at + 1].into_iter().any(|other| other < lines.len() && shape(other).eq(shape(at)))
}

/// A line, or if a paste runs on in the same line, its first sentence.
fn opening(line: &str) -> &str {
    let cut = start(line, TYPED_BYTES);
    if cut == line { line } else { cut.split_inclusive([':', '?', '.']).next().unwrap_or(cut) }
}

/// A line, or if a paste runs on in the same line, its last sentence.
fn closing(line: &str) -> &str {
    let cut = end(line, TYPED_BYTES);
    if cut == line { line } else { cut.rsplit(". ").find(|sentence| !sentence.is_empty()).unwrap_or(cut) }
}

/// Whether a line is mostly plain words, as lines of code, logs and tables are not.
fn is_prose(line: &str) -> bool {
    let is_plain =
        |word: &&str| word.trim_end_matches(['.', ',', '?', ':']).chars().all(|c| c.is_alphabetic() || c == '\'');
    let (all, plain) =
        (line.split(' ').count(), line.split(' ').filter(|word| !word.is_empty()).filter(is_plain).count());
    let is_unspaced_script = !line.is_ascii() && line.starts_with(|c: char| !c.is_ascii() && c.is_alphabetic());
    is_unspaced_script || (all > 1 && plain as f32 >= PLAIN_SHARE * all as f32 && !line.starts_with([' ', '\t']))
}

/// How many signs a line shows of being a request.
fn request_signs((line, is_at_edge): (&str, bool)) -> usize {
    let is_in = |list: &[&str], word: &str| list.iter().any(|known| known.eq_ignore_ascii_case(word));
    let signs = [
        is_at_edge,
        is_at_edge && line.len() <= TYPED_BYTES / 2,
        words(line).any(|word| is_in(&PERSONAL, word)),
        words(line).any(|word| is_in(&POINTING, word)),
        words(line).next().is_some_and(|word| is_in(&OPENERS, word)),
        line.trim_end().ends_with(['?', ':']),
    ];
    if line.is_empty() { 0 } else { 1 + signs.into_iter().filter(|&sign| sign).count() }
}

fn start(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

fn end(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
