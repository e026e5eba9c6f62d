//! The rules that say what a mention amounts to. The first one that applies decides.
//!
//! They come in four groups: what is no reference at all, what weakens an order, what demands a skill in so many
//! words, and plain orders, which count only on the path that every use of the skill takes. In doubt a skill is only
//! related, because the model then still learns its name and no body is sent for nothing.

use super::Need::{self, Related, Required};
use super::features::{Features, Place};
use super::mention::Form;
use super::words::Verb::{Consult, Depend, Load, Means, Run, Use};

/// One row of the table.
pub(super) struct Rule {
    /// What the mention is, in the words that `skillctl deps` shows.
    pub(super) name: &'static str,
    /// What follows from that. `None` means that it is no reference to the skill.
    pub(super) need: Option<Need>,
    applies: fn(&Features) -> bool,
}

const fn nothing(name: &'static str, applies: fn(&Features) -> bool) -> Rule {
    Rule { name, need: None, applies }
}

const fn related(name: &'static str, applies: fn(&Features) -> bool) -> Rule {
    Rule { name, need: Some(Related), applies }
}

const fn required(name: &'static str, applies: fn(&Features) -> bool) -> Rule {
    Rule { name, need: Some(Required), applies }
}

/// The first rule that applies to a mention with these `features`.
pub(super) fn first_for(features: &Features) -> &'static Rule {
    RULES.iter().find(|rule| (rule.applies)(features)).unwrap_or(&OTHERWISE)
}

static OTHERWISE: Rule = related("a mention that is no order", |_| true);

static RULES: &[Rule] = &[
    // Text that is not addressed to the reader, or is not about the skill.
    nothing("part of a path", |it| it.form == Form::Path),
    nothing("a word in code", |it| it.place == Place::Code && !it.is_surely_a_skill()),
    related("in code or a comment", |it| it.place == Place::Code),
    nothing("a prohibition", |it| it.is_forbidden),
    related("a word where skills are pointed at", |it| it.form < Form::Compound && it.is_pointed_at),
    nothing("an ordinary word", |it| it.form < Form::Compound),
    //
    // What weakens any order, however strongly it is put.
    related("in a table", |it| it.place == Place::Row),
    related("under a condition", |it| it.has_condition),
    related("one choice of several", |it| it.has_choice),
    related("a suggestion or a pointer", |it| it.is_softened),
    related("in a sentence that denies something", |it| it.has_denial),
    related("an earlier stage", |it| it.is_done),
    related("a quotation, a sample or a question", |it| it.is_reported),
    related("in a section off the main path", |it| it.is_in_aside),
    related("for a particular case", |it| it.opens_with_case),
    related("for a particular goal", |it| it.opens_with_goal && !it.is_forced),
    //
    // Demands in so many words.
    required("a stated dependency", |it| {
        it.verb == Some(Depend) && it.form > Form::Compound && !it.is_about_output && !it.is_run_once
    }),
    required("an order that is insisted on", |it| match it.verb {
        Some(Load | Run | Use | Consult) => it.is_forced,
        Some(Means) => it.is_forced && it.is_surely_a_skill(),
        Some(Depend) | None => false,
    }),
    required("listed as a required skill", |it| it.verb.is_none() && it.is_listed_as_required),
    required("said to be needed", |it| it.verb.is_none() && it.is_demanded),
    //
    // Plain orders.
    related("a skill that is run once, to set things up", |it| it.is_run_once),
    related("a signpost to a neighbouring skill", |it| it.is_signpost),
    required("an order to load it at a set point", |it| {
        it.verb == Some(Load) && (it.is_sequenced || it.is_prerequisite)
    }),
    // To run something as a prerequisite is to get its output, if that is not there yet.
    related("a prerequisite, whose output is needed", |it| it.is_prerequisite),
    required("a step that says what it is for", |it| {
        let is_near_a_step = it.is_sequenced || it.is_under_a_number;
        it.states_a_purpose && (it.is_numbered || it.is_surely_a_skill() && is_near_a_step)
    }),
    related("a note on what it is good for", |it| it.states_a_purpose),
    required("a step of the procedure", |it| {
        matches!(it.verb, Some(Load | Run | Use)) && (it.is_step || it.is_sequenced)
    }),
    required("a plain order", |it| match it.verb {
        Some(Load | Run) => it.is_surely_a_skill(),
        // Deep in a section that is no procedure, a paragraph is about one topic of many.
        Some(Use) => it.is_surely_a_skill() && it.place == Place::Paragraph && it.nesting <= 1,
        _ => false,
    }),
    required("the means of a step", |it| match it.verb {
        // "With" ties all sorts of things together, so it needs more support than "using" or "via".
        Some(Means) if it.follows_with && it.form < Form::Named => it.is_step && it.is_sequenced,
        Some(Means) => it.is_step && it.form >= Form::MarkedCompound,
        _ => false,
    }),
    required("the means of the whole skill", |it| {
        it.verb == Some(Means)
            && it.is_opening
            && (it.form >= Form::Named || it.is_surely_a_skill() && !it.follows_with)
    }),
    required("to be consulted first", |it| {
        it.verb == Some(Consult) && (it.precedes_something || it.is_sequenced && it.is_step)
    }),
];
