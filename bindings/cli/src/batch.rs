//! `--batch`: one JSON request a line in, one reply a line out.

use std::io::{BufRead, BufReader, Write};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::print::Printer;

/// Answers each request in order. One that fails gets `{"error"}` in its place, and the command fails at the end.
pub(crate) fn run<Q: DeserializeOwned, A: Serialize>(out: &mut Printer, answer: impl Fn(Q) -> Result<A>) -> Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, std::io::stdin());
    let (mut line, mut failed) = (Vec::new(), 0);
    while input.read_until(b'\n', &mut line)? > 0 {
        let request = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if !request.is_empty() {
            match serde_json::from_slice(request).map_err(Into::into).and_then(&answer) {
                Ok(reply) => out.json(&reply)?,
                Err(error) => {
                    failed += 1;
                    out.json(&json!({ "error": error.to_string() }))?;
                }
            }
        }
        // The caller may be waiting for this reply before it sends another request.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
        line.clear();
    }
    ensure!(failed == 0, "{failed} of the requests failed; their replies say why");
    Ok(())
}
