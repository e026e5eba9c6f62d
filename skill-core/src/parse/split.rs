//! Cutting a file into frontmatter and body, and frontmatter into its top-level entries.

pub(super) struct File<'a> {
    pub(super) frontmatter: &'a str,
    /// The number of the frontmatter's first line.
    pub(super) first_line: usize,
    /// What is wrong with its fences.
    pub(super) fault: Option<&'static str>,
    pub(super) body: &'a str,
}

pub(super) struct Entry<'a> {
    pub(super) key: &'a str,
    /// All that follows the colon, further lines included.
    pub(super) value: &'a str,
    pub(super) line: usize,
}

/// The trimmed text below the frontmatter.
#[cfg(feature = "fs")]
pub(crate) fn body(text: &str) -> &str {
    file(text).body
}

/// Each line with its line end, and where it starts.
fn lines_at(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

fn is_fence(line: &str) -> bool {
    let line = line.trim_end();
    line.len() >= 3 && line.bytes().all(|byte| byte == b'-')
}

fn is_blank_or_comment(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with('#')
}

pub(super) fn file(whole: &str) -> File<'_> {
    let text = whole.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let all_body = File { frontmatter: "", first_line: 1, fault: None, body: text.trim_end() };
    let Some((rest, fault)) = opening(text) else { return all_body };
    let first_line = whole[..whole.len() - rest.len()].matches('\n').count() + 1;

    // JSON and YAML's explicit keys have no line that starts with a key.
    let (mut has_keys, mut first_gap, mut has_heading) = (rest.trim_start().starts_with(['{', '?']), None, false);
    for (at, line) in lines_at(rest) {
        if is_fence(line) || line.trim_end() == "..." {
            // Between two rules, prose with no key is the start of the body.
            let is_prose = !has_keys && !rest[..at].lines().all(is_blank_or_comment);
            let body = rest[at + line.len()..].trim();
            return if is_prose { all_body } else { File { frontmatter: &rest[..at], first_line, fault, body } };
        }
        if line.trim().is_empty() {
            first_gap = first_gap.or(has_keys.then_some(at));
        } else if line.starts_with('#') {
            has_heading = first_gap.is_some();
        } else if key_of(line.trim_start()).is_some() {
            (has_keys, has_heading) = (true, false);
        } else if has_heading && line.starts_with(char::is_alphanumeric) {
            // A gap, a heading and a sentence: the body has begun, and a later `---` is a rule in it.
            break;
        }
    }
    if !has_keys {
        return all_body;
    }
    let end = first_gap.or_else(|| rest.find("\n#")).unwrap_or(rest.len());
    let fault = Some("the frontmatter has no closing `---`; read up to the body's start");
    File { frontmatter: &rest[..end], first_line, fault, body: rest[end..].trim() }
}

/// The text from the frontmatter's first line on, and what is wrong with the way it opens.
fn opening(text: &str) -> Option<(&str, Option<&'static str>)> {
    fn below_fence(text: &str) -> Option<&str> {
        let (first, rest) = text.split_once('\n')?;
        // The fence may name its language, or have a comment or the start of the frontmatter on its own line.
        match first.strip_prefix("---").map(str::trim_start) {
            Some(after) if after.starts_with('{') => Some(&text[first.len() - after.len()..]),
            Some(after) if after.starts_with('#') || matches!(after.trim_end(), "yaml" | "json") => Some(rest),
            _ => is_fence(first).then_some(rest),
        }
    }
    let starts_with_our_key = |text: &str| text.lines().next().and_then(key_of).is_some_and(|(key, _)| is_ours(key));
    if let Some(rest) = below_fence(text) {
        return Some((rest, None));
    }
    if starts_with_our_key(text) {
        return Some((text, Some("the frontmatter has no opening `---`")));
    }
    let mut rest = text;
    while let Some(end) =
        [("<!--", "-->"), ("#", "\n"), ("%YAML", "\n")].iter().find(|(start, _)| rest.starts_with(start))
    {
        rest = rest.split_once(end.1)?.1.trim_start();
    }
    let rest = below_fence(rest).filter(|rest| starts_with_our_key(rest))?;
    Some((rest, Some("a comment or a title stands above the frontmatter, and is left out")))
}

const MANUAL_KEY: &str = "disable-model-invocation";

/// Whether `key` is one that matters too much to be lost to a slip of the keyboard.
fn is_ours(key: &str) -> bool {
    ["name", "description", MANUAL_KEY].iter().any(|ours| key.eq_ignore_ascii_case(ours))
}

/// The key that `line` starts with, and where its value starts.
fn key_of(line: &str) -> Option<(&str, usize)> {
    let colon = line.find([':', '：'])?;
    let key = line[..colon].trim_end().trim_matches(['"', '\'']);
    let value = line.ceil_char_boundary(colon + 1);
    let is_word =
        key.starts_with(char::is_alphanumeric) && key.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    // `https://…` at the start of a wrapped line is no key, but `name:notes` is one.
    let is_spaced =
        line[colon..].strip_prefix(':').is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace));
    (is_word && (is_spaced || is_ours(key))).then_some((key, value))
}

/// The top-level entries, in order. A line that starts no entry continues the one above it.
pub(super) fn entries(text: &str, first_line: usize) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry<'_>> = Vec::new();
    let (mut top_indent, mut value_start) = (usize::MAX, 0);
    // How the value of the latest entry starts: as a block of text, or on the lines below its key.
    let (mut is_in_block, mut is_nested) = (false, true);
    for (number, (at, line)) in lines_at(text).enumerate().filter(|(_, (_, line))| !is_blank_or_comment(line)) {
        let indent = line.len() - line.trim_start().len();
        if let Some((key, value)) = key_of(&line[indent..]) {
            let entry = Entry { key, value: line[indent + value..].trim_end(), line: first_line + number };
            // Nothing can be nested under a finished value, so one of our keys there is only indented by mistake.
            if indent <= top_indent || is_ours(key) && !is_in_block && !is_nested {
                (top_indent, value_start) = (indent, at + indent + value);
                let start = entry.value.trim_start();
                (is_in_block, is_nested) = (start.starts_with(['|', '>']), start.is_empty());
                entries.push(entry);
            } else if key.eq_ignore_ascii_case(MANUAL_KEY) && !is_in_block {
                // Under `metadata` it is misplaced, and still meant.
                entries.insert(entries.len().saturating_sub(1), entry);
            }
        }
        if let Some(entry) = entries.last_mut() {
            entry.value = text[value_start..at + line.len()].trim_end();
        }
    }
    entries
}
