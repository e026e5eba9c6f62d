//! The retrieval tool, which gives the model lines of an original.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::json;
use skill_core::{ToolResult, ToolSpec};

const DEFAULT_LINES: usize = 240;
const MAX_LINES: usize = 1000;
/// Of a longer matching line, only what is around each match is shown.
const LONG_LINE: usize = 2000;
const AROUND_MATCH: usize = 300;

pub(super) fn spec(name: &str) -> ToolSpec {
    let properties = json!({
        "id": {"type": "string"},
        "startLine": {"type": "integer", "minimum": 1},
        "maxLines": {"type": "integer", "minimum": 1, "maximum": MAX_LINES},
        "pattern": {"type": "string", "description": "Only lines with this text"},
    });
    let description = "Get exact lines of a result marked full=<id>. A gap like […12-40] names its lines.";
    ToolSpec::new(name, description, json!({"type": "object", "properties": properties, "required": ["id"]}))
}

/// The arguments of the retrieval tool.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Request {
    id: String,
    start_line: Option<usize>,
    max_lines: Option<usize>,
    pattern: Option<String>,
}

impl Request {
    pub(super) fn id(&self) -> &str {
        self.id.trim().trim_start_matches("full=")
    }

    pub(super) fn answer(&self, original: &str) -> ToolResult {
        let start = self.start_line.unwrap_or(1).max(1);
        let most = self.max_lines.unwrap_or(DEFAULT_LINES).clamp(1, MAX_LINES);
        let total = original.split_inclusive('\n').count();
        if start > total {
            return ToolResult::error(format!("startLine {start} is past the end: there are {total} lines."));
        }
        let lines = original.split_inclusive('\n').skip(start - 1);
        ToolResult::ok(match self.pattern.as_deref().filter(|pattern| !pattern.is_empty()) {
            Some(pattern) => matches((start..).zip(lines), pattern, most),
            None => format!(
                "Lines {start}-{} of {total}:\n{}",
                total.min(start + most - 1),
                lines.take(most).collect::<String>()
            ),
        })
    }
}

/// The first `most` matches of `pattern`, whatever its ASCII case, each with its line's number.
fn matches<'a>(lines: impl Iterator<Item = (usize, &'a str)>, pattern: &str, most: usize) -> String {
    let pattern = pattern.to_ascii_lowercase();
    let finder = memchr::memmem::Finder::new(&pattern);
    let (mut out, mut count, mut lower) = (String::new(), 0, String::new());
    for (number, line) in lines {
        line.clone_into(&mut lower);
        lower.make_ascii_lowercase();
        let mut shown_to = 0;
        for at in finder.find_iter(lower.as_bytes()) {
            if at < shown_to {
                continue;
            }
            if count == most {
                return format!("The first {most} matches; the next is on line {number}:\n{out}");
            }
            let reach = if line.len() > LONG_LINE { AROUND_MATCH } else { LONG_LINE };
            let from = line.floor_char_boundary(at.saturating_sub(reach));
            shown_to = line.ceil_char_boundary(at + pattern.len() + reach);
            let (before, after) = (if from > 0 { "…" } else { "" }, if shown_to < line.len() { "…" } else { "" });
            let _ = writeln!(out, "{number}:{before}{}{after}", line[from..shown_to].trim_end_matches('\n'));
            count += 1;
        }
    }
    if count == 0 {
        "No line has that text. The pattern is plain text, not a regular expression.".to_owned()
    } else {
        out
    }
}
