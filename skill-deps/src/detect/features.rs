//! The facts about one mention that the [rules](super::rules) decide by. Nothing is decided here.

use skill_core::markdown::Kind;

use super::blocks::{Block, Blocks};
use super::grammar::{own_clause, plain_lead, verb};
use super::lexicon::{Signals, plain};
use super::mention::{Form, Mention};
use super::sentence::Sentence;
use super::words::{Hint, Setting, Verb, is_universal};

/// How soon after a name a demand must come to be about it.
const DEMAND_REACH_BYTES: usize = 30;
/// Parts of the names of skills that are run once, to leave a state behind, and not on every task.
const ONE_TIME_WORDS: [&str; 6] = ["setup", "init", "install", "onboard", "onboarding", "bootstrap"];

/// The kind of text that a mention is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Paragraph,
    /// A list item or a heading.
    Point,
    Row,
    /// Code or a comment.
    Code,
}

/// What is known of a mention. In the examples, X is the mention.
#[derive(Debug)]
pub(super) struct Features {
    pub(super) form: Form,
    pub(super) place: Place,
    /// The verb or the preposition that takes it.
    pub(super) verb: Option<Verb>,
    /// "With X".
    pub(super) follows_with: bool,
    /// "Do not load X".
    pub(super) is_forbidden: bool,
    /// The text around a single word treats it as a skill: "see `X`", or an item under "Related skills".
    pub(super) is_pointed_at: bool,
    /// Its name has "setup", "install" or the like.
    pub(super) is_run_once: bool,

    /// "If …", "when …".
    pub(super) has_condition: bool,
    /// "X or Y", "X instead", "slides → X".
    pub(super) has_choice: bool,
    /// "You can load X", "see X".
    pub(super) is_softened: bool,
    /// "Not", "never" or the like comes earlier in the sentence.
    pub(super) has_denial: bool,
    /// "Assumes X", "produced by X".
    pub(super) is_done: bool,
    /// "X has already run".
    pub(super) is_about_output: bool,
    /// It is inside a quotation, a sample, a question or the answer to one.
    pub(super) is_reported: bool,
    /// "For a PDF, …".
    pub(super) opens_with_case: bool,
    /// "To draw, …", "In order to draw, …".
    pub(super) opens_with_goal: bool,
    /// "Use X for charts" tells what X is good for, where "use X to draw the chart" is an order.
    pub(super) states_a_purpose: bool,
    /// It sends the reader to a neighbouring skill, or belongs to a case that an earlier sentence raised.
    pub(super) is_signpost: bool,

    /// "Must", "always" or the like comes earlier in the sentence.
    pub(super) is_forced: bool,
    /// "X must be loaded", "- X: always load it first".
    pub(super) is_demanded: bool,
    /// "Required skills: X and Y", or an item under such a heading.
    pub(super) is_listed_as_required: bool,
    /// "First", "then", "before".
    pub(super) is_sequenced: bool,
    /// "X before …".
    pub(super) precedes_something: bool,

    /// It is under "Examples", "Troubleshooting", "If the tone is off:" or the like.
    pub(super) is_in_aside: bool,
    /// It is under "Prerequisites" or the like.
    pub(super) is_prerequisite: bool,
    /// It is in a numbered item, or directly in a section such as "Workflow".
    pub(super) is_step: bool,
    /// Its own block starts with a number.
    pub(super) is_numbered: bool,
    /// The block that it stands under starts with a number.
    pub(super) is_under_a_number: bool,
    /// It is in the first sentence of a paragraph that comes before any section.
    pub(super) is_opening: bool,
    /// How many headings, items and introductions it stands under.
    pub(super) nesting: usize,
}

