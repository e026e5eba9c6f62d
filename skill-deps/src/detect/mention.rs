//! Finding where a text names a skill, and how it writes the name.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use skill_core::SkillId;

use super::Target;
use super::names::Names;

/// No skill's name is longer.
const MAX_WORD_BYTES: usize = 160;
/// What may stand around a name without being part of the sentence.
const MARKUP: [char; 14] = ['`', '*', '_', '"', '\'', '[', ']', '“', '”', '「', '」', '『', '』', ' '];
/// The word for a skill, as it follows a name.
const SKILL_NOUNS: [&str; 8] = ["skill", "Skill", "sub-skill", "技能", "子技能", "スキル", "스킬", "SKILL"];

/// The way that a name is written. The later a form comes here, the more surely it stands for a skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// An ordinary word that happens to be a skill's name.
    Word,
    /// Part of a path or of a file's name.
    Path,
    /// One word, as code or in bold.
    MarkedWord,
    /// Several words joined by hyphens.
    Compound,
    /// Several words joined by hyphens, as code or in bold.
    MarkedCompound,
    /// `/name` or `pack:name`.
    Command,
    /// `name/SKILL.md`, or "the name skill".
    Named,
    /// `/skill:name` or `skill("name")`, which is an instruction with no verb before it.
    Call,
}

#[derive(Debug)]
pub(super) struct Mention {
    pub(super) target: Target,
    /// The name with the prefix, the path, the link or the call that it is written with.
    pub(super) range: Range<usize>,
    pub(super) form: Form,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

fn is_path_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '/' | '.' | ':' | '@' | '~' | '$' | '{' | '}' | '#')
}

/// `text` with slashes in place of the backslashes of Windows paths. Every byte keeps its place.
pub(super) fn with_forward_slashes(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        // Any other backslash is one of Markdown's escapes, as in `\*` and `1\.`.
        let is_in_path = plain.ends_with(is_path_char) && (piece.starts_with(char::is_alphanumeric) || piece == "..");
        plain.extend([if is_in_path { "/" } else { "\\" }, piece]);
    }
    plain
}

/// The mentions of other skills than `from` in `text`, in order.
pub(super) fn find(text: &str, names: &Names, from: SkillId) -> Vec<Mention> {
    // A text repeats its names, and to resolve one may take a look at the disk.
    let mut targets: HashMap<(Option<&str>, &str), Target> = HashMap::default();
    let mut mentions: Vec<Mention> = Vec::new();
    for (word, is_known) in candidates(text, names) {
        let Some(Written { pack, word, range, form }) = written_at(text, word, is_known, names) else { continue };
        let target = targets.entry((pack, word)).or_insert_with(|| names.resolve(pack, word, from)).clone();
        if target == Target::Installed(from) {
            continue;
        }
        let mention = Mention { target, range, form };
        // A link's label and its target are one mention.
        let is_label = |last: &mut Mention| last.range.start >= mention.range.start && last.form < Form::Call;
        while mention.form >= Form::Named && mentions.pop_if(is_label).is_some() {}
        if mentions.last().is_none_or(|last| last.range.end <= mention.range.start) {
            mentions.push(mention);
        }
    }
    // A word that is surely a skill once is that skill wherever it is set off.
    let sure: HashSet<_> = mentions.iter().filter(|it| it.form >= Form::Command).map(|it| it.target.clone()).collect();
    for mention in mentions.iter_mut().filter(|it| it.form == Form::MarkedWord && sure.contains(&it.target)) {
        mention.form = Form::MarkedCompound;
    }
    mentions
}

