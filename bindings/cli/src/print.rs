//! Writing for people or for programs.

use std::fmt::Display;
use std::io::{BufWriter, IsTerminal, Result, Stdout, Write};

use anstyle::Style;
use serde::Serialize;
use skill_orchestrator::text::printable;

use crate::args::Options;

/// Standard output.
pub(crate) struct Printer {
    out: BufWriter<Stdout>,
    pub(crate) is_json: bool,
    is_verbose: bool,
    is_terminal: bool,
    is_styled: bool,
    columns: Option<usize>,
}

impl Printer {
    pub(crate) fn new(options: &Options) -> Self {
        let out = std::io::stdout();
        let is_styled = anstream::AutoStream::choice(&out) != anstream::ColorChoice::Never;
        let (is_json, is_verbose, is_terminal) = (options.json, options.verbose, out.is_terminal());
        let columns = terminal_size::terminal_size_of(&out).map(|(width, _)| width.0.into());
        Self { out: BufWriter::with_capacity(1 << 16, out), is_json, is_verbose, is_terminal, is_styled, columns }
    }

    pub(crate) fn json(&mut self, value: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.out, value)?;
        writeln!(self.out)
    }

    /// Prints someone else's text, and ends its last line. A pipe gets it exactly; a terminal cannot be driven by it.
    pub(crate) fn text(&mut self, text: &str) -> Result<()> {
        self.out.write_all(if self.is_terminal { printable(text) } else { text.into() }.as_bytes())?;
        if text.is_empty() || text.ends_with('\n') { Ok(()) } else { writeln!(self.out) }
    }

    /// Prints a value that can show itself both ways.
    pub(crate) fn either(&mut self, value: &(impl Serialize + Display)) -> Result<()> {
        match (self.is_json, self.is_verbose) {
            (true, _) => self.json(value),
            (false, true) => self.text(&format!("{value:#}")),
            (false, false) => self.text(&value.to_string()),
        }
    }

    /// Whether a long line may be cut to fit a screen.
    pub(crate) fn is_brief(&self) -> bool {
        self.is_terminal && !self.is_verbose
    }

    /// Prints a name, what sets it apart, and a line about it.
    pub(crate) fn row(&mut self, name: &str, remark: &str, about: &str) -> Result<()> {
        let [bold, dim] =
            [Style::new().bold(), Style::new().dimmed()].map(|style| if self.is_styled { style } else { Style::new() });
        write!(self.out, "{bold}{}{bold:#}", printable(name))?;
        if !remark.is_empty() {
            write!(self.out, "  {dim}{}{dim:#}", printable(remark))?;
        }
        writeln!(self.out)?;
        let (about, width) = (printable(about), self.columns.unwrap_or(usize::MAX).saturating_sub(4));
        about.lines().flat_map(|line| textwrap::wrap(line, width)).try_for_each(|line| writeln!(self.out, "    {line}"))
    }
}

impl Write for Printer {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        self.out.flush()
    }
}

/// Says something on standard error.
pub(crate) fn warn(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "skillctl: {}", printable(&message.to_string()));
}