impl Features {
    /// The features of `mentions[at]`, unless it is in no block.
    pub(super) fn of(mentions: &[Mention], at: usize, blocks: &Blocks<'_>) -> Option<Self> {
        let mention = &mentions[at];
        let block = blocks.at(mention.range.start)?;
        let sentence = Sentence::around(blocks.text, &block.range, mentions, at);
        let (lead, tail) = (plain_lead(&sentence.before), plain(&sentence.after));
        let (verb, is_forbidden) = verb(&lead, &tail);
        let before = Hint::find(&lead);
        let after = Hint::find(if verb.is_some() { own_clause(&sentence.after) } else { &sentence.after });
        let verb = verb.or((mention.form == Form::Call).then_some(Verb::Load));
        let above = blocks.ancestors(block).collect();
        let around = Surroundings { block, above, blocks, sentence, lead, tail, before, after };

        let mut name_parts = blocks.text[mention.range.clone()].split(|c: char| !c.is_alphanumeric());
        Some(Self {
            form: mention.form,
            place: around.place(),
            verb,
            follows_with: around.lead.ends_with(" with "),
            is_forbidden,
            is_pointed_at: around.points_at_a_word(mention.form, verb),
            is_run_once: name_parts.any(|part| ONE_TIME_WORDS.contains(&part)),
            has_condition: around.has(Hint::Condition),
            has_choice: around.has_choice(),
            is_softened: before.has(Hint::Softener),
            has_denial: before.has(Hint::Negation),
            is_done: before.has(Hint::Done),
            is_about_output: after.has(Hint::Done),
            is_reported: around.sentence.is_quoted()
                || around.sentence.is_sample()
                || around.sentence.is_question_or_answer(),
            opens_with_case: around.opens_with(&CASE_OPENERS),
            opens_with_goal: around.opens_with(&GOAL_OPENERS),
            states_a_purpose: matches!(verb, Some(Verb::Load | Verb::Use)) && around.states_a_purpose(),
            is_signpost: around.is_signpost(),
            is_forced: before.has(Hint::Force),
            is_demanded: around.is_demanded(mention.form),
            is_listed_as_required: around.is_listed_as_required(),
            is_sequenced: around.is_sequenced(),
            precedes_something: around.tail.contains(" before "),
            is_in_aside: around.is_in_aside(),
            is_prerequisite: around.is_under(Setting::Prerequisites),
            is_step: around.is_step(),
            is_numbered: block.is_numbered,
            is_under_a_number: around.above.first().is_some_and(|parent| parent.is_numbered),
            is_opening: block.kind == Kind::Paragraph && around.above.is_empty() && around.sentence.earlier.is_empty(),
            nesting: around.above.len(),
        })
    }

    /// Whether the name is written in a way that only a skill's is.
    pub(super) fn is_surely_a_skill(&self) -> bool {
        self.form >= Form::Command
    }
}

/// A sentence that opens with one of these says in which case the other skill is wanted.
const CASE_OPENERS: [&str; 4] = [" for ", " on ", " with ", " need "];
/// One that opens with one of these may name a case, or may only give the reason for an order.
const GOAL_OPENERS: [&str; 2] = [" to ", " in "];

/// The text around a mention, from which its features are read.
struct Surroundings<'a> {
    block: &'a Block,
    /// What the block stands under, nearest first.
    above: Vec<&'a Block>,
    blocks: &'a Blocks<'a>,
    sentence: Sentence,
    /// The [plain] words of the sentence before the mention, and after it.
    lead: String,
    tail: String,
    /// The hints in the sentence before the mention, and in its own clause after it.
    before: Signals<Hint>,
    after: Signals<Hint>,
}