/// The words that are an installed skill's name, or are [set off](is_set_off) as a missing one's would be. Each comes
/// with whether it is the former.
fn candidates(text: &str, names: &Names) -> Vec<(Range<usize>, bool)> {
    let bytes = text.as_bytes();
    let is_whole = |name: &Range<usize>| {
        let is_joined = |at: usize| {
            bytes.get(at.wrapping_sub(1)..at + 1).is_some_and(|pair| pair.iter().copied().all(is_word_byte))
        };
        !is_joined(name.start) && !is_joined(name.end)
    };
    let mut found: Vec<_> = names.find_unusual(text).filter(is_whole).map(|name| (name, true)).collect();
    let lowercase = text.to_ascii_lowercase();
    let mut end = 0;
    while let Some(gap) = bytes[end..].iter().position(u8::is_ascii_alphanumeric) {
        let start = end + gap;
        end = bytes[start..].iter().position(|&byte| !is_word_byte(byte)).map_or(bytes.len(), |length| start + length);
        let word = lowercase[start..end].trim_end_matches(['-', '_']);
        let is_known = names.has(word);
        if is_known || is_set_off(&text[..start]) && word.len() <= MAX_WORD_BYTES {
            found.push((start..start + word.len(), is_known));
        }
    }
    found.sort_by_key(|(word, _)| word.start);
    found
}

/// Whether the word after `before` is marked as a name, and not just a word of the sentence.
fn is_set_off(before: &str) -> bool {
    before.ends_with([':', '/', '`', '*', '"', '\''])
}

/// A name as the text has it, before it is looked up.
struct Written<'a> {
    pack: Option<&'a str>,
    word: &'a str,
    range: Range<usize>,
    form: Form,
}

/// How the word `at` is written, unless that shows it to be no skill's name.
fn written_at<'a>(text: &'a str, at: Range<usize>, is_known: bool, names: &Names) -> Option<Written<'a>> {
    let near = |from: usize, to: usize| &text[text.ceil_char_boundary(from)..text.floor_char_boundary(to)];
    let word = &text[at.clone()];
    let (before, after) =
        (near(at.start.saturating_sub(MAX_WORD_BYTES), at.start), near(at.end, at.end + MAX_WORD_BYTES));
    let form = form(before, word, after);
    let is_name = if is_known {
        let is_plain_english =
            form == Form::Word && !["use ", "Use ", "- ", "* "].iter().any(|it| before.ends_with(it));
        let is_only_a_folder = form < Form::MarkedCompound && !names.is_declared(word);
        // A capital marks a product or the start of a sentence, unless the skill's name has it too.
        let is_capitalised = form <= Form::MarkedCompound && !names.is_spelled_as_declared(word);
        !(is_plain_english || is_only_a_folder || is_capitalised)
    } else {
        names_a_missing_skill(before, word, after, form)
    };
    is_name.then(|| {
        let (opening, closing) = wrapping(before, after, form);
        Written { pack: pack_before(before), word, range: at.start - opening..at.end + closing, form }
    })
}

/// The pack that qualifies the name after `before`, as in `pack:name`, `/pack:name` and `/skill:pack:name`.
fn pack_before(before: &str) -> Option<&str> {
    let prefix = before[before.trim_end_matches(is_path_char).len()..].trim_start_matches(['/', '$', '@']);
    let pack = prefix.strip_prefix("skill:").unwrap_or(prefix).strip_suffix(':')?;
    pack.starts_with(char::is_alphanumeric).then_some(pack)
}

/// How many bytes before and after a name belong to its path, its link or its call.
fn wrapping(before: &str, after: &str, form: Form) -> (usize, usize) {
    let lead = before.trim_end_matches(is_path_char);
    let suffix = after[..after.len() - after.trim_start_matches(is_path_char).len()].trim_end_matches(['.', ':', '_']);
    let rest = &after[suffix.len()..];
    let link_start = lead
        .strip_suffix("](")
        .filter(|_| form == Form::Named && rest.starts_with(')'))
        .and_then(|label| label.rfind('['));
    match link_start.or_else(|| call_start(lead)) {
        Some(start) => (before.len() - start, after.len() - rest.trim_start_matches(['"', '\'', ')']).len()),
        None => (before.len() - lead.len(), suffix.len()),
    }
}

