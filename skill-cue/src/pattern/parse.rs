//! From the syntax of ECMAScript, with its Annex B leniencies, to instructions.

use super::Op;
use super::set::{DIGIT, LINE_END, SPACE, Set, Span, WORD, complement};

/// Groups are parsed, and lookarounds run, by recursion.
const MAX_DEPTH: usize = 32;

type Parsed<T> = Result<T, &'static str>;

/// The instructions for `source`, and how many registers they use.
pub(super) fn compile(source: &str) -> Parsed<(Vec<Op>, usize)> {
    let units: Vec<u16> = source.encode_utf16().collect();
    // What `\2` and `\k` mean depends on groups that may come later, so a first pass finds the groups.
    let mut first = Parser::new(&units, &[]);
    first.pattern()?;
    let mut second = Parser::new(&units, &first.groups);
    Ok((second.pattern()?, second.registers))
}

struct Parser<'a> {
    rest: &'a [u16],
    /// The name of every group in the pattern, empty for a group with none.
    all_groups: &'a [&'a [u16]],
    /// The same for the groups opened so far.
    groups: Vec<&'a [u16]>,
    registers: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(rest: &'a [u16], all_groups: &'a [&'a [u16]]) -> Self {
        Self { rest, all_groups, groups: Vec::new(), registers: 2 * all_groups.len(), depth: 0 }
    }

    fn pattern(&mut self) -> Parsed<Vec<Op>> {
        let mut ops = self.alternatives(false)?;
        ops.push(Op::Accept);
        if self.rest.is_empty() { Ok(ops) } else { Err("a `)` closes no group") }
    }

    fn alternatives(&mut self, backward: bool) -> Parsed<Vec<Op>> {
        let (mut ops, mut exits) = (Vec::new(), Vec::new());
        let mut branch = self.sequence(backward)?;
        while self.eat("|") {
            ops.push(Op::Either(branch.len() + 2));
            ops.append(&mut branch);
            exits.push(ops.len());
            ops.push(Op::Skip(0));
            branch = self.sequence(backward)?;
        }
        ops.append(&mut branch);
        for exit in exits {
            ops[exit] = Op::Skip(ops.len() - exit);
        }
        Ok(ops)
    }

    fn sequence(&mut self, backward: bool) -> Parsed<Vec<Op>> {
        let mut terms = Vec::new();
        while !(self.rest.is_empty() || self.sees("|") || self.sees(")")) {
            terms.push(self.term(backward)?);
        }
        if backward {
            terms.reverse();
        }
        Ok(terms.into_iter().flatten().collect())
    }

    fn term(&mut self, backward: bool) -> Parsed<Vec<Op>> {
        if let Some(assertion) = self.assertion()? {
            return Ok(assertion);
        }
        if self.quantifier().is_some() {
            return Err("a quantifier has nothing to repeat");
        }
        let first_group = self.groups.len();
        let body = self.atom(backward)?;
        let Some((min, max)) = self.quantifier() else { return Ok(body) };
        if min > max {
            return Err("the numbers of a `{}` are out of order");
        }
        let (counter, greedy, len) = (self.registers, !self.eat("?"), body.len());
        self.registers += 2;
        let head = [
            Op::BeginLoop { counter },
            Op::Loop { counter, min, max, greedy, exit: len + 3 },
            Op::BeginRound { counter, groups: first_group..self.groups.len() },
        ];
        Ok(head.into_iter().chain(body).chain([Op::EndRound { counter, min, back: len + 2 }]).collect())
    }

    /// The terms that take no quantifier.
    fn assertion(&mut self) -> Parsed<Option<Vec<Op>>> {
        Ok(Some(match self.eat_any(&["^", "$", r"\b", r"\B", "(?<=", "(?<!"]) {
            Some("^") => vec![Op::Start],
            Some("$") => vec![Op::End],
            Some(boundary @ (r"\b" | r"\B")) => vec![Op::Boundary { wanted: boundary == r"\b" }],
            Some(lookbehind) => self.look(lookbehind == "(?<=", true)?,
            None => return Ok(None),
        }))
    }

    fn quantifier(&mut self) -> Option<(u32, u32)> {
        let before = self.rest;
        let counts = match self.eat_any(&["*", "+", "?", "{"])? {
            "*" => Some((0, u32::MAX)),
            "+" => Some((1, u32::MAX)),
            "?" => Some((0, 1)),
            _ => self.number(10, usize::MAX).and_then(|min| {
                let max = if self.eat(",") { self.number(10, usize::MAX).unwrap_or(u32::MAX) } else { min };
                self.eat("}").then_some((min, max))
            }),
        };
        self.or_rewind(counts, before)
    }

    fn atom(&mut self, backward: bool) -> Parsed<Vec<Op>> {
        if let Some(group) = self.backreference()? {
            return Ok(vec![Op::Backreference { group, backward }]);
        }
        let set = match self.eat_any(&["(?=", "(?!", "(?:", "(?<", "(?", "(", "[", "."]) {
            Some(lookahead @ ("(?=" | "(?!")) => return self.look(lookahead == "(?=", false),
            Some("(?:") => return self.group(backward),
            Some("(?<") => return self.name().and_then(|name| self.capture(name, backward)),
            Some("(?") => return Err("`(?` starts no known kind of group; case is ignored without a flag"),
            Some("(") => return self.capture(&[], backward),
            Some("[") => self.class()?,
            Some(_) => Set::new(LINE_END, true),
            None => Set::new(&self.character()?, false),
        };
        Ok(vec![Op::Take { set, backward }])
    }

    /// What stands between a group's opening, which has been read, and its `)`.
    fn group(&mut self, backward: bool) -> Parsed<Vec<Op>> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err("its groups nest deeper than the limit of 32");
        }
        let ops = self.alternatives(backward)?;
        self.depth -= 1;
        if self.eat(")") { Ok(ops) } else { Err("a `(` is not closed") }
    }

    fn capture(&mut self, name: &'a [u16], backward: bool) -> Parsed<Vec<Op>> {
        let start = 2 * self.groups.len();
        self.groups.push(name);
        let (enter, leave) = if backward { (start + 1, start) } else { (start, start + 1) };
        Ok([Op::Mark(enter)].into_iter().chain(self.group(backward)?).chain([Op::Mark(leave)]).collect())
    }

    fn look(&mut self, wanted: bool, backward: bool) -> Parsed<Vec<Op>> {
        let body = self.group(backward)?;
        Ok([Op::Look { wanted, skip: body.len() + 2 }].into_iter().chain(body).chain([Op::Accept]).collect())
    }

    fn name(&mut self) -> Parsed<&'a [u16]> {
        let is_part =
            |&&unit: &&u16| u8::try_from(unit).map_or(true, |b| b.is_ascii_alphanumeric() || b"_$".contains(&b));
        let (name, rest) = self.rest.split_at(self.rest.iter().take_while(is_part).count());
        self.rest = rest;
        if !name.is_empty() && self.eat(">") { Ok(name) } else { Err("a group's name is not valid") }
    }

    fn backreference(&mut self) -> Parsed<Option<usize>> {
        if self.all_groups.iter().any(|name| !name.is_empty()) && self.eat(r"\k<") {
            let name = self.name()?;
            return self.all_groups.iter().position(|&group| group == name).map(Some).ok_or("`\\k` names no group");
        }
        let before = self.rest;
        let number = if !self.sees(r"\0") && self.eat("\\") { self.number(10, usize::MAX) } else { None };
        let group = number.map(|number| number as usize - 1).filter(|&group| group < self.all_groups.len());
        Ok(self.or_rewind(group, before))
    }

    fn class(&mut self) -> Parsed<Set> {
        let negated = self.eat("^");
        let mut spans = Vec::new();
        while !self.eat("]") {
            let first = self.character()?;
            if self.sees("-]") || !self.eat("-") {
                spans.extend(first);
                continue;
            }
            let last = self.character()?;
            match (&first[..], &last[..]) {
                (&[(a, b)], &[(c, d)]) if a == b && c == d && a > c => return Err("a range in `[]` is out of order"),
                (&[(a, b)], &[(c, d)]) if a == b && c == d => spans.push((a, c)),
                _ => spans.extend([first, single(b'-'.into()), last].concat()),
            }
        }
        Ok(Set::new(&spans, negated))
    }

    /// One character, plain or escaped, or a class such as `\d`.
    fn character(&mut self) -> Parsed<Vec<Span>> {
        if self.sees(r"\p{") || self.sees(r"\P{") {
            return Err("`\\p{…}` needs the `u` flag, which triggers do not have; write a range such as [а-я]");
        }
        Ok(match self.eat_any(&[r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", "\\"]) {
            Some(r"\d") => DIGIT.to_vec(),
            Some(r"\D") => complement(DIGIT),
            Some(r"\w") => WORD.to_vec(),
            Some(r"\W") => complement(WORD),
            Some(r"\s") => SPACE.to_vec(),
            Some(r"\S") => complement(SPACE),
            Some(_) => single(self.escape().ok_or("it ends with a lone `\\`")?),
            None => single(self.unit().ok_or("a `[` is not closed")?),
        })
    }

    /// The unit that the text after a backslash stands for.
    fn escape(&mut self) -> Option<u16> {
        let octal_digits = if self.rest.first()? < &u16::from(b'4') { 3 } else { 2 };
        if let Some(code) = self.number(8, octal_digits) {
            return Some(code as u16);
        }
        let before = self.rest;
        let unit = self.unit()?;
        Some(match u8::try_from(unit) {
            Ok(b'b') => 0x08,
            Ok(b't') => 0x09,
            Ok(b'n') => 0x0a,
            Ok(b'v') => 0x0b,
            Ok(b'f') => 0x0c,
            Ok(b'r') => 0x0d,
            Ok(b'x') => self.hex(2).unwrap_or(unit),
            Ok(b'u') => self.hex(4).unwrap_or(unit),
            Ok(b'c') => {
                let letter = self.unit().filter(|&unit| u8::try_from(unit).is_ok_and(|b| b.is_ascii_alphabetic()));
                self.or_rewind(letter, before).map_or(b'\\'.into(), |letter| letter % 32)
            }
            _ => unit,
        })
    }

    fn hex(&mut self, digits: usize) -> Option<u16> {
        let before = self.rest;
        let code = self.number(16, digits).filter(|_| before.len() - self.rest.len() == digits);
        self.or_rewind(code, before).map(|code| code as u16)
    }

    fn number(&mut self, radix: u32, max_digits: usize) -> Option<u32> {
        let digits = self.rest.iter().map_while(|&unit| char::from_u32(unit.into())?.to_digit(radix)).take(max_digits);
        self.rest = &self.rest[digits.clone().count()..];
        digits.reduce(|number, digit| number.saturating_mul(radix).saturating_add(digit))
    }

    fn or_rewind<T>(&mut self, parsed: Option<T>, before: &'a [u16]) -> Option<T> {
        if parsed.is_none() {
            self.rest = before;
        }
        parsed
    }

    fn unit(&mut self) -> Option<u16> {
        self.rest.split_off_first().copied()
    }

    fn sees(&self, ascii: &str) -> bool {
        self.rest.iter().copied().take(ascii.len()).eq(ascii.bytes().map(u16::from))
    }

    fn eat(&mut self, ascii: &str) -> bool {
        self.sees(ascii) && self.rest.split_off(..ascii.len()).is_some()
    }

    fn eat_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|choice| self.eat(choice))
    }
}

fn single(unit: u16) -> Vec<Span> {
    vec![(unit, unit)]
}
