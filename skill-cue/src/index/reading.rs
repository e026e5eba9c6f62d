//! Reading typed words as the person means them: which ones ask for something, which are only mentioned, and which
//! are refused.

use skill_core::terms::words;

use super::sections::Fences;

/// What people call the agent that they are talking to.
const AGENT_NAMES: [&str; 7] = ["aider", "chatgpt", "claude", "codex", "gemini", "opencode", "pi"];
/// A clause starts at each of these, as well as after punctuation.
const CONJUNCTIONS: [&str; 10] = ["-", "and", "because", "but", "if", "since", "then", "unless", "when", "while"];
/// These can stand before the verb of an order, as in "ok, can you please use…".
#[rustfmt::skip]
const LEAD_INS: [&str; 17] = [
    "also", "and", "but", "can", "could", "just", "let", "lets", "now", "ok", "okay", "please", "pls", "s", "so", "then",
    "you",
];
/// An order that starts with one of these phrases is a refusal. "Don't" is read as the two words "don" and "t".
const REFUSING_ORDERS: [&[&str]; 7] =
    [&["don", "t"], &["dont"], &["do", "not"], &["never"], &["skip", "the"], &["stop", "using"], &["avoid", "using"]];
/// After "don't" or "no", these refuse nothing: "don't forget the changelog" asks for it.
const NOT_REFUSED: [&str; 10] =
    ["forget", "hesitate", "idea", "clue", "know", "mind", "see", "sure", "think", "understand"];
/// These phrases refuse the rest of their clause wherever they stand.
#[rustfmt::skip]
const REFUSING_PHRASES: [&[&str]; 9] = [
    &["no", "need"], &["instead", "of"], &["rather", "than"], &["t", "want"], &["t", "need"], &["not", "want"],
    &["not", "need"], &["dont", "want"], &["dont", "need"],
];
/// "No" or "not" refuses a clause of at most this many words ("no helm chart"). A longer one is usually a correction.
const SHORT_CLAUSE: usize = 4;

/// How much a word says about what the person wants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It is part of the request.
    Asked,
    /// It is only mentioned: a file's name, a site, code, quoted text, a number or the agent's name.
    Mentioned,
    /// It follows "without", which may refuse it ("without a changelog") or describe the job ("without downtime").
    Unwanted,
    /// The person says not to do this.
    Refused,
}

/// One typed word.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub role: Role,
    /// The words of one clause have the same number, and later clauses have higher ones.
    pub clause: usize,
}

impl Word<'_> {
    pub(crate) fn is(&self, other: &str) -> bool {
        self.text.eq_ignore_ascii_case(other)
    }

    pub(crate) fn is_any(&self, others: &[&str]) -> bool {
        others.iter().any(|other| self.is(other))
    }
}

/// The words of `text`, in order. The folders of a path, and all of a URL but its site, are left out.
pub(crate) fn read(text: &str) -> Vec<Word<'_>> {
    let mut all = Vec::new();
    let (mut clause, mut fences) = (0, Fences::default());
    for line in text.lines() {
        let is_code = fences.is_code(line);
        let mut quote = Quote::default();
        for chunk in line.split_whitespace() {
            let is_quoted = quote.covers(chunk, line) || is_code;
            if !is_quoted && CONJUNCTIONS.iter().any(|word| word.eq_ignore_ascii_case(chunk)) {
                clause += 1;
            }
            let mention = mention(chunk);
            let role = if is_quoted || mention.is_some() { Role::Mentioned } else { Role::Asked };
            all.extend(words(mention.unwrap_or(chunk)).map(|text| Word { text, role, clause }));
            clause += usize::from(chunk.ends_with(['.', ',', ';', ':', '?', '!']));
        }
        clause += 1;
    }
    all.chunk_by_mut(|a, b| a.clause == b.clause).for_each(mark_refusal);
    all
}