/// Whether a word that is no installed skill's name is still surely a skill's. "The well-known skill" is not.
fn names_a_missing_skill(before: &str, word: &str, after: &str, form: Form) -> bool {
    let is_placeholder = ["name", "skill-name", "skill", "skills"].contains(&word) || word.contains(char::is_uppercase);
    let is_marked = before.ends_with([':', '/']) || before.ends_with(['`', '*']) && after.starts_with(['`', '*', '/']);
    let is_pack = after.starts_with(':') && after[1..].starts_with(|c: char| c.is_ascii_alphanumeric());
    let is_packed = form == Form::Command
        && before.ends_with(':')
        && word.contains('-')
        && (before.to_lowercase().contains("skill") || before.contains("REQUIRED"));
    !is_placeholder && !is_pack && (form == Form::Call || form == Form::Named && is_marked || is_packed)
}

/// The way that `word` is written, between the texts `before` and `after`.
fn form(before: &str, word: &str, after: &str) -> Form {
    let continues =
        |mark| after.strip_prefix(mark).is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric()));
    let lead = before.trim_end_matches(is_path_char);
    let prefix = &before[lead.len()..];
    if prefix == "skill:" && lead.ends_with("[[") {
        // An inline reference acts only in a prompt.
        Form::Path
    } else if after.starts_with("/SKILL.md") {
        Form::Named
    } else if after.starts_with('/') && !prefix.is_empty() || continues('.') || continues(':') || continues('/') {
        Form::Path
    } else if prefix.starts_with("/skill:") || call_start(lead).is_some() {
        Form::Call
    } else if is_called_a_skill(lead, word, after) {
        Form::Named
    } else if matches!(prefix, "/" | "$") && !lead.ends_with(['<', ')', ']'])
        || prefix.len() > 1 && prefix.ends_with([':', '@'])
    {
        Form::Command
    } else if prefix.contains(['/', '.', '-']) {
        Form::Path
    } else if ["invoke", "Invoke"].iter().any(|verb| lead.trim_end_matches(MARKUP).ends_with(verb)) {
        Form::Command
    } else {
        let is_marked = lead.ends_with(['`', '*', '[']) && after.starts_with(['`', '*', ']']);
        match (word.contains(['-', '_']), is_marked) {
            (true, true) => Form::MarkedCompound,
            (true, false) => Form::Compound,
            (false, true) => Form::MarkedWord,
            (false, false) => Form::Word,
        }
    }
}

/// Where the `skill("`, `Skill(skill="` or the like that ends `lead` starts.
fn call_start(lead: &str) -> Option<usize> {
    let lead = lead.strip_suffix(['"', '\''])?.trim_end_matches([' ', '=', ':']);
    let lead = lead.strip_suffix("skill").or_else(|| lead.strip_suffix("name")).unwrap_or(lead);
    let callee = lead.trim_end_matches([' ', '{']).strip_suffix('(')?.trim_end();
    callee.strip_suffix("skill").or_else(|| callee.strip_suffix("Skill")).map(str::len)
}

/// Whether the text calls `word` a skill, as in "the x skill", "skill `x`" or "the x and y skills".
fn is_called_a_skill(lead: &str, word: &str, after: &str) -> bool {
    let is_marked = lead.ends_with(['`', '*', '"', '[']);
    let rest = after.trim_start_matches(MARKUP);
    let noun_follows = SKILL_NOUNS.iter().filter_map(|noun| rest.strip_prefix(noun)).any(|rest| {
        let rest = if is_marked || word.contains('-') || lead.ends_with(" and ") {
            rest.strip_prefix('s').unwrap_or(rest)
        } else {
            rest
        };
        !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '-')
    });
    let lead = lead.trim_end_matches(MARKUP).trim_end_matches([':', '：']);
    let opens_a_list = (is_marked || word.contains('-') || lead.ends_with(" the")) && ends_a_list_of_skills(rest);
    noun_follows || opens_a_list || is_marked && SKILL_NOUNS.iter().any(|noun| lead.ends_with(noun))
}

/// Whether `rest` goes on as ", b and c skills" or "and c skills" does.
fn ends_a_list_of_skills(rest: &str) -> bool {
    if !rest.starts_with(',') && !rest.starts_with("and ") {
        return false;
    }
    let Some((between, last)) = rest.split_once("and ") else { return false };
    let after_last = last.split_once(' ').map_or("", |(_, after)| after);
    between.split(',').all(|item| !item.trim().contains(' ')) && after_last.starts_with("skills")
}
