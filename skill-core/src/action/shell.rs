//! Splits a shell's command line into simple commands, and those into words.

use std::mem::take;

/// A simple command as it was written.
#[derive(Debug, Default)]
pub(super) struct Command {
    pub words: Vec<String>,
    /// Whether its output is piped into the next command.
    pub is_piped: bool,
    /// The file that `>` sends its output to.
    pub output_file: Option<String>,
    /// The file that `<` takes its input from.
    pub input_file: Option<String>,
    /// The text that `<<` gives it as input.
    pub here_document: String,
    /// The command lines inside its `$(...)` and backticks.
    pub substitutions: Vec<String>,
}

/// What the next word is for.
#[derive(Default)]
enum Role {
    #[default]
    Argument,
    OutputFile,
    InputFile,
    HereDocumentEnd,
    Ignored,
}

#[derive(Default)]
struct Splitter<'a> {
    rest: &'a str,
    done: Vec<Command>,
    command: Command,
    /// The word so far. It is `Some("")` after a pair of empty quotes.
    word: Option<String>,
    role: Role,
    /// For each here-document that begins on the next line, the index of its command and the word that ends it.
    awaited: Vec<(usize, String)>,
}

/// The simple commands of a command line, in order. A quote that is never closed runs to the end.
pub(super) fn split(line: &str) -> Vec<Command> {
    let mut splitter = Splitter { rest: line, ..Splitter::default() };
    while let Some(next) = splitter.next() {
        splitter.read(next);
    }
    splitter.end_command();
    splitter.done
}

impl<'a> Splitter<'a> {
    fn read(&mut self, next: char) {
        match next {
            '\'' => {
                let quoted = self.until('\'');
                self.word.get_or_insert_default().push_str(quoted);
            }
            '"' => self.read_double_quoted(),
            '#' if self.word.is_none() => self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..],
            '\n' => {
                self.end_command();
                self.read_here_documents();
            }
            '|' => {
                self.command.is_piped = !self.skip("|");
                self.end_command();
            }
            '&' if self.rest.starts_with('>') => self.end_word(),
            ';' | '&' | '(' | ')' => self.end_command(),
            '<' | '>' => self.read_redirection(next),
            _ if next.is_whitespace() => self.end_word(),
            _ => self.read_in_word(next),
        }
    }

    fn read_double_quoted(&mut self) {
        self.word.get_or_insert_default();
        while let Some(next) = self.next().filter(|&next| next != '"') {
            self.read_in_word(next);
        }
    }

    fn read_in_word(&mut self, next: char) {
        let mut letter = next;
        match next {
            '\\' if self.skip("\n") || self.skip("\r\n") => return,
            // Before a letter, a backslash is far more often part of a Windows path than an escape.
            '\\' if self.rest.starts_with(|after| " \"'\\$`;&|()<>".contains(after)) => {
                letter = self.next().unwrap_or(next);
            }
            '`' => {
                let inner = self.until('`');
                self.command.substitutions.push(inner.to_owned());
            }
            '$' if self.skip("(") => {
                let inner = self.until_closing_bracket();
                self.command.substitutions.push(inner.to_owned());
            }
            _ => {}
        }
        self.word.get_or_insert_default().push(letter);
    }

    fn read_redirection(&mut self, arrow: char) {
        let stream = self.word.take_if(|word| matches!(word.as_str(), "1" | "2"));
        self.end_word();
        self.role = match arrow {
            '<' if self.skip("<<") => Role::Ignored,
            '<' if self.skip("<-") || self.skip("<") => Role::HereDocumentEnd,
            '<' => Role::InputFile,
            _ => {
                self.skip(">");
                if self.skip("&") || stream.as_deref() == Some("2") { Role::Ignored } else { Role::OutputFile }
            }
        };
    }

    fn read_here_documents(&mut self) {
        for (index, end) in take(&mut self.awaited) {
            let mut text = String::new();
            while !self.rest.is_empty() {
                let line = self.until('\n');
                if line.trim() == end {
                    break;
                }
                text.extend([line, "\n"]);
            }
            if let Some(command) = self.done.get_mut(index) {
                command.here_document = text;
            }
        }
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match take(&mut self.role) {
            Role::Argument => self.command.words.push(word),
            Role::OutputFile => self.command.output_file = Some(word),
            Role::InputFile => self.command.input_file = Some(word),
            Role::HereDocumentEnd => self.awaited.push((self.done.len(), word)),
            Role::Ignored => {}
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.role = Role::Argument;
        let command = take(&mut self.command);
        if !command.words.is_empty() {
            self.done.push(command);
        }
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Passes over `expected` if it comes next, and says whether it did.
    fn skip(&mut self, expected: &str) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text before the next `end`, and passes over that too.
    fn until(&mut self, end: char) -> &'a str {
        let (before, after) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = after;
        before
    }

    fn until_closing_bracket(&mut self) -> &'a str {
        let mut depth = 1;
        let closes = |letter| {
            depth += i64::from(letter == '(') - i64::from(letter == ')');
            depth == 0
        };
        let (before, after) = self.rest.split_once(closes).unwrap_or((self.rest, ""));
        self.rest = after;
        before
    }
}
