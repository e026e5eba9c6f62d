//! The tool results that the model still has, in the order in which it got them.

use std::collections::VecDeque;
use std::sync::OnceLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use skill_core::{ActionKind, Message, ToolCall};

use super::store::Store;
use super::summary::{self, Draft, Names};
use crate::engine::{SeenLines, marker};

/// A result with fewer bytes than this is no larger than its summary would be.
const MIN_RETIRED_BYTES: usize = 250;
/// The same for an unknown tool. Its short results may be the user's answers or a plan, which no summary stands for.
const MIN_RETIRED_UNKNOWN_BYTES: usize = 1500;
/// The files in which projects keep their rules for agents. Like a skill, they apply to later tasks too.
const INSTRUCTIONS: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
/// No context is this large, so a host that gets here has not told us what left it. The oldest records are forgotten.
const MAX_BYTES: usize = crate::MAX_RESULT_BYTES;

/// One result in the context.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Record {
    /// Its call. The arguments are dropped once no summary can need them, since those of a write are a whole file.
    pub call: ToolCall,
    /// The size that the call has in the context.
    pub call_bytes: usize,
    /// The text that the model has.
    pub shown: String,
    /// The id of the original, if `shown` is a shorter form of it.
    pub original: Option<String>,
    /// How much shorter than the tool's text `shown` is.
    pub saved_bytes: usize,
    pub stage: Stage,
    #[serde(skip)]
    pub draft: OnceLock<Draft>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    /// It stays for as long as the host keeps it.
    Kept,
    Retirable,
    Retired,
}

impl Record {
    /// The record of a result that the model gets as `shown`. `must_stay` is true of skills and of results with images.
    pub(super) fn new(call: &ToolCall, shown: &str, must_stay: bool) -> Self {
        let suits_its_kind = || {
            let action = call.action();
            let is_instructions =
                |path: &str| path.rsplit(['/', '\\']).next().is_some_and(|name| INSTRUCTIONS.contains(&name));
            match action.kind() {
                ActionKind::Exact => false,
                ActionKind::Unknown => shown.len() >= MIN_RETIRED_UNKNOWN_BYTES,
                _ => !action.paths_of(ActionKind::Read).any(is_instructions),
            }
        };
        let is_retirable = !must_stay && call.id.is_some() && shown.len() >= MIN_RETIRED_BYTES && suits_its_kind();
        let mut record = Self {
            call: call.clone(),
            call_bytes: call.name.len() + text_bytes(&call.input),
            shown: shown.to_owned(),
            original: None,
            saved_bytes: 0,
            stage: if is_retirable { Stage::Retirable } else { Stage::Kept },
            draft: OnceLock::new(),
        };
        // The feedback needs the call of a result that was cut.
        if !is_retirable && marker::offered_id(shown).is_none() {
            record.call.input.take();
        }
        record
    }

    /// The record of a result that we know only from the host's transcript, where it may be in a form that we gave it.
    fn recognise(call: &ToolCall, shown: &str, must_stay: bool, store: &Store) -> Self {
        let mut record = Self::new(call, shown, must_stay);
        if let Some(id) = marker::offered_id(shown) {
            record.original = Some(id.to_owned());
            record.saved_bytes = store.get(id).map_or(0, |original| original.len().saturating_sub(shown.len()));
            if summary::is_summary(shown) {
                record.stage = Stage::Retired;
            }
        }
        record
    }

    /// Its size in the context, with its call's.
    pub(super) fn bytes(&self) -> usize {
        self.call_bytes.saturating_add(self.shown.len())
    }
}

/// About how many bytes `value` takes as text.
fn text_bytes(value: &serde_json::Value) -> usize {
    use serde_json::Value;
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        Value::Object(fields) => fields.iter().map(|(key, value)| key.len() + text_bytes(value)).sum(),
        _ => 4,
    }
}

/// The records, and two indexes of their texts that are built when first needed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct History {
    records: VecDeque<Record>,
    /// The lines of those results that are not retired, and how many of the records it has read.
    #[serde(skip)]
    seen: (SeenLines, usize),
    /// The names that the summaries hold.
    #[serde(skip)]
    named: OnceLock<Names>,
}

/// What [`History::follow`] found.
pub(super) struct Change {
    /// How many results have left the context.
    pub gone: usize,
    /// The ids of originals whose results the host has since rewritten, perhaps to hide something.
    pub withdrawn: Vec<String>,
}

impl History {
    pub(super) fn records(&self) -> &VecDeque<Record> {
        &self.records
    }

