//! Whether a mention is a requirement, a pointer, or no reference at all.
//!
//! A mention is a requirement if nothing hedges it, and it is either insisted on or an order in the main procedure.
//! In doubt it is only related: the model still learns the name, and no body is sent for nothing.

use super::Need;
use super::blocks::{Block, Blocks, Kind};
use super::grammar::{own_clause, verb};
use super::lexicon::{Signals, plain};
use super::mention::{Form, Mention};
use super::sentence::Sentence;
use super::words::{Cue, Setting, Verb, is_universal};

/// How soon after a name a demand must come to be about it.
const DEMAND_REACH_BYTES: usize = 30;
/// Parts of the names of skills that are run once, to leave a state behind, and not on every task.
const ONE_TIME_WORDS: [&str; 6] = ["setup", "init", "install", "onboard", "onboarding", "bootstrap"];
/// A sentence that opens so, and has a comma before the name, says for which case the other skill is.
const CASE_OPENERS: [&str; 6] = [" for ", " to ", " on ", " in ", " with ", " need "];
/// Phrases that hold a word of condition or denial and mean neither, each with what it does mean.
const IDIOMS: [(&str, &str); 3] =
    [(" when to ", " "), (" don t forget to ", " be sure to "), (" do not forget to ", " be sure to ")];

pub(super) fn judge(mentions: &[Mention], at: usize, blocks: &Blocks<'_>) -> Option<Need> {
    let mention = &mentions[at];
    let block = blocks.at(mention.range.start)?;
    if block.kind == Kind::Code || mention.form == Form::Path {
        return (mention.form >= Form::Command).then_some(Need::Related);
    }
    let reading = Reading::new(Sentence::around(blocks.text, &block.range, mentions, at), mention, block, blocks);
    if !reading.is_reference() || reading.is_forbidden {
        None
    } else if mention.form >= Form::Compound && !reading.is_hedged() && (reading.is_insisted() || reading.is_ordered())
    {
        Some(Need::Required)
    } else {
        Some(Need::Related)
    }
}

/// A mention with all that is read from around it.
struct Reading<'a> {
    form: Form,
    /// The mention as it is written.
    text: &'a str,
    block: &'a Block,
    blocks: &'a Blocks<'a>,
    sentence: Sentence,
    /// The plain words of the sentence on each side of the mention, and their cues.
    lead: String,
    tail: String,
    before: Signals<Cue>,
    after: Signals<Cue>,
    verb: Option<Verb>,
    /// Whether the verb is negated.
    is_forbidden: bool,
}

impl<'a> Reading<'a> {
    fn new(sentence: Sentence, mention: &Mention, block: &'a Block, blocks: &'a Blocks<'a>) -> Self {
        let reword = |lead: String, &(words, meaning): &(&str, &str)| lead.replace(words, meaning);
        let (lead, tail) = (IDIOMS.iter().fold(plain(&sentence.before), reword), plain(&sentence.after));
        let (verb, is_forbidden) = verb(&lead, &tail);
        let own_clause = if verb.is_some() { own_clause(&sentence.after) } else { &sentence.after };
        Self {
            form: mention.form,
            text: &blocks.text[mention.range.clone()],
            block,
            blocks,
            before: Cue::find(&lead),
            after: Cue::find(own_clause),
            verb: verb.or((mention.form == Form::Call).then_some(Verb::Load)),
            is_forbidden,
            sentence,
            lead,
            tail,
        }
    }

    fn has(&self, cue: Cue) -> bool {
        self.before.has(cue) || self.after.has(cue)
    }

    fn is_under(&self, setting: Setting) -> bool {
        self.blocks.ancestors(self.block).any(|above| self.blocks.label(above).has(setting))
    }

    fn parent(&self) -> Option<&Block> {
        self.blocks.ancestors(self.block).next()
    }

    fn is_surely_a_skill(&self) -> bool {
        self.form >= Form::Command
    }