/// Where the verb of a clause would be if the clause is an order.
pub(crate) fn verb_position(clause: &[Word<'_>]) -> usize {
    clause.iter().take_while(|word| word.is_any(&LEAD_INS)).count()
}

/// Follows quotation marks along a line.
#[derive(Default)]
struct Quote {
    closing_mark: Option<char>,
}

impl Quote {
    /// Whether `chunk`, the next run of non-spaces in `line`, is quoted. A mark that is never closed opens nothing.
    fn covers(&mut self, chunk: &str, line: &str) -> bool {
        let mut inside = chunk.trim_start_matches('(');
        if self.closing_mark.is_none() {
            let mut chars = inside.chars();
            let closing = match chars.next() {
                Some(mark @ ('"' | '\'' | '`')) => mark,
                Some('“') => '”',
                Some('‘') => '’',
                _ => return false,
            };
            inside = chars.as_str();
            let rest_of_line = &line[inside.as_ptr().addr() - line.as_ptr().addr()..];
            self.closing_mark = rest_of_line.contains(closing).then_some(closing);
        }
        let is_quoted = self.closing_mark.is_some();
        // A mark before a letter is an apostrophe.
        let closes = |mark: &mut char| inside.split(*mark).skip(1).any(|after| !after.starts_with(char::is_alphabetic));
        self.closing_mark.take_if(closes);
        is_quoted
    }
}

/// If `chunk` is a URL, a path, a name from code, a number or the agent's name: the part of it that can say anything.
fn mention(chunk: &str) -> Option<&str> {
    if let Some((_, address)) = chunk.split_once("://") {
        let host = address.split('/').next().unwrap_or(address).trim_start_matches("www.");
        return Some(host.rsplit_once('.').map_or(host, |(site, _)| site));
    }
    let bare = chunk.trim_matches(['.', ',', ':', ';', '(', ')', '\'', '"', '`', '?', '!']);
    // A slash alone makes no path, as in "CI/CD" and "A/B".
    let is_path = bare.starts_with(['@', '/', '~']) || bare.ends_with('/') || bare.contains('\\') || is_file_name(bare);
    if is_path {
        return bare.rsplit(['/', '\\']).find(|part| !part.is_empty());
    }
    let is_agent = AGENT_NAMES.iter().any(|name| name.eq_ignore_ascii_case(bare));
    // "Claude, do this" only addresses the agent, whereas "the Claude API" may be the subject.
    if is_agent && chunk.ends_with([',', ':', '!']) {
        return Some("");
    }
    (is_agent || bare.contains('_') || !bare.contains(char::is_alphabetic)).then_some(bare)
}

fn is_file_name(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(stem, extension)| {
        // "Next.js" and "Three.js" are libraries.
        let is_library = extension == "js" && stem.starts_with(char::is_uppercase);
        let is_extension = extension.len() <= 5 && extension.starts_with(|c: char| c.is_ascii_lowercase());
        is_extension && stem.len() > 1 && !is_library
    })
}

/// Marks the part of a clause that the person refuses, if there is one.
fn mark_refusal(clause: &mut [Word<'_>]) {
    let has_at = |at: usize, phrase: &[&str]| {
        let words = clause.get(at..at + phrase.len());
        words
            .is_some_and(|words| words.iter().zip(phrase).all(|(word, part)| word.role == Role::Asked && word.is(part)))
    };
    let refuses_at = |at: usize, phrase: &[&str]| {
        has_at(at, phrase) && !clause.get(at + phrase.len()).is_some_and(|next| next.is_any(&NOT_REFUSED))
    };
    let verb = verb_position(clause);
    let is_short = clause.len() - verb <= SHORT_CLAUSE;
    let is_refusing_order = REFUSING_ORDERS.iter().any(|phrase| refuses_at(verb, phrase))
        || is_short && (refuses_at(verb, &["no"]) || refuses_at(verb, &["not"]));
    let is_called_needless = matches!(&*clause, [.., not, last]
        if last.is("unnecessary") || not.is_any(&["not", "t"]) && last.is_any(&["needed", "necessary", "required"]));
    let find = |phrases: &[&[&str]]| (0..clause.len()).find(|&at| phrases.iter().any(|phrase| has_at(at, phrase)));

    let (start, role) = if is_refusing_order || is_called_needless {
        (0, Role::Refused)
    } else if let Some(start) = find(&REFUSING_PHRASES) {
        (start, Role::Refused)
    } else if let Some(start) = find(&[&["without"]]) {
        (start, Role::Unwanted)
    } else {
        return;
    };
    clause[start..].iter_mut().for_each(|word| word.role = role);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_role(text: &str, role: Role) -> String {
        read(text).iter().filter(|word| word.role == role).map(|word| word.text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn paths_sites_quotes_and_the_agent_are_only_mentioned() {
        for (text, asked, mentioned) in [
            ("open @src/billing/tax.rb please", "open please", "tax rb"),
            (r"see C:\work\Report.xlsx.", "see", "Report xlsx"),
            ("summarise https://www.youtube.com/watch?v=1", "summarise", "youtube"),
            ("Claude, say \"Deploy now\" there", "say there", "Deploy now"),
            ("ask Claude first", "ask first", "Claude"),
            ("call it 'don't panic' and go", "call it and go", "don t panic"),
            ("a 5\" screen with 'odd marks", "a screen with odd marks", "5"),
            ("set up CI/CD for Next.js", "set up CI CD for Next js", ""),
            ("see\n```\nrun tests\n```\nthanks", "see thanks", "run tests"),
        ] {
            assert_eq!([with_role(text, Role::Asked), with_role(text, Role::Mentioned)], [asked, mentioned]);
        }
    }

    #[test]
    fn a_refusal_covers_its_clause_and_no_more() {
        for (text, refused) in [
            ("please don’t write a changelog, just tag it", "please don t write a changelog"),
            ("there's no need for tests but add docs", "no need for tests"),
            ("use uv instead of pip", "instead of pip"),
            ("manifests only, no helm chart", "no helm chart"),
            ("a changelog isn't needed", "a changelog isn t needed"),
            ("don't forget the changelog", ""),
            ("I don't know how to write a chart", ""),
            ("the tests don't pass", ""),
            ("print \"do not deploy\" there", ""),
        ] {
            assert_eq!(with_role(text, Role::Refused), refused, "{text}");
        }
    }
}