    /// The size of all results and their calls.
    pub(super) fn bytes(&self) -> usize {
        self.records.iter().map(Record::bytes).fold(0, usize::saturating_add)
    }

    /// The ids that the model can see, and so may ask for.
    pub(super) fn offered_ids(&self) -> impl Iterator<Item = &str> {
        self.records.iter().filter_map(|record| record.original.as_deref())
    }

    pub(super) fn push(&mut self, mut record: Record) {
        // Some providers use a call's id again. A replacement under that id could land on the wrong result.
        for other in &mut self.records {
            if other.call.id == record.call.id {
                keep(other);
                keep(&mut record);
            }
        }
        self.records.push_back(record);
        let mut bytes = self.bytes();
        while bytes > MAX_BYTES
            && let Some(oldest) = self.records.pop_front()
        {
            bytes = bytes.saturating_sub(oldest.bytes());
            self.forget_indexes();
        }
    }

    /// The lines that the model has in earlier results.
    pub(super) fn seen_lines(&mut self) -> &SeenLines {
        let (lines, read) = &mut self.seen;
        for record in self.records.range(*read..).filter(|record| record.stage != Stage::Retired) {
            lines.add(&record.shown);
        }
        *read = self.records.len();
        lines
    }

    /// The names that the model has in earlier summaries.
    pub(super) fn named(&self) -> &Names {
        self.named.get_or_init(|| {
            let mut named = Names::default();
            let summaries = self.records.iter().filter(|record| record.stage == Stage::Retired);
            summaries.for_each(|record| named.add(&record.shown));
            named
        })
    }

    /// Puts `summary`, which offers the original `id`, in the place of the result at `index`.
    pub(super) fn retire(&mut self, index: usize, summary: &str, id: String) {
        let record = &mut self.records[index];
        record.saved_bytes = record.saved_bytes.saturating_add(record.shown.len() - summary.len());
        (record.shown, record.original, record.stage) = (summary.to_owned(), Some(id), Stage::Retired);
        record.call.input.take();
        record.draft.take();
        self.seen = Default::default();
        if let Some(named) = self.named.get_mut() {
            named.add(summary);
        }
    }

    /// Makes the records those of `messages`, which are all that the model now has.
    ///
    /// A message is matched with a record by its call's id or, if the host gave none, by its text.
    pub(super) fn follow<'a>(
        &mut self,
        messages: impl Iterator<Item = Message<'a>>,
        must_stay: impl Fn(Message<'_>) -> bool,
        store: &Store,
    ) -> Change {
        let old = std::mem::take(self).records;
        let mut by_text: HashMap<&str, VecDeque<&Record>> = HashMap::default();
        old.iter().for_each(|record| by_text.entry(&record.shown).or_default().push_back(record));
        let by_id: HashMap<&str, &Record> = old.iter().filter_map(|it| Some((it.call.id.as_deref()?, it))).collect();

        let (mut rewritten, mut intact) = (Vec::new(), foldhash::HashSet::default());
        for message in messages {
            let id = message.call.and_then(|call| call.id.as_deref());
            let same = by_text.get_mut(message.text).and_then(|records| {
                records.remove(records.iter().position(|record| id.is_none() || record.call.id.as_deref() == id)?)
            });
            if let Some(record) = same {
                intact.extend(record.original.as_deref());
                self.records.push_back(record.clone());
            } else if let Some(call) = message.call {
                let earlier = id.and_then(|id| by_id.get(id)).filter(|record| !message.text.contains(&record.shown));
                rewritten.extend(earlier.and_then(|record| record.original.as_deref()));
                self.records.push_back(Record::recognise(call, message.text, must_stay(message), store));
            }
        }
        self.keep_those_that_share_an_id();
        let withdrawn = rewritten.into_iter().filter(|id| !intact.contains(id)).map(str::to_owned).collect();
        Change { gone: old.len().saturating_sub(self.records.len()), withdrawn }
    }

    fn keep_those_that_share_an_id(&mut self) {
        let mut uses: HashMap<Option<String>, usize> = HashMap::default();
        self.records.iter().for_each(|record| *uses.entry(record.call.id.clone()).or_default() += 1);
        self.records.iter_mut().filter(|record| uses[&record.call.id] > 1).for_each(keep);
    }

    fn forget_indexes(&mut self) {
        (self.seen, self.named) = Default::default();
    }
}

fn keep(record: &mut Record) {
    if record.stage == Stage::Retirable {
        record.stage = Stage::Kept;
    }
}