    /// Whether a single word, which may as well be a tool or plain English, stands for the skill here.
    fn is_reference(&self) -> bool {
        let is_listed = || self.sentence.is_headed_by_mention() && self.is_under(Setting::Neighbours);
        let is_offered = || self.verb == Some(Verb::Use) && (self.is_for_a_case() || self.after.has(Cue::Choice));
        match self.form {
            Form::Word => is_listed() && self.tail.trim().is_empty() || is_offered(),
            Form::MarkedWord => {
                let is_pointed_at =
                    matches!(self.verb, Some(Verb::Load | Verb::Run | Verb::Use)) || self.lead.ends_with(" see ");
                is_pointed_at || self.is_under(Setting::Neighbours) || self.lead.contains(" skill")
            }
            _ => true,
        }
    }

    fn is_hedged(&self) -> bool {
        let is_one_of_two = self.lead.ends_with(" or ") || self.lead.ends_with("或 ") || self.has_rival();
        let is_question =
            self.sentence.after.ends_with(['?', '？']) || self.sentence.earlier.trim_end_matches('*').ends_with('?');
        let is_routed = ["→", "->", "=>", "✅", "❌"].iter().any(|mark| self.sentence.before.contains(mark));
        let is_off_the_path = self.blocks.ancestors(self.block).any(|above| {
            let label = self.blocks.label(above);
            label.has(Setting::Aside)
                || above.is_heading() && label.has(Setting::SideTopic)
                || self.blocks.opens_a_case(above)
        });
        self.block.kind == Kind::Row
            || self.has(Cue::Condition)
            || self.has(Cue::Choice)
            || [Cue::Softener, Cue::Negation, Cue::Done].into_iter().any(|cue| self.before.has(cue))
            || self.sentence.is_quoted()
            || self.is_for_a_case()
            || is_one_of_two
            || is_question
            || is_routed
            || is_off_the_path
    }

    /// Whether "or" comes next, once the word "skill" and a short remark are passed.
    fn has_rival(&self) -> bool {
        let mut words = self
            .tail
            .split_whitespace()
            .skip_while(|word| ["skill", "skillname", "recommended", "推荐", "技能"].contains(word));
        words.next().is_some_and(|word| word == "or" || ["或", "または", "또는"].iter().any(|or| word.starts_with(or)))
    }

    /// Whether the sentence opens as "For a PDF, …" does. "For each file, …" is a loop and no case.
    fn is_for_a_case(&self) -> bool {
        let after_label =
            self.sentence.before.split_once(":**").map_or(self.sentence.before.as_str(), |(_, rest)| rest);
        let opening = plain(after_label.trim_start_matches(|c: char| !c.is_alphabetic()));
        let is_loop = opening.strip_prefix(" for ").is_some_and(is_universal);
        let is_always =
            is_loop || [" to begin ", " to start ", " to finish "].iter().any(|words| opening.starts_with(words));
        !is_always && CASE_OPENERS.iter().any(|opener| opening.starts_with(opener))
    }

    /// Whether the text says in so many words that the skill is needed.
    fn is_insisted(&self) -> bool {
        match self.verb {
            Some(Verb::Depend) => self.form > Form::Compound && !self.after.has(Cue::Done) && !self.is_run_once(),
            Some(Verb::Means) => self.before.has(Cue::Force) && self.is_surely_a_skill(),
            Some(_) => self.before.has(Cue::Force),
            None if self.sentence.is_headed_by_mention() => self.heads_a_demand(),
            None => self.follows_a_required_label() || self.is_surely_a_skill() && self.is_subject_of_a_demand(),
        }
    }

    /// As in "- `x`: always load it first", or an item of a list of required skills.
    fn heads_a_demand(&self) -> bool {
        let later = Cue::find(&self.sentence.later);
        let is_demanded = self.after.has(Cue::Demand) || later.has(Cue::Demand) || self.tail.starts_with(" required ");
        let is_listed = self.parent().is_some_and(|parent| self.blocks.label(parent).has(Setting::RequiredSkills));
        (is_demanded || is_listed) && !later.has(Cue::Condition) && !self.after.has(Cue::Negation)
    }

    /// As in "Required skills: x and y".
    fn follows_a_required_label(&self) -> bool {
        self.sentence.before.split_once([':', '：']).is_some_and(|(label, list)| {
            let is_bare = plain(list).split_whitespace().all(|word| ["skillname", "and", "the"].contains(&word));
            is_bare && Setting::find(label).has(Setting::RequiredSkills)
        })
    }

