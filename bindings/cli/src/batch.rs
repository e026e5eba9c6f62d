//! JSON lines: one request a line on standard input, one reply a line on standard output.

use std::io::{BufRead, BufReader, Read, Write};

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::print::Printer;

/// Room for the largest tool result that the saver takes, with JSON's escapes.
const MAX_LINE_BYTES: usize = 128 << 20;

/// `--batch`: answers each request, and fails at the end if any of them did.
pub(crate) fn run<Q: DeserializeOwned, A: Serialize>(out: &mut Printer, answer: impl Fn(Q) -> Result<A>) -> Result<()> {
    let failed = answer_each(out, answer)?;
    ensure!(failed == 0, "{failed} of the requests failed; their replies say why");
    Ok(())
}

/// Answers each request in order, until the input ends. One that fails gets `{"error"}` as its reply. Returns how many did.
pub(crate) fn answer_each<Q: DeserializeOwned, A: Serialize>(
    out: &mut Printer,
    mut answer: impl FnMut(Q) -> Result<A>,
) -> Result<usize> {
    let mut input = BufReader::with_capacity(1 << 16, std::io::stdin());
    let (mut line, mut failed) = (Vec::new(), 0);
    while input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)? > 0 {
        let request = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        let reply = if line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            Some(Err(anyhow!("the request is longer than the limit of 128 MiB")))
        } else {
            (!request.is_empty()).then(|| answer(serde_json::from_slice(request)?))
        };
        match reply {
            Some(Ok(reply)) => out.json(&reply)?,
            Some(Err(error)) => {
                failed += 1;
                out.json(&json!({ "error": error.to_string() }))?;
            }
            None => {}
        }
        // The caller may be waiting for this reply before it sends another request.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
        line.clear();
    }
    Ok(failed)
}
