//! Telling apart what a skill says it is for, what it says it is not for, and the rest.

/// From one of these to the end of its sentence, a description names work that belongs elsewhere.
const REFUSALS: [&str; 17] = [
    "do not use",
    "don't use",
    "don\u{2019}t use",
    "do not trigger",
    "do not invoke",
    "do not activate",
    "never use",
    "not for ",
    "not when ",
    "not intended",
    "should not be used",
    "does not cover",
    "does not handle",
    "skip for ",
    "skip when ",
    "out of scope",
    ", not ",
];
/// A heading with one of these opens a section about other skills' work.
const ELSEWHERE_HEADINGS: [&str; 8] =
    ["not to use", "not use", "don't use", "not for", "out of scope", "related skill", "see also", "non-goal"];
/// A heading with one of these opens a section about when the skill applies.
const PURPOSE_HEADINGS: [&str; 10] = [
    "when to",
    "use when",
    "skill when",
    "trigger",
    "use case",
    "example question",
    "example prompt",
    "example request",
    "purpose",
    "overview",
];

/// A description in two parts: what the skill is for, and its "do not use for" and "for that, use another instead"
/// clauses.
pub(super) fn split_refusals(description: &str) -> (String, Vec<&str>) {
    let lower = description.to_ascii_lowercase();
    let (mut kept, mut refusals) = (String::with_capacity(description.len()), Vec::new());
    let mut start = 0;
    for sentence in lower.split_inclusive(". ").flat_map(|sentence| sentence.split_inclusive("; ")) {
        let (purpose, refusal) = description[start..start + sentence.len()].split_at(refusal_start(sentence));
        kept.extend([purpose, " "]);
        refusals.extend(Some(refusal).filter(|refusal| !refusal.is_empty()));
        start += sentence.len();
    }
    (if kept.trim().is_empty() { description.to_owned() } else { kept }, refusals)
}

/// Where a lower-case sentence turns to what the skill is not for, or its length if it never does.
fn refusal_start(sentence: &str) -> usize {
    if sentence.contains("use ") && sentence.trim_end_matches(['.', ';', ' ']).ends_with(" instead") {
        return 0;
    }
    let starts_a_word = |at: usize| sentence[at..].starts_with(',') || !sentence[..at].ends_with(char::is_alphabetic);
    let refusals = REFUSALS.iter().filter(|refusal| sentence.contains(*refusal));
    refusals
        .filter_map(|refusal| sentence.find(refusal))
        .filter(|&at| starts_a_word(at))
        .min()
        .unwrap_or(sentence.len())
}

/// What a line of a body is part of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    /// The opening paragraphs, or a section such as "When to use".
    Purpose,
    Prose,
    Code,
    /// A section such as "When not to use" or "Related skills".
    Elsewhere,
}

/// Each line of a Markdown body with its section.
pub(super) fn lines(body: &str) -> impl Iterator<Item = (Section, &str)> {
    let (mut section, mut fences, mut headings) = (Section::Purpose, Fences::default(), 0);
    let ends = memchr::memchr_iter(b'\n', body.as_bytes()).chain([body.len()]);
    let lines = ends.scan(0, |start, end| Some(&body[std::mem::replace(start, end + 1)..end]));
    lines.map(str::trim_ascii_start).filter(|line| !line.is_empty()).map(move |line| {
        if fences.is_code(line) {
            (Section::Code, line)
        } else if line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') {
            headings += 1;
            section = section_under(line, headings == 1);
            (if section == Section::Elsewhere { section } else { Section::Prose }, line)
        } else {
            (section, line)
        }
    })
}

/// Follows fenced blocks of code from line to line.
///
/// The index reads every body of every skill and needs only its fences, so it does without the whole parse of
/// `skill_core::markdown`.
#[derive(Default)]
pub(super) struct Fences {
    /// The mark that opened the current block, and how many of it.
    open: Option<(u8, usize)>,
}

impl Fences {
    /// Whether the next line is a fence, or is between two.
    pub(super) fn is_code(&mut self, line: &str) -> bool {
        let line = line.trim_ascii().as_bytes();
        let Some(&mark @ (b'`' | b'~')) = line.first() else { return self.open.is_some() };
        let length = line.iter().take_while(|&&byte| byte == mark).count();
        match self.open {
            Some((open, least)) if mark == open && length >= least && length == line.len() => self.open = None,
            None if length >= 3 && !line[length..].contains(&b'`') => self.open = Some((mark, length)),
            open => return open.is_some(),
        }
        true
    }
}

fn section_under(heading: &str, is_title: bool) -> Section {
    let heading = heading.to_ascii_lowercase();
    if ELSEWHERE_HEADINGS.iter().any(|words| heading.contains(words)) {
        Section::Elsewhere
    } else if is_title || PURPOSE_HEADINGS.iter().any(|words| heading.contains(words)) {
        Section::Purpose
    } else {
        Section::Prose
    }
}