    /// As in "The x skill must be loaded" or "Make sure the x skill is loaded".
    fn is_subject_of_a_demand(&self) -> bool {
        let is_checked = [" make sure ", " ensure "].iter().any(|words| self.lead.starts_with(words));
        is_checked && self.tail.starts_with(" skill is loaded ")
            || Cue::find(&self.tail[..self.tail.floor_char_boundary(DEMAND_REACH_BYTES)]).has(Cue::Demand)
    }

    /// Whether it is an order on the path that every use of the skill takes.
    fn is_ordered(&self) -> bool {
        let Some(verb) = self.verb.filter(|_| !self.is_signpost() && !self.is_run_once()) else { return false };
        let (is_step, is_sequenced, is_sure) = (self.is_step(), self.is_sequenced(), self.is_surely_a_skill());
        let is_prose = self.block.kind == Kind::Paragraph;
        let is_prerequisite = self.is_under(Setting::Prerequisites);
        match verb {
            Verb::Load if is_sequenced || is_prerequisite => true,
            // To run something first, as a prerequisite, is to get its output if that is not there yet.
            _ if is_prerequisite => false,
            Verb::Load | Verb::Use if self.states_a_purpose() => {
                self.block.is_numbered() || is_sure && (is_sequenced || self.parent().is_some_and(Block::is_numbered))
            }
            Verb::Load | Verb::Run => is_step || is_sequenced || is_sure,
            // Deep in a section that is no procedure, a paragraph is about one topic of many.
            Verb::Use => {
                is_step || is_sequenced || is_sure && is_prose && self.blocks.ancestors(self.block).count() <= 1
            }
            Verb::Means if self.lead.ends_with(" with ") && self.form < Form::Named => is_step && is_sequenced,
            Verb::Means if is_step => self.form >= Form::MarkedCompound,
            Verb::Means => is_sure && is_prose && self.parent().is_none() && self.sentence.earlier.is_empty(),
            Verb::Consult => self.tail.contains(" before ") || is_sequenced && is_step,
            Verb::Depend => false,
        }
    }

    /// "Use x for charts" tells what x is good for, where "use x to draw the chart" is an order.
    fn states_a_purpose(&self) -> bool {
        let tail = self.tail.strip_prefix(" skill").unwrap_or(&self.tail);
        let object = tail.strip_prefix(" for ").or_else(|| tail.strip_prefix(" skillname for "));
        object.is_some_and(|object| !is_universal(object))
    }

    /// Whether the order belongs to a case that an earlier sentence raised, or sends the reader to a neighbour.
    fn is_signpost(&self) -> bool {
        let (earlier, later) = (Cue::find(&self.sentence.earlier), Cue::find(&self.sentence.later));
        let is_remark = self.sentence.before.rfind('(') > self.sentence.before.rfind([')', '）']);
        let mut headings = self.blocks.ancestors(self.block).filter(|above| above.is_heading());
        earlier.has(Cue::Condition) && !self.is_sequenced()
            || is_remark && !self.is_step()
            || self.has(Cue::Boundary)
            || earlier.has(Cue::Boundary)
            || later.has(Cue::Boundary)
            || headings.any(|heading| self.blocks.label(heading).has(Setting::Neighbours))
    }

    /// Whether it is a numbered item, is inside one, or is directly in a section of the procedure.
    fn is_step(&self) -> bool {
        let mut blocks = std::iter::once(self.block).chain(self.blocks.ancestors(self.block));
        let nearest = blocks.find(|block| block.is_numbered() || block.is_heading());
        nearest.is_some_and(|block| block.is_numbered() || self.blocks.label(block).has(Setting::Steps))
    }

    fn is_sequenced(&self) -> bool {
        self.has(Cue::Order) || self.tail.contains(" before ")
    }

    fn is_run_once(&self) -> bool {
        self.text.split(|c: char| !c.is_alphanumeric()).any(|word| ONE_TIME_WORDS.contains(&word))
    }
}
