//! Choosing the table's vocabulary.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use skill_core::terms::{fold, words};

use crate::corpus::Source;
use crate::vocabulary::CONTINUATION;

/// With its vocabulary, a table of this many rows stays under 4 MB.
const MAX_PIECES: usize = 36_500;
/// A word in fewer skills has too few sentences to learn from.
const MIN_SKILLS: usize = 4;

/// The teacher's English pieces, then the words that skills use and that the teacher spells in fragments.
pub fn choose(teacher_vocabulary: &str, sources: &[Source]) -> Vec<String> {
    let mut pieces: Vec<String> =
        teacher_vocabulary.lines().filter(|piece| is_plain(piece)).map(String::from).collect();
    let mut skills_with: BTreeMap<String, usize> = BTreeMap::new();
    for source in sources {
        let texts = source.description.iter().chain(&source.body).chain([&source.name]);
        for word in texts.flat_map(|text| words(text)).map(fold).collect::<BTreeSet<_>>() {
            *skills_with.entry(word.into_owned()).or_default() += 1;
        }
    }
    pieces.iter().for_each(|piece| _ = skills_with.remove(piece));
    skills_with
        .retain(|word, skills| *skills >= MIN_SKILLS && word.is_ascii() && word.starts_with(char::is_alphabetic));
    let mut added: Vec<_> = skills_with.into_iter().collect();
    added.sort_by_key(|&(_, skills)| Reverse(skills));
    pieces.extend(added.into_iter().map(|(word, _)| word));
    pieces.truncate(MAX_PIECES);
    pieces
}

/// A piece without the mark that says it continues a word.
pub fn spelling(piece: &str) -> &str {
    piece.strip_prefix(CONTINUATION).unwrap_or(piece)
}

fn is_plain(piece: &str) -> bool {
    !spelling(piece).is_empty() && spelling(piece).bytes().all(|byte| byte.is_ascii_alphanumeric())
}
