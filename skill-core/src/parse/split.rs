//! Cutting a file into frontmatter and body, and frontmatter into its top-level entries.

pub(super) struct File<'a> {
    frontmatter: &'a str,
    /// The number of the frontmatter's first line.
    first_line: usize,
    pub(super) is_unclosed: bool,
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
    let all_body = File { frontmatter: "", first_line: 1, is_unclosed: false, body: text.trim_end() };
    let Some((_, rest)) = text.split_once('\n').filter(|(first, _)| is_fence(first)) else { return all_body };
    let first_line = whole[..whole.len() - rest.len()].matches('\n').count() + 1;

    let (mut has_keys, mut first_gap, mut has_heading) = (false, None, false);
    for (at, line) in lines_at(rest) {
        if is_fence(line) || line.trim_end() == "..." {
            // Between two rules, prose with no key is the start of the body.
            let is_prose = !has_keys && !rest[..at].lines().all(is_blank_or_comment);
            let body = rest[at + line.len()..].trim();
            return if is_prose {
                all_body
            } else {
                File { frontmatter: &rest[..at], first_line, is_unclosed: false, body }
            };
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
    File { frontmatter: &rest[..end], first_line, is_unclosed: true, body: rest[end..].trim() }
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
    let is_ours = ["name", "description", "disable-model-invocation"].iter().any(|ours| key.eq_ignore_ascii_case(ours));
    (is_word && (is_spaced || is_ours)).then_some((key, value))
}

/// The top-level entries, in order. A line that starts no entry continues the one above it.
pub(super) fn entries<'a>(file: &File<'a>) -> Vec<Entry<'a>> {
    let text = file.frontmatter;
    let mut entries: Vec<Entry<'_>> = Vec::new();
    let (mut top_indent, mut value_start) = (usize::MAX, 0);
    for (number, (at, line)) in lines_at(text).enumerate().filter(|(_, (_, line))| !is_blank_or_comment(line)) {
        let indent = line.len() - line.trim_start().len();
        if let Some((key, value)) = key_of(&line[indent..]).filter(|_| indent <= top_indent) {
            (top_indent, value_start) = (indent, at + indent + value);
            entries.push(Entry { key, value: "", line: file.first_line + number });
        }
        if let Some(entry) = entries.last_mut() {
            entry.value = text[value_start..at + line.len()].trim_end();
        }
    }
    entries
}
