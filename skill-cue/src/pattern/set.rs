//! Sets of UTF-16 code units, compared without case.

/// The first and the last unit of a range.
pub(super) type Span = (u16, u16);

pub(super) const DIGIT: &[Span] = &[(0x30, 0x39)];
pub(super) const WORD: &[Span] = &[(0x30, 0x39), (0x41, 0x5a), (0x5f, 0x5f), (0x61, 0x7a)];
pub(super) const LINE_END: &[Span] = &[(0x0a, 0x0a), (0x0d, 0x0d), (0x2028, 0x2029)];
pub(super) const SPACE: &[Span] = &[
    (0x09, 0x0d),
    (0x20, 0x20),
    (0xa0, 0xa0),
    (0x1680, 0x1680),
    (0x2000, 0x200a),
    (0x2028, 0x2029),
    (0x202f, 0x202f),
    (0x205f, 0x205f),
    (0x3000, 0x3000),
    (0xfeff, 0xfeff),
];

/// The bits of `A` to `Z`. Those of `a` to `z` lie 32 higher.
const CAPITALS: u128 = ((1 << 26) - 1) << b'A';

#[derive(Debug, Clone)]
pub(super) struct Set {
    ascii: u128,
    /// The spans that reach past ASCII, in order and apart.
    others: Box<[Span]>,
    negated: bool,
}

impl Set {
    pub(super) fn new(spans: &[Span], negated: bool) -> Self {
        let bits = |&(first, last): &Span| (u128::MAX << first) & (u128::MAX >> (127 - last.min(127)));
        let ascii = spans.iter().filter(|span| span.0 < 128).map(bits).fold(0, |all, bits| all | bits);
        let letters = (ascii | ascii >> 32) & CAPITALS;
        let ascii = ascii | letters | letters << 32;

        let mut others: Vec<Span> = spans.iter().copied().filter(|span| span.1 >= 128).collect();
        others.extend(spans.iter().filter(|span| span.0 >= 128).map(|span| (fold(span.0), fold(span.0))));
        others.sort_unstable();
        others.dedup_by(|next, kept| {
            let overlaps = next.0 <= kept.1;
            kept.1 = if overlaps { kept.1.max(next.1) } else { kept.1 };
            overlaps
        });
        Self { ascii: if negated { !ascii } else { ascii }, others: others.into(), negated }
    }

    pub(super) fn ascii(&self) -> u128 {
        self.ascii
    }

    /// Whether it holds a [folded](fold) unit, in either case.
    pub(super) fn contains(&self, unit: u16) -> bool {
        if unit < 128 {
            return self.ascii >> unit & 1 == 1;
        }
        let has = |unit| {
            let at = self.others.partition_point(|span| span.1 < unit);
            self.others.get(at).is_some_and(|span| span.0 <= unit)
        };
        (has(unit) || has(recase(unit, char::to_lowercase))) != self.negated
    }
}

/// All that `spans`, which are in order, leave out.
pub(super) fn complement(spans: &[Span]) -> Vec<Span> {
    let firsts = [0].into_iter().chain(spans.iter().map(|span| span.1 + 1));
    firsts.zip(spans.iter().map(|span| span.0 - 1).chain([u16::MAX])).collect()
}

/// The form in which units are compared: upper case.
pub(super) fn fold(unit: u16) -> u16 {
    match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => byte.to_ascii_uppercase().into(),
        _ => recase(unit, char::to_uppercase),
    }
}

/// A unit beyond ASCII in another case. As in JavaScript, it never becomes ASCII or several units.
fn recase<I: ExactSizeIterator<Item = char>>(unit: u16, change: fn(char) -> I) -> u16 {
    let changed = char::from_u32(unit.into()).map(change).filter(|chars| chars.len() == 1);
    changed.and_then(|mut chars| u16::try_from(chars.next()?).ok()).filter(|&unit| unit >= 128).unwrap_or(unit)
}
