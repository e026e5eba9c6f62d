//! JavaScript regular expressions that cannot stall.
//!
//! Triggers come from files that a project controls, and may use lookaround and backreferences. The engines that
//! accept those cannot be stopped after a fixed amount of work, so this one exists: it compiles in time linear in the
//! pattern, and charges every step of a match to a budget.

mod parse;
mod run;
mod set;

use std::fmt;
use std::str::FromStr;

pub(crate) use self::run::{Matcher, OutOfSteps};
use self::set::Set;

const MAX_CHARS: usize = 2_000;

/// A case-insensitive regular expression, read as JavaScript's `new RegExp(source, "i")` reads it.
///
/// ```
/// let ticket: skill_cue::Pattern = r"\b[A-Z]{2,}-\d{3,}\b(?!-)".parse()?;
/// assert!(ticket.is_match("look at abc-123"));
/// # Ok::<(), skill_cue::PatternError>(())
/// ```
#[derive(Clone)]
pub struct Pattern {
    source: String,
    ops: Vec<Op>,
    registers: usize,
    /// The ASCII characters that a match can start with, if it must start with a character.
    starts: Option<u128>,
}

/// Why a text is not a [`Pattern`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PatternError(&'static str);

/// One instruction. Distances are counted from the instruction itself. `backward` holds inside a lookbehind.
#[derive(Debug, Clone)]
enum Op {
    Take {
        set: Set,
        backward: bool,
    },
    Start,
    End,
    Boundary {
        wanted: bool,
    },
    /// Goes on, and failing that skips this far.
    Either(usize),
    Skip(usize),
    /// Keeps the position in a register. Group `n`, from 0, has registers `2n` and `2n + 1`.
    Mark(usize),
    Backreference {
        group: usize,
        backward: bool,
    },
    /// Tries the instructions that follow, up to their `Accept`, and then skips them.
    Look {
        wanted: bool,
        skip: usize,
    },
    /// Sets a loop's counter to zero. The register after the counter holds where the present round began.
    BeginLoop {
        counter: usize,
    },
    /// Chooses between another round and leaving.
    Loop {
        counter: usize,
        min: u32,
        max: u32,
        greedy: bool,
        exit: usize,
    },
    /// Forgets what the loop's groups took in the last round.
    BeginRound {
        counter: usize,
        groups: std::ops::Range<usize>,
    },
    EndRound {
        counter: usize,
        min: u32,
        back: usize,
    },
    Accept,
}

impl Pattern {
    /// The text that it was made from.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Whether it matches somewhere in `text`. A match that takes more steps than a prompt may counts as none.
    pub fn is_match(&self, text: &str) -> bool {
        Matcher::new(text).is_match(self, &mut { Matcher::STEPS_PER_PROMPT }).unwrap_or(false)
    }
}

impl FromStr for Pattern {
    type Err = PatternError;

    fn from_str(source: &str) -> Result<Self, PatternError> {
        if source.chars().nth(MAX_CHARS).is_some() {
            return Err(PatternError("it is longer than the limit of 2,000 characters"));
        }
        let (ops, registers) = parse::compile(source).map_err(PatternError)?;
        Ok(Self { source: source.to_owned(), starts: starts(&ops), ops, registers })
    }
}

fn starts(ops: &[Op]) -> Option<u128> {
    let (mut starts, mut seen, mut pending) = (0, vec![false; ops.len()], vec![0]);
    while let Some(at) = pending.pop() {
        if std::mem::replace(&mut seen[at], true) {
            continue;
        }
        match ops[at] {
            Op::Take { ref set, .. } => starts |= set.ascii(),
            Op::Accept | Op::Backreference { .. } => return None,
            Op::Either(skip) | Op::Loop { min: 0, exit: skip, .. } => pending.extend([at + 1, at + skip]),
            Op::Skip(skip) | Op::Look { skip, .. } => pending.push(at + skip),
            _ => pending.push(at + 1),
        }
    }
    Some(starts)
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pattern").field(&self.source).finish()
    }
}
