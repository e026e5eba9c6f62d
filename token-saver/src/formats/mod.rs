//! The shapes of output that the saver recognises, one to a file.
//!
//! A format never sees the user's prompt, and never decides what the model gets. It divides the lines that it
//! recognises into [`Unit`]s, says what part each one plays, and may write a unit in a shorter form that loses nothing.
//! The engine then chooses among the units. One output may hold several formats, as that of `make; ls` does.
//!
//! To add a format, write a `find` function like the others and give it a place in [`FORMATS`].

mod commits;
mod diagnostics;
mod diff;
mod drawing;
mod json;
mod listing;
mod log;
mod page;
mod passing;
mod prefix;
mod progress;
mod search;
mod table;
pub(crate) mod text;
mod trace;

use self::page::Page;
pub(crate) use self::page::{Role, Unit, Value};
pub(crate) use self::search::split_match;

/// How every mark that we add inside a result starts.
pub(crate) const MARK: &str = "[…";

/// Which format found a unit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// No format did.
    Plain,
    Commits,
    Diagnostics,
    Diff,
    Drawing,
    Json,
    Listing,
    Log,
    Passing,
    Progress,
    /// The engine found that the model already has these lines from an earlier result.
    Earlier,
    /// The engine found that these lines stand further up in the same result.
    Above,
    Search,
    Table,
    Trace,
}

/// What the call that produced an output tells the formats about it.
#[derive(Debug, Default)]
pub(crate) struct Source<'a> {
    /// Whether the call searched files.
    pub is_search: bool,
    /// The words that a search looked for, as far as they are known.
    pub sought: Vec<&'a str>,
    /// Whether JSON in the output may be a file's own text, which an edit would have to quote.
    pub may_be_json_file: bool,
    /// Whether the output is so long that items which differ may be sampled.
    pub is_large: bool,
}

/// Makes units of the open lines that a format recognises.
type Find = fn(&mut Page, &Source);

/// The formats in the order that they are tried. Those with the surest signs come first, and the most general last.
const FORMATS: &[(Kind, Find)] = &[
    (Kind::Diff, diff::find),
    (Kind::Json, json::find),
    (Kind::Commits, commits::find),
    (Kind::Passing, passing::find),
    (Kind::Diagnostics, diagnostics::find),
    (Kind::Trace, trace::find),
    (Kind::Search, search::find),
    (Kind::Progress, progress::find),
    (Kind::Listing, listing::find),
    (Kind::Table, table::find),
    (Kind::Log, log::find),
    (Kind::Log, prefix::find),
    (Kind::Drawing, drawing::find),
];

/// Divides a text into units, in the order in which they are to be shown. Every line belongs to at least one.
pub(crate) fn recognise<'a>(text: &'a str, source: &Source) -> Vec<Unit<'a>> {
    let mut page = Page::new(text);
    for &(kind, find) in FORMATS {
        page.kind = kind;
        find(&mut page, source);
    }
    page.into_units()
}
