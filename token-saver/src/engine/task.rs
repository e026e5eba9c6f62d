//! What the user's words say about which parts of an output matter.

use super::words::{contains_any, is_listed};

/// Only the start of a longer prompt is read, and it is never taken for a mere question.
const MAX_TASK_BYTES: usize = 1000;

const ASKING: &str = "what what's which who whom whose when where where's why how is are was were does do did has have \
    explain describe tell show find give list look locate";
const EDITING: &str = "add fix change edit update modify refactor rename remove delete implement write rewrite make \
    create replace move migrate patch convert bump upgrade set insert extract port clean improve optimize optimise \
    correct apply split merge drop switch simplify handle support allow use";
/// Words before an editing verb that make it an order, where `the pool set` or `how do I set` is none.
const ORDERING: &str = "please and then also you we to let's lets now so just";
const PROPOSING: &str = "can could would should will shall mind";
const EVERY: &str = "all every each everything everywhere entire complete compare summarize summarise summary review \
    audit все всех todos todas alle tous toutes";
const COMPUTING: &str = "list many count total sum average mean median over under above below than between except \
    without not no never newest oldest latest earliest recent recently last first before after since duplicate \
    duplicates duplicated twice missing trend";
const FAULT: &str = "wrong odd unusual suspicious strange any anything attention mistake mistakes bug bugs problem \
    problems issue issues fail fails failing failed failure crash crashes broken break breaks anomaly anomalies \
    outlier outliers safe secure correct weird why healthy unhealthy stuck ok okay fine \
    sanity suspect amiss inconsistent inconsistencies";
const HIGHEST: &str = "biggest largest longest highest most top eating hogging heaviest high big large peak";
const ANY_EXTREME: &str = "smallest shortest slowest fastest lowest least cheapest worst best slow low speed faster";
const OVERVIEW: &str = "overview outline layout laid organised organized structured";
const MEMBERS: &str = "methods functions classes exports types structure";
const DEFINING: &str = "defined definition declared declaration implemented default";
const VERBATIM: &str = "verbatim paste dump raw unabridged untruncated uncompressed unmodified";
const VERBATIM_PHRASES: [&str; 6] =
    ["full output", "exact output", "as json", "byte for byte", "as a patch", "copy it"];

#[derive(Debug, Default)]
pub(crate) struct Task<'a> {
    pub text: &'a str,
    /// It asks something, and asks for no change.
    pub question: bool,
    /// Every item counts, so none may be chosen over another.
    pub every: bool,
    /// It counts, compares or orders items, so that a word of it does not tell which rows it needs.
    pub computes: bool,
    /// It looks for something that happened more than once.
    pub doubles: bool,
    /// It looks for something amiss, which it cannot name.
    pub fault: bool,
    /// It asks for the most or the least.
    pub extreme: bool,
    pub only_highest: bool,
    /// It speaks of tests.
    pub tests: bool,
    /// It asks what there is.
    pub overview: bool,
    /// It asks where something is defined or what it is set to.
    pub definition: bool,
    /// It wants the output itself.
    pub verbatim: bool,
    pub edits: bool,
}

impl<'a> Task<'a> {
    pub(crate) fn new(whole: &'a str) -> Self {
        let text = &whole[..whole.floor_char_boundary(MAX_TASK_BYTES)];
        let lower = text.to_lowercase();
        let sentences: Vec<Vec<&str>> = sentences(&lower).map(words).filter(|words| !words.is_empty()).collect();
        let has = |list| sentences.iter().flatten().any(|word| is_listed(list, word));
        let edits = sentences.iter().any(|words| is_order(words)) || text.len() < whole.len();
        let asks = sentences.iter().any(|words| is_question(words));
        // A last sentence that asks nothing, after one that does, is most often what to do about the answer.
        let last = lower.trim_end().rsplit_once('?').map(|(_, last)| words(last)).unwrap_or_default();
        let has_unknown_order = last.len() > 1 && !is_question(&last) && !is_listed("i i'm thanks just", last[0]);
        Self {
            text,
            question: asks && !edits && !has_unknown_order,
            every: has(EVERY) || contains_any(&lower, &["所有", "全部", "すべて", "모든"]),
            computes: has(COMPUTING),
            doubles: has("twice double doubled duplicate duplicates duplicated"),
            fault: has(FAULT),
            extreme: has(HIGHEST) || has(ANY_EXTREME),
            only_highest: has(HIGHEST) && !has(ANY_EXTREME) && !has("free available idle left"),
            tests: has("test tests spec specs suite"),
            overview: has(OVERVIEW) || has(MEMBERS) && !has("how when"),
            definition: has(DEFINING),
            verbatim: has(VERBATIM) && !lower.contains("core dump") || contains_any(&lower, &VERBATIM_PHRASES),
            edits,
        }
    }
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split(['?', '!', '\n', ',', ';']).flat_map(|part| part.split(". "))
}

fn words(sentence: &str) -> Vec<&str> {
    sentence
        .split(|c: char| !c.is_alphanumeric() && !matches!(c, '\'' | '_' | '-'))
        .filter(|word| !word.is_empty())
        .collect()
}

fn is_question(words: &[&str]) -> bool {
    is_listed(ASKING, words[0])
        || words.get(1).is_some_and(|second| {
            is_listed("what which whom", second) && is_listed("in on at to for from by since with", words[0])
        })
}

/// Whether a sentence asks for a change, outright or politely.
fn is_order(words: &[&str]) -> bool {
    let asks_about = is_question(words);
    let is_ordered = |pair: &[&str]| {
        is_listed(EDITING, pair[1]) && is_listed(ORDERING, pair[0]) && !(asks_about && matches!(pair[0], "we" | "to"))
    };
    is_listed(EDITING, words[0])
        || is_listed(PROPOSING, words[0])
            && !words.iter().take(4).any(|word| is_listed("explain tell show describe", word))
        || words.windows(2).any(is_ordered)
        || words.iter().any(|word| is_listed("fix refactor rewrite", word))
}
