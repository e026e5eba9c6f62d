//! Backtracking, with every step paid for.

use super::set::fold;
use super::{Op, Pattern};

/// A register of a group that has taken nothing.
const UNSET: u32 = u32::MAX;

/// The budget ran out before the answer was known.
#[derive(Debug)]
pub(crate) struct OutOfSteps;

/// What to do when the present path fails.
enum Undo {
    Retry { op: u32, at: u32 },
    Restore { register: u32, value: u32 },
}

/// One text, ready to be matched against any number of patterns.
pub(crate) struct Matcher {
    text: Vec<u16>,
    registers: Vec<u32>,
    trail: Vec<Undo>,
    steps: usize,
}

impl Matcher {
    /// What all patterns together may spend on one prompt: some tens of milliseconds.
    pub(crate) const STEPS_PER_PROMPT: usize = 4_000_000;

    pub(crate) fn new(text: &str) -> Self {
        let mut units = Vec::with_capacity(text.len());
        units.extend(text.encode_utf16().map(fold));
        Self { text: units, registers: Vec::new(), trail: Vec::new(), steps: 0 }
    }

    /// Whether `pattern` matches anywhere. The work is taken from `steps`.
    pub(crate) fn is_match(&mut self, pattern: &Pattern, steps: &mut usize) -> Result<bool, OutOfSteps> {
        self.steps = *steps;
        let outcome = self.search(pattern);
        *steps = self.steps;
        outcome
    }

    fn search(&mut self, pattern: &Pattern) -> Result<bool, OutOfSteps> {
        self.pay(pattern.registers)?;
        self.trail.clear();
        self.registers.clear();
        self.registers.resize(pattern.registers, UNSET);
        let last_start = if matches!(pattern.ops[0], Op::Start) { 0 } else { self.text.len() };
        for at in 0..=last_start {
            self.pay(1)?;
            let fits = |starts: u128| self.text.get(at).is_some_and(|&unit| unit >= 128 || starts >> unit & 1 == 1);
            if pattern.starts.is_none_or(fits) && self.run(&pattern.ops, 0, at)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether some path leads from instruction `op` at position `at` to an `Accept`.
    fn run(&mut self, ops: &[Op], mut op: usize, mut at: usize) -> Result<bool, OutOfSteps> {
        let floor = self.trail.len();
        while !matches!(ops[op], Op::Accept) {
            self.pay(1)?;
            match self.step(ops, op, at)?.or_else(|| self.backtrack(floor)) {
                Some(next) => (op, at) = next,
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Carries out one instruction. Returns the next one and its position, unless this path fails.
    fn step(&mut self, ops: &[Op], op: usize, at: usize) -> Result<Option<(usize, usize)>, OutOfSteps> {
        let next = Some((op + 1, at));
        let next_if = |holds: bool| next.filter(|_| holds);
        Ok(match ops[op] {
            Op::Take { ref set, backward } => {
                self.beside(at, 1, backward).filter(|(units, _)| set.contains(units[0])).map(|(_, to)| (op + 1, to))
            }
            Op::Start => next_if(at == 0),
            Op::End => next_if(at == self.text.len()),
            Op::Boundary { wanted } => next_if((self.is_word(at.wrapping_sub(1)) != self.is_word(at)) == wanted),
            Op::Either(skip) => self.choose(op + 1, op + skip, at),
            Op::Skip(skip) => Some((op + skip, at)),
            Op::Mark(register) => {
                self.set(register, at as u32);
                next
            }
            Op::Backreference { group, backward } => self.repeat_group(group, at, backward)?.map(|to| (op + 1, to)),
            Op::Look { wanted, skip } => (self.look(ops, op + 1, at)? == wanted).then_some((op + skip, at)),
            Op::BeginLoop { counter } => {
                self.set(counter, 0);
                next
            }
            Op::Loop { counter, min, max, greedy, exit } => match self.registers[counter] {
                rounds if rounds < min => next,
                rounds if rounds >= max => Some((op + exit, at)),
                _ if greedy => self.choose(op + 1, op + exit, at),
                _ => self.choose(op + exit, op + 1, at),
            },
            Op::BeginRound { counter, ref groups } => {
                self.pay(2 * groups.len())?;
                for register in 2 * groups.start..2 * groups.end {
                    self.set(register, UNSET);
                }
                self.set(counter + 1, at as u32);
                next
            }
            Op::EndRound { counter, min, back } => {
                let rounds = self.registers[counter];
                let is_idle = rounds >= min && self.registers[counter + 1] == at as u32;
                self.set(counter, rounds + 1);
                (!is_idle).then_some((op - back, at))
            }
            Op::Accept => Some((op, at)),
        })
    }

    /// Runs a lookaround. What its groups took stays, and its other paths are never tried.
    fn look(&mut self, ops: &[Op], op: usize, at: usize) -> Result<bool, OutOfSteps> {
        let floor = self.trail.len();
        let found = self.run(ops, op, at)?;
        self.pay(self.trail.len() - floor)?;
        self.trail.extract_if(floor.., |undo| matches!(undo, Undo::Retry { .. })).for_each(drop);
        Ok(found)
    }

    /// The position after another copy of what `group` took.
    fn repeat_group(&mut self, group: usize, at: usize, backward: bool) -> Result<Option<usize>, OutOfSteps> {
        let span = self.registers[2 * group] as usize..self.registers[2 * group + 1] as usize;
        let Some(len) = self.text.get(span.clone()).map(<[u16]>::len) else { return Ok(Some(at)) };
        self.pay(len)?;
        Ok(self.beside(at, len, backward).filter(|(units, _)| *units == &self.text[span]).map(|(_, to)| to))
    }

    /// The `len` units next to `at`, and the position beyond them.
    fn beside(&self, at: usize, len: usize, backward: bool) -> Option<(&[u16], usize)> {
        let to = if backward { at.checked_sub(len)? } else { at + len };
        Some((self.text.get(at.min(to)..at.max(to))?, to))
    }

    fn is_word(&self, at: usize) -> bool {
        self.text.get(at).is_some_and(|&unit| u8::try_from(unit).is_ok_and(|b| b.is_ascii_alphanumeric() || b == b'_'))
    }

    fn choose(&mut self, first: usize, second: usize, at: usize) -> Option<(usize, usize)> {
        self.trail.push(Undo::Retry { op: second as u32, at: at as u32 });
        Some((first, at))
    }

    /// Sets a register until this path fails.
    fn set(&mut self, register: usize, value: u32) {
        let value = std::mem::replace(&mut self.registers[register], value);
        self.trail.push(Undo::Restore { register: register as u32, value });
    }

    fn backtrack(&mut self, floor: usize) -> Option<(usize, usize)> {
        while self.trail.len() > floor {
            match self.trail.pop()? {
                Undo::Retry { op, at } => return Some((op as usize, at as usize)),
                Undo::Restore { register, value } => self.registers[register as usize] = value,
            }
        }
        None
    }

    fn pay(&mut self, steps: usize) -> Result<(), OutOfSteps> {
        self.steps = self.steps.checked_sub(steps).ok_or(OutOfSteps)?;
        Ok(())
    }
}