impl Surroundings<'_> {
    fn has(&self, cue: Hint) -> bool {
        self.before.has(cue) || self.after.has(cue)
    }

    fn is_under(&self, setting: Setting) -> bool {
        self.above.iter().any(|above| self.blocks.label(above).has(setting))
    }

    fn is_under_heading(&self, setting: Setting) -> bool {
        self.above.iter().any(|above| above.is_heading() && self.blocks.label(above).has(setting))
    }

    fn place(&self) -> Place {
        match self.block.kind {
            Kind::FencedCode | Kind::IndentedCode | Kind::Comment => Place::Code,
            _ if self.sentence.is_commented_out() => Place::Code,
            Kind::Paragraph => Place::Paragraph,
            Kind::Item | Kind::Heading(_) => Place::Point,
            Kind::Row => Place::Row,
        }
    }

    /// Whether a single word, which may as well be a tool or plain English, stands for the skill here.
    fn points_at_a_word(&self, form: Form, verb: Option<Verb>) -> bool {
        if form == Form::Word {
            let is_whole_item = self.sentence.is_headed_by_mention() && self.tail.trim().is_empty();
            let is_offered =
                self.opens_with(&CASE_OPENERS) || self.opens_with(&GOAL_OPENERS) || self.after.has(Hint::Choice);
            return is_whole_item && self.is_under(Setting::Neighbours) || verb == Some(Verb::Use) && is_offered;
        }
        matches!(verb, Some(Verb::Load | Verb::Run | Verb::Use))
            || self.lead.ends_with(" see ")
            || self.lead.contains(" skill")
            || self.is_under(Setting::Neighbours)
    }

    fn has_choice(&self) -> bool {
        let is_remark = |word: &&str| ["skill", "skillname", "recommended", "推荐", "技能"].contains(word);
        let is_or = |word: &str| word == "or" || ["或", "または", "또는"].iter().any(|or| word.starts_with(or));
        let or_follows = self.tail.split_whitespace().find(|word| !is_remark(word)).is_some_and(is_or);
        let follows_or = self.lead.ends_with(" or ") || self.lead.ends_with("或 ");
        let is_routed = ["→", "->", "=>", "✅", "❌"].iter().any(|mark| self.sentence.before.contains(mark));
        self.has(Hint::Choice) || or_follows || follows_or || is_routed
    }

    /// Whether the sentence, after any bold label, singles out a case with one of `openers`. "For each file", "in every
    /// session" and "to begin" single out none.
    fn opens_with(&self, openers: &[&str]) -> bool {
        let before = &self.sentence.before;
        let after_label = before.split_once(":**").map_or(before.as_str(), |(_, rest)| rest);
        let opening = plain(after_label.trim_start_matches(|c: char| !c.is_alphabetic()));
        let is_always =
            |rest: &str| is_universal(rest) || ["begin ", "start ", "finish "].iter().any(|it| rest.starts_with(it));
        openers.iter().filter_map(|opener| opening.strip_prefix(opener)).any(|rest| !is_always(rest))
    }

    fn states_a_purpose(&self) -> bool {
        let object = [" for ", " skill for ", " skillname for "].iter().find_map(|words| self.tail.strip_prefix(words));
        object.is_some_and(|object| !is_universal(object))
    }

    fn is_signpost(&self) -> bool {
        let (earlier, later) = (Hint::find(&self.sentence.earlier), Hint::find(&self.sentence.later));
        let is_in_brackets = self.sentence.before.rfind('(') > self.sentence.before.rfind([')', '）']);
        earlier.has(Hint::Condition) && !self.is_sequenced()
            || is_in_brackets && !self.is_step()
            || self.has(Hint::Boundary)
            || earlier.has(Hint::Boundary)
            || later.has(Hint::Boundary)
            || self.is_under_heading(Setting::Neighbours)
    }

    fn is_demanded(&self, form: Form) -> bool {
        if self.sentence.is_headed_by_mention() {
            let is_demand = self.after.has(Hint::Demand)
                || Hint::find(&self.sentence.later).has(Hint::Demand)
                || self.tail.starts_with(" required ");
            return is_demand && self.is_item_unhedged();
        }
        let is_checked = [" make sure ", " ensure "].iter().any(|words| self.lead.starts_with(words))
            && self.tail.starts_with(" skill is loaded ");
        let next_words = &self.tail[..self.tail.floor_char_boundary(DEMAND_REACH_BYTES)];
        form >= Form::Command && (is_checked || Hint::find(next_words).has(Hint::Demand))
    }

    fn is_listed_as_required(&self) -> bool {
        if self.sentence.is_headed_by_mention() {
            let is_listed = self.above.first().is_some_and(|it| self.blocks.label(it).has(Setting::RequiredSkills));
            return is_listed && self.is_item_unhedged();
        }
        self.sentence.before.split_once([':', '：']).is_some_and(|(label, list)| {
            let has_only_names = plain(list).split_whitespace().all(|word| ["skillname", "and", "the"].contains(&word));
            has_only_names && Setting::find(label).has(Setting::RequiredSkills)
        })
    }

    /// Whether the rest of an item that starts with the mention holds no condition or denial.
    fn is_item_unhedged(&self) -> bool {
        !Hint::find(&self.sentence.later).has(Hint::Condition) && !self.after.has(Hint::Negation)
    }

    fn is_sequenced(&self) -> bool {
        self.has(Hint::Order) || self.tail.contains(" before ")
    }

    fn is_in_aside(&self) -> bool {
        self.is_under(Setting::Aside)
            || self.is_under_heading(Setting::SideTopic)
            || self.above.iter().any(|above| self.blocks.opens_a_case(above))
    }

    fn is_step(&self) -> bool {
        let mut blocks = std::iter::once(self.block).chain(self.above.iter().copied());
        let nearest = blocks.find(|block| block.is_numbered || block.is_heading());
        nearest.is_some_and(|block| block.is_numbered || self.blocks.label(block).has(Setting::Steps))
    }
}
