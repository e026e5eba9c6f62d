//! The source that pytest prints above the line that raised. It goes if it is a library's or has been shown.

use foldhash::HashSet;

use super::trace::is_library_path;
use crate::engine::Job;
use crate::engine::sheet::Sheet;
use crate::engine::words::{is_path, split_digits};

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    if job.gentle {
        return;
    }
    let mut seen = HashSet::default();
    sheet.scan(|sheet, at, line| {
        if !line.starts_with(">   ") {
            return None;
        }
        let end = sheet.run_end(at + 1, |line| is_source(line) || line == "E" || line.starts_with("E "));
        let path = raising_file(sheet.line(end))?;
        let above = (0..at).rfind(|&at| !sheet.open(at).is_some_and(is_source)).map_or(0, |other| other + 1);
        let start = (above..at).find(|&at| is_definition(sheet.line(at)))?;
        if is_library_path(path) || !seen.insert(&sheet.text()[sheet.span(start..at)]) {
            sheet.cut(start..at);
        }
        Some(end)
    });
}

fn is_source(line: &str) -> bool {
    line.is_empty() || line.starts_with("    ")
}

fn is_definition(line: &str) -> bool {
    ["    def ", "    async def ", "    @"].iter().any(|opening| line.starts_with(opening))
}

/// The path of a line like `shop/cart.py:12: KeyError`.
fn raising_file(line: &str) -> Option<&str> {
    let (path, rest) = line.split_once(".py:")?;
    (split_digits(rest)?.1.starts_with(':') && is_path(&line[..path.len() + 3])).then_some(path)
}
