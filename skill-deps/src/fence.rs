//! Markdown's code fences.

/// Follows a text's lines in and out of fenced code.
#[derive(Debug)]
pub(crate) struct Fences {
    max_indent: usize,
    /// The character and the length of the fence that is open.
    open: Option<(char, usize)>,
}

impl Fences {
    /// A fence counts if at most `max_indent` spaces come before it.
    pub(crate) fn new(max_indent: usize) -> Self {
        Self { max_indent, open: None }
    }

    /// Takes the next line, and says whether it is code or a fence.
    pub(crate) fn is_code(&mut self, line: &str) -> bool {
        let was_open = self.open.is_some();
        let text = line.trim_start_matches(' ');
        let mark = if text.starts_with('~') { '~' } else { '`' };
        let rest = text.trim_start_matches(mark);
        let length = text.len() - rest.len();
        if length >= 3 && line.len() - text.len() <= self.max_indent {
            match self.open {
                Some(open) if mark == open.0 && length >= open.1 && rest.trim().is_empty() => self.open = None,
                None if mark == '~' || !rest.contains('`') => self.open = Some((mark, length)),
                _ => {}
            }
        }
        was_open || self.open.is_some()
    }
}
